/* Choosing the metrics of one pass, which is all that PM sampling can count. This uses only CUPTI's
 * host calls, which know each chip by its name. */
#pragma once

#include "backends/nvidia/cupti/counters.h"
#include "backends/nvidia/cupti/library.h"

struct gg_cupti_chip {
    const struct gg_cupti_library *library;
    const char *name;
    uint8_t *availability; /* which counters this very GPU has */
};

enum gg_cupti_fit {
    GG_CUPTI_LEFT_OUT,
    GG_CUPTI_FITS,
    GG_CUPTI_UNKNOWN_METRIC,
    GG_CUPTI_UNKNOWN_WEIGHT,
    GG_CUPTI_TOO_BIG, /* it needs several passes even alone */
    GG_CUPTI_CROWDED_OUT,
};

/* What became of each counter. */
struct gg_cupti_choice {
    uint8_t fit;  /* enum gg_cupti_fit */
    uint8_t name; /* which of the term's names the chip has */
};

struct gg_cupti_pass {
    const char *names[2 * GG_CUPTI_COUNTERS]; /* they point into the terms */
    size_t count;
    void *host; /* evaluates the samples */
    uint8_t *image;
    size_t image_size;
};

/* Finds out which terms the chip has, each taken alone. */
bool gg_cupti_look_up(const struct gg_cupti_chip *chip, const struct gg_cupti_term *terms,
                      struct gg_cupti_choice *choices, struct gg_cupti_failure *failure);
/* Fills a zeroed pass with as many of the terms as fit, in their order. */
bool gg_cupti_pass_init(struct gg_cupti_pass *pass, const struct gg_cupti_chip *chip,
                        const struct gg_cupti_term *terms, struct gg_cupti_choice *choices,
                        struct gg_cupti_failure *failure);
void gg_cupti_pass_finish(struct gg_cupti_pass *pass, const struct gg_cupti_chip *chip);
/* The metric's place among the pass's names, or their count. */
size_t gg_cupti_pass_find(const struct gg_cupti_pass *pass, const char *name);

/* Our counters in terms of NVIDIA's metrics. All are amounts, so that samples add up over a frame:
 * a share or a hit rate is multiplied by its weight in each sample. */
#pragma once

#include "backends/core/source.h"
#include "backends/nvidia/cupti/failure.h"

#define GG_CUPTI_NAME_SIZE 160
/* A weight that is the sample's length, and not one of NVIDIA's metrics. */
#define GG_CUPTI_TIME "time_ns"

enum {
    GG_CUPTI_TIME_NS,
    GG_CUPTI_SM_ACTIVE,
    GG_CUPTI_PIXEL_WARPS,
    GG_CUPTI_VERTEX_WARPS,
    GG_CUPTI_FIRST_USER = 19,
    GG_CUPTI_COUNTERS = GG_CUPTI_FIRST_USER + 12
};

extern const struct gg_counter gg_cupti_counters[GG_CUPTI_COUNTERS];

/* A counter is a metric times a weight. It is left out if its first name is empty. */
struct gg_cupti_term {
    char names[2][GG_CUPTI_NAME_SIZE]; /* the first that the chip has is taken */
    char weight[GG_CUPTI_NAME_SIZE];   /* or empty */
    bool is_percent;                   /* of the weight */
};

/* `counter` is any but GG_CUPTI_TIME_NS. `config`, which may be NULL, defines the user's. */
bool gg_cupti_define(struct gg_cupti_term *term, size_t counter, const struct gg_config *config,
                     struct gg_cupti_failure *failure);

/* A source's recent samples, and what they come to over a span of time. */
#pragma once

#include "common/base/macros.h"

#include <gpugauge.h>

#define GG_SAMPLES_MAX_BYTES ((size_t)256 << 20)

/* Why there is no number. */
struct gg_absence {
    enum gpugauge_status status;
    const char *reason;
    const char *fix;
    bool is_generic; /* it is about hardware that this machine lacks: any other reason is better */
};

struct gg_counter_value {
    double number;
    const struct gg_absence *absence; /* NULL when there is a number */
};

struct gg_sample {
    uint64_t begin_ns;
    uint64_t end_ns;
    struct gg_counter_value values[];
};

/* A ring, which grows until it reaches back `keep_ns`, or holds `most` samples if that is set. */
struct gg_samples {
    size_t width; /* cells in a sample */
    uint64_t keep_ns;
    size_t max_count; /* a power of two */
    char *samples;
    size_t capacity;
    size_t oldest;
    size_t count;
    bool has_evicted;
};

void gg_samples_finish(struct gg_samples *history);
/* Ends never fall. The caller fills in the cells. NULL if there is no memory for even one. */
struct gg_sample *gg_samples_add(struct gg_samples *history, uint64_t begin_ns, uint64_t end_ns);

struct gg_span {
    uint64_t begin_ns;
    uint64_t end_ns;
};

struct gg_aggregate {
    struct gg_counter_value value;
    uint32_t samples;
    uint64_t covered_ns; /* by the samples that went into an amount */
};

/* The absence of a span that the samples have not reached. */
extern const struct gg_absence gg_not_sampled;

/* Each sample counts for the part of it that lies in the span, and the span must be covered. */
struct gg_aggregate gg_samples_prorate(const struct gg_samples *history, size_t column,
                                       struct gg_span span);
/* The mean or the union of the readings in the span; failing those, the last before it, if that is
 * no older than `hold_ns`. */
struct gg_aggregate gg_samples_merge(const struct gg_samples *history, size_t column,
                                     struct gg_span span, bool as_flags, uint64_t hold_ns);

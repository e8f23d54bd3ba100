/* A source's recent samples, and their aggregate over a span of time. */
#pragma once

#include "common/base/macros.h"

#include <gpugauge.h>

#define GG_SAMPLES_MAX_BYTES ((size_t)256 << 20)

/* Why there is no number. */
struct gg_absence {
    enum gpugauge_status status;
    const char *reason;
    const char *fix;
    bool is_generic; /* only says that the hardware lacks it; any other reason is preferred */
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

/* A ring buffer. It grows until it reaches back `keep_ns`, or holds `max_count` samples if that is
 * not 0. */
struct gg_samples {
    size_t width; /* values in a sample */
    uint64_t keep_ns;
    size_t max_count; /* a power of two */
    char *samples;
    size_t capacity;
    size_t oldest;
    size_t count;
    bool has_evicted;
};

void gg_samples_finish(struct gg_samples *history);
/* Appends a sample, whose values the caller fills in. `end_ns` must never decrease. NULL if there
 * is no memory for even one sample. */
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

/* The absence for a span that no sample covers. */
extern const struct gg_absence gg_not_sampled;

/* Sums an amount over the span, counting each sample by the fraction of it that lies inside. Absent
 * unless samples cover the whole span. */
struct gg_aggregate gg_samples_prorate(const struct gg_samples *history, size_t column,
                                       struct gg_span span);
/* The mean of the readings in the span, or with `as_flags` their bitwise OR. If there are none, the
 * last reading before the span, provided that it is no older than `hold_ns`. */
struct gg_aggregate gg_samples_merge(const struct gg_samples *history, size_t column,
                                     struct gg_span span, bool as_flags, uint64_t hold_ns);

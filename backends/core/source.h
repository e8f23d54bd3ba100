/* The backend interface. A source is a group of raw counters that one read gives. Each source runs
 * on its own thread, so put slow counters in a separate source. */
#pragma once

#include "backends/core/gpu.h"
#include "backends/core/io.h"

#include <gpugauge.h>

enum gg_counter_kind {
    GG_LEVEL,    /* a reading; over a span, the mean of the readings */
    GG_AMOUNT,   /* growth since the previous sample; spans get a share by time */
    GG_FLAGS,    /* a bit mask; over a span, the union */
    GG_CONSTANT, /* set once, in open */
};

struct gg_counter {
    const char *name; /* as formulas write it, ending in its unit: "hwmon.chip_temp_c" */
    enum gg_counter_kind kind;
    uint64_t window_ns; /* how long the hardware or driver averages it, where that is known */
};

/* A [config] section of a metric file: how a source must program the hardware for some metrics. */
struct gg_config {
    char *name;
    struct gg_config_entry {
        char *key; /* may repeat */
        char *value;
    } * entries;
    size_t entry_count;
};

/* The first value of `key`, or NULL. */
const char *gg_config_value(const struct gg_config *config, const char *key);

struct gg_source;

struct gg_source_type {
    const char *name;
    const char *verified; /* how it was tested: "real sysfs captures", "our fake kernel only" */
    const char *note;     /* a caveat that goes with its numbers, or NULL */
    const struct gg_counter *counters;
    size_t counter_count;
    enum gpugauge_method method;
    uint64_t period_ns;
    uint64_t min_period_ns; /* a flush never reads it sooner than this */
    bool needs_gpu;
    bool needs_process;
    bool wakes_gpu; /* neither opened nor read while the GPU sleeps or the sampler is idle */
    bool may_fail_to_start; /* open cannot tell, so a metric's next source is read too */
    bool yields; /* it holds a unit that the game's driver needs too; requires wakes_gpu */

    /* Whether the source is meant for this GPU, decided without I/O. NULL means always. */
    bool (*applies)(const struct gpugauge_gpu *gpu);
    size_t state_size; /* of the zeroed source->state */
    /* Offers each counter that exists, or says why it is absent; all others are unsupported. Must
     * be quick and take no exclusive resource, since probing opens a source and never reads it. */
    void (*open)(struct gg_source *source);
    /* Optional, for hardware that counts one thing at a time: whether the opened source could use
     * this config. The sampler takes the first that a metric needs and the source accepts. */
    bool (*accepts_config)(struct gg_source *source, const struct gg_config *config);
    /* Sets the wanted counters; one left unset is a gap. The sample ends when read returns. */
    void (*read)(struct gg_source *source);
    /* Optional: releases whatever keeps the GPU awake. A later read acquires it again. */
    void (*suspend)(struct gg_source *source);
    /* Optional. */
    void (*close)(struct gg_source *source);
    bool commits_itself; /* read calls gg_source_commit for each sample, with its own times */
    bool fed;            /* its samples are frames, from gpugauge_sampler_feed_*; no open or read */
};

struct gg_source {
    const struct gg_source_type *type;
    const struct gpugauge_gpu *gpu; /* NULL only without needs_gpu */
    struct gg_io *io;
    int32_t pid; /* of the game; 0 only without needs_process */
    void *state;
    const struct gg_config *config; /* chosen after open and before the first read; or NULL */
    uint64_t period_ns;             /* open and read may change it, to back off */
};

/* A counter is named by its index in the type's table. */
#define GG_ALL_COUNTERS SIZE_MAX

/* In open, declares that the counter can be read. Does nothing at other times. */
void gg_source_offer(struct gg_source *source, size_t counter);
/* False until the sampler is prepared. */
bool gg_source_wants(const struct gg_source *source, size_t counter);
/* Calls `read_counter` for each counter that is wanted. */
void gg_source_read_wanted(struct gg_source *source,
                           void (*read_counter)(struct gg_source *source, size_t counter));
/* In open, this also offers the counter. */
void gg_source_set(struct gg_source *source, size_t counter, double number);
/* Sets an amount from a running total. A first or decreased total only sets the baseline. */
void gg_source_set_total(struct gg_source *source, size_t counter, double total);
/* Marks a counter as absent. Both texts are interned, so they must not contain changing numbers.
 * `fix` may be NULL. In open, a transient status (in use, asleep, gap) keeps the counter in the
 * sampler's plan. */
void gg_source_absent(struct gg_source *source, size_t counter, enum gpugauge_status status,
                      const char *fix, const char *reason, ...) GG_PRINTF(5, 6);
/* Marks a counter as absent because reading `what` failed with errno. EBUSY and EPERM are a gap. */
void gg_source_absent_errno(struct gg_source *source, size_t counter, const char *what);
/* Ends a sample, which began where the previous one ended. The first sample has no known start, so
 * its amounts are dropped; so are those of the first sample after a suspend. */
void gg_source_commit(struct gg_source *source, uint64_t end_ns);

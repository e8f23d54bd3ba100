/* A runner drives one source: it holds the source's counters, its samples and its thread. */
#pragma once

#include "backends/core/samples.h"
#include "backends/core/source.h"

#include <pthread.h>

struct gg_counter_state {
    /* Accessed only by the source's thread: the value for the next sample, and the last total. */
    struct gg_counter_value staged;
    bool is_staged;
    bool has_total;
    double total;
    /* Fixed once the sampler is prepared. */
    bool wanted;
    size_t column;
    /* Under the lock: why the counter is absent now, if it is, and a constant's value. */
    struct gg_counter_value current;
};

struct gg_runner {
    struct gg_source source; /* first, so that a source can be cast to its runner */
    struct gg_io io;
    struct gg_counter_state *counters;
    struct gg_interned_absence *absences;
    const struct gg_config **configs; /* requested before the source could be opened */
    size_t config_count;
    bool opening;
    bool wanted;
    bool needs_closing_sample; /* a span is incomplete until a sample passes its end */
    bool has_baseline;         /* the next sample begins where the last one ended */
    bool committed;
    bool has_thread;
    pthread_t thread;

    pthread_mutex_t lock; /* for all below, and for source.config */
    pthread_cond_t changed;
    bool opened;
    bool stopping;
    bool idle, yielding;
    bool suspended;
    struct gg_samples history;
    uint64_t last_end_ns;
    uint64_t active_since_ns;
    uint64_t reading_since_ns;   /* 0 between reads */
    uint64_t flush_requested_ns; /* a flush wants a sample that reaches this time */
    uint64_t last_read_ns;       /* when the last finished read began */
    struct gpugauge_cost cost;
};

extern const struct gg_absence gg_needs_game;
extern const struct gg_absence gg_asleep;

/* Opens the source, unless that would wake the GPU. NULL if memory ran out. */
struct gg_runner *gg_runner_create(const struct gg_source_type *type,
                                   const struct gpugauge_machine *machine,
                                   const struct gpugauge_gpu *gpu, int32_t pid);
/* Signals the thread without waiting for it, so that several runners can stop in parallel. */
void gg_runner_stop(struct gg_runner *runner);
void gg_runner_destroy(struct gg_runner *runner);

/* Planning, before the start */
void gg_runner_want(struct gg_runner *runner, size_t counter);
void gg_runner_want_config(struct gg_runner *runner, const struct gg_config *config);
int gg_runner_start(struct gg_runner *runner, uint64_t history_ns);

/* Why the counter is absent now, if it is, and a constant's value. */
struct gg_counter_value gg_runner_current_value(struct gg_runner *runner, size_t counter);
/* Why the source cannot count under this config; NULL if it does, or is not open yet. With
 * `ignore_conflicts`, another config that was chosen earlier is no obstacle. */
const struct gg_absence *gg_runner_check_config(struct gg_runner *runner,
                                                const struct gg_config *config,
                                                bool ignore_conflicts);
/* Fills in the counter's method, source and window, without a number. */
void gg_runner_describe(struct gg_runner *runner, size_t counter, struct gpugauge_value *value);
/* Fills in a counter's number over a span and how it was obtained, or returns why there is none. */
const struct gg_absence *gg_runner_read(struct gg_runner *runner, size_t counter,
                                        struct gg_span span, struct gpugauge_value *value);
/* The span whose readings make a held level's value: a little later than the one asked for. */
struct gg_span gg_held_span(struct gg_span span);

/* The time up to which the samples are complete. UINT64_MAX if spans need not wait for them. */
uint64_t gg_runner_settled_ns(struct gg_runner *runner, uint64_t now_ns);
void gg_runner_request_flush(struct gg_runner *runner, uint64_t time_ns);
void gg_runner_wait_for_flush(struct gg_runner *runner, uint64_t time_ns, uint64_t deadline_ns);
void gg_runner_set_idle(struct gg_runner *runner, bool idle);
/* Returns whether the source holds no unit that it could yield. */
bool gg_runner_set_yielding(struct gg_runner *runner, bool yielding);

/* The steps of a runner's thread. A replay calls them directly. */
void gg_runner_open(struct gg_runner *runner);
void gg_runner_suspend(struct gg_runner *runner);
/* Ends a sample that the source did not commit itself. `skip_reason`, if not NULL, says why the
 * source was not read. */
void gg_runner_end_sample(struct gg_runner *runner, const struct gg_absence *skip_reason);

/* For the runner's own files */
void gg_runner_stage_all(struct gg_runner *runner, const struct gg_absence *absence);
void gg_runner_commit(struct gg_runner *runner, struct gg_span span);
void gg_runner_free_absences(struct gg_runner *runner);

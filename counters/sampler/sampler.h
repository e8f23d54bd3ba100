/* A sampler's internal structures, for the files of this folder. */
#pragma once

#include "backends/core/runner.h"
#include "counters/catalog/checks.h"

#define GG_DEFAULT_HISTORY_NS (6 * GG_SECOND)
#define GG_MAX_WAITING_FRAMES 4096

/* Where one of the catalog's counters comes from on this GPU. */
struct gg_binding {
    size_t type;
    size_t counter;
    const struct gg_absence *absence; /* NULL if a source serves it */
    const struct gg_fault *fault;     /* why this is a stand-in for the counter, or NULL */
};

/* The plan and the cached result for one of the catalog's metrics. */
struct gg_metric_state {
    int position;     /* its index among the values plus 1; 0 if it was not added */
    bool is_demanded; /* none of its alternatives is passive */
    bool planned;
    /* The alternatives in use are the first `considered_count`, except those ruled out. */
    size_t considered_count;
    const struct gg_absence **ruled_out;
    struct gg_absence *problems;
    /* For each alternative, why the rules rejected its latest value, or NULL. */
    const struct gg_absence **verdicts;
    struct gg_rejection *rejections;

    /* The cached result, valid while `generation` equals the sampler's. */
    uint64_t generation;
    struct gpugauge_value value;
    const struct gg_absence *absence;
};

enum gg_sampler_phase {
    GG_SAMPLER_NEW,
    GG_SAMPLER_PREPARED,
    GG_SAMPLER_STARTED
};

struct gpugauge_sampler {
    const struct gpugauge_machine *machine;
    const struct gpugauge_gpu *gpu;
    const struct gpugauge_catalog *catalog;
    int32_t pid;
    uint64_t history_ns;
    enum gg_sampler_phase phase;
    bool out_of_memory;
    /* Passive alternatives are left out of a first plan, which decides what sources are read. */
    bool has_passive_alternatives;
    bool are_sources_decided;
    const struct gpugauge_metric **metrics;
    size_t metric_count;
    struct gg_binding *bindings;
    struct gg_runner **runners; /* by type; NULL until a metric needs one */
    size_t type_count;
    struct gg_metric_state *metric_states;
    size_t metric_state_count;

    pthread_mutex_t lock; /* for the cached results and the frames */
    uint64_t generation;
    int frame_slots[3];
    uint64_t frames_fed;
    uint64_t last_mark_ns;
    struct gg_span *marked; /* a ring of GG_MAX_WAITING_FRAMES */
    uint64_t frames_marked;
    uint64_t frames_taken;
};

/* Picks the alternatives of every metric, and tells the sources what is wanted. */
void gg_sampler_plan(struct gpugauge_sampler *sampler);
void gg_sampler_clear_plan(struct gpugauge_sampler *sampler);
/* Unbinds the counters that known driver faults spoil on this GPU, or binds their stand-ins. */
void gg_sampler_apply_faults(struct gpugauge_sampler *sampler);
void gg_sampler_prepare_frames(struct gpugauge_sampler *sampler);

/* The context of an evaluation. With `span` NULL, only availability is determined. */
struct gg_evaluation {
    struct gpugauge_sampler *sampler;
    const struct gg_span *span;
    /* These concern a formula's own inputs, and not those of the metrics that it uses. */
    const struct gg_span *part; /* of the span, to evaluate in its place; or NULL */
    const double *reading;      /* the number of the formula's one level counter; or NULL */
    bool is_opening;            /* levels have the number that their source read when opened */
    double judged;              /* what a rule calls `value` */
};

/* These need the sampler's lock, or a sampler that is being prepared. */
const struct gg_metric_state *gg_evaluate_metric(const struct gg_evaluation *evaluation,
                                                 const struct gpugauge_metric *metric);
const struct gg_absence *gg_evaluate_alternative(const struct gg_evaluation *evaluation,
                                                 const struct gg_alternative *alternative,
                                                 struct gpugauge_value *value);
/* The expression's number alone. NaN if it has none. */
double gg_evaluate_number(const struct gg_evaluation *evaluation,
                          const struct gg_expression *expression);

/* Applies the metric's rules to the value that an alternative gave, and returns why it is rejected,
 * or NULL. A few implausible readings are instead taken out of the value. Without a span, repeats
 * the latest verdict. */
const struct gg_absence *gg_judge_value(const struct gg_evaluation *evaluation,
                                        const struct gpugauge_metric *metric, size_t alternative,
                                        struct gpugauge_value *value);
/* Gives the first verdict, on what the source read when it was opened. */
const struct gg_absence *gg_judge_opening(struct gpugauge_sampler *sampler,
                                          const struct gpugauge_metric *metric, size_t alternative,
                                          const char *source);
void gg_free_rejections(struct gg_rejection *rejections);

/* Whether the absence may end without any action by the user. True for NULL. */
bool gg_absence_is_transient(const struct gg_absence *absence);

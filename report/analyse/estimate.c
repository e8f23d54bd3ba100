/* Each measure that gets a verdict is, to first order, a ratio of two sums over the rows. So the
 * influence of any rows is their share of the numerator, less their share of the denominator. */
#include "report/analyse/estimate.h"

#include "report/analyse/weight.h"

#include <math.h>

struct term {
    double numerator, denominator;
};

struct ratio {
    const struct gg_run *run;
    const struct gg_column *column; /* NULL for the frame times */
    struct term (*term_of)(const struct ratio *ratio, size_t row);
    double bound;  /* a percentile's value, or the frame time above which a low's frames lie */
    double factor; /* all frames, divided by a low's frames */
    bool by_time;
};

static struct term mean_frame_term(const struct ratio *ratio, size_t row)
{
    const struct gg_row_weight weight = gg_row_weight(ratio->run->log, row);
    return (struct term){weight.ms, weight.frames};
}

static struct term low_term(const struct ratio *ratio, size_t row)
{
    const double frames = gg_row_weight(ratio->run->log, row).frames;
    const double excess_ms = ratio->run->log->rows[row].frame_ms - ratio->bound;
    return (struct term){frames > 0 && excess_ms > 0 ? frames * excess_ms * ratio->factor : 0,
                         frames};
}

static struct term percentile_term(const struct ratio *ratio, size_t row)
{
    const struct gg_log *log = ratio->run->log;
    const double value =
        ratio->column ? gg_column_statistic_at(ratio->column, row) : log->rows[row].frame_ms;
    const double weight = ratio->column ? !isnan(value) : gg_row_weight(log, row).frames;
    return (struct term){value > ratio->bound ? weight : 0, weight};
}

static struct term stutter_term(const struct ratio *ratio, size_t row)
{
    const double ms = gg_row_weight(ratio->run->log, row).ms;
    return (struct term){ratio->run->is_stutter[row] ? 100 * ms : 0, ms};
}

static struct term throttle_term(const struct ratio *ratio, size_t row)
{
    const double mask = gg_column_at(ratio->run->throttle, row);
    const double ms = isnan(mask) ? 0 : gg_row_weight(ratio->run->log, row).ms;
    return (struct term){mask > 0 ? 100 * ms : 0, ms};
}

static struct term energy_term(const struct ratio *ratio, size_t row)
{
    const double power_w = gg_column_at(ratio->run->power, row);
    const struct gg_row_weight weight = gg_row_weight(ratio->run->log, row);
    return isnan(power_w) ? (struct term){0, 0}
                          : (struct term){power_w * weight.ms / 1000, weight.frames};
}

static struct term column_mean_term(const struct ratio *ratio, size_t row)
{
    const double value = gg_column_statistic_at(ratio->column, row);
    const double weight = ratio->by_time ? gg_row_weight(ratio->run->log, row).ms : 1;
    return isnan(value) ? (struct term){0, 0} : (struct term){value * weight, weight};
}

static double influence(struct term part, struct term whole)
{
    return (part.numerator - part.denominator * whole.numerator / whole.denominator) /
           whole.denominator;
}

static void add_influences(struct gg_estimate *estimate, const struct ratio *ratio)
{
    const struct gg_run *run = ratio->run;
    struct term blocks[GG_BLOCKS] = {0}, whole = {0};
    for (size_t row = 0; row < run->log->row_count; row++) {
        const struct term term = ratio->term_of(ratio, row);
        struct term *block = &blocks[gg_block_of(run->log, row)];
        block->numerator += term.numerator;
        block->denominator += term.denominator;
        whole.numerator += term.numerator;
        whole.denominator += term.denominator;
    }
    for (size_t i = 0; i < GG_BLOCKS; i++)
        estimate->block_influence[i] = influence(blocks[i], whole);
    for (size_t i = 0; i < run->spikes.count; i++)
        estimate->spike_influence[i] =
            influence(ratio->term_of(ratio, run->spikes.items[i].row), whole);
}

static void estimate_figure(struct gg_estimate *estimate, const struct gg_run *run,
                            enum gg_stat stat)
{
    static const struct {
        struct term (*term_of)(const struct ratio *ratio, size_t row);
        enum gg_influence_unit unit;
        double one_in;
    } figures[GG_STAT_COUNT] = {
        [GG_AVG_FPS] = {mean_frame_term, GG_INFLUENCE_INVERSE, 1},
        [GG_LOW_1PCT_FPS] = {low_term, GG_INFLUENCE_INVERSE, 100},
        [GG_LOW_01PCT_FPS] = {low_term, GG_INFLUENCE_INVERSE, 1000},
        [GG_AVG_MS] = {mean_frame_term, GG_INFLUENCE_MS, 1},
        [GG_STUTTER_TIME_PCT] = {stutter_term, GG_INFLUENCE_VALUE, 1},
        [GG_THROTTLED_PCT] = {throttle_term, GG_INFLUENCE_VALUE, 1},
        [GG_ENERGY_PER_FRAME_J] = {energy_term, GG_INFLUENCE_VALUE, 1},
        [GG_AVG_DISPLAYED_MS] = {column_mean_term, GG_INFLUENCE_VALUE, 1},
        [GG_AVG_DISPLAY_LATENCY_MS] = {column_mean_term, GG_INFLUENCE_VALUE, 1},
        [GG_AVG_ANIMATION_ERROR_MS] = {column_mean_term, GG_INFLUENCE_VALUE, 1},
    };
    estimate->value = run->stats.of[stat];
    if (isnan(estimate->value) || !figures[stat].term_of)
        return;
    const double all = (double)run->times.total, slowest = ceil(all / figures[stat].one_in);
    estimate->unit = figures[stat].unit;
    add_influences(estimate, &(struct ratio){.run = run,
                                             .column = gg_run_stat_column(run, stat),
                                             .term_of = figures[stat].term_of,
                                             .bound = gg_sorted_at(&run->times, slowest),
                                             .factor = all / slowest});
}

static void estimate_percentile(struct gg_estimate *estimate, const struct gg_run *run,
                                const struct gg_column *column, uint32_t percentile)
{
    if (column && !gg_sorted_init(&estimate->column_values, run->log, column)) {
        estimate->unknown_reason = "out of memory";
        return;
    }
    estimate->sorted = column ? &estimate->column_values : &run->times;
    estimate->unit = GG_INFLUENCE_RANK;
    estimate->rank =
        (double)gg_percentile_rank(estimate->sorted->total, percentile, GG_PERCENTILE_SCALE);
    const double value = gg_sorted_at(estimate->sorted, estimate->rank);
    estimate->value = column ? gg_round_cell_value(value) : value;
    add_influences(estimate, &(struct ratio){run, column, percentile_term, .bound = value});
}

static void estimate_column(struct gg_estimate *estimate, const struct gg_run *run,
                            const struct gg_measure *measure)
{
    const struct gg_column *column = gg_log_column(run->log, measure->column);
    const struct gg_column_stats *stats = gg_run_column_stats(run, measure->column);
    estimate->rows = stats ? stats->rows : 0;
    estimate->unknown_reason = gg_run_missing_column_reason(run, measure->column);
    if (!stats || stats->rows == 0)
        return;
    if (measure->aggregate == GG_AGGREGATE_PERCENTILE) {
        estimate_percentile(estimate, run, column, measure->percentile);
    } else if (measure->aggregate == GG_AGGREGATE_MEAN) {
        estimate->value = stats->mean;
        add_influences(estimate,
                       &(struct ratio){run, column, column_mean_term, .by_time = stats->by_time});
    } else {
        estimate->value = measure->aggregate == GG_AGGREGATE_MIN ? stats->min : stats->max;
    }
}

const struct gg_column *gg_measure_column(const struct gg_run *run,
                                          const struct gg_measure *measure)
{
    return *measure->column ? gg_log_column(run->log, measure->column)
                            : gg_run_stat_column(run, measure->stat);
}

static void estimate_frames(struct gg_estimate *estimate, const struct gg_run *run,
                            const struct gg_measure *measure)
{
    const enum gg_stat stat = measure->stat;
    const struct gg_column *source = gg_measure_column(run, measure);
    estimate->rows = source ? run->column_stats[source - run->log->columns].rows : run->times.count;
    estimate->unknown_reason = gg_run_unknown_reason(run, stat);
    if (measure->aggregate == GG_AGGREGATE_FIGURE)
        estimate_figure(estimate, run, stat);
    else if (!run->log->averaged)
        estimate_percentile(estimate, run, NULL, measure->percentile);
}

static void estimate_lost_time(struct gg_estimate *estimate, const struct gg_run *run,
                               enum gg_cause cause)
{
    estimate->rows = run->times.count;
    estimate->unknown_reason = "the log has no cause column";
    if (run->log->has_causes)
        estimate->value = run->totals.lost_ms_by_cause[cause];
}

static void destroy_estimate(void *pointer)
{
    struct gg_estimate *estimate = pointer;
    gg_sorted_finish(&estimate->column_values);
    g_free(estimate);
}

const struct gg_estimate *gg_run_estimate(struct gg_run *run, const struct gg_measure *measure)
{
    if (!run->estimates)
        run->estimates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_estimate);
    struct gg_estimate *estimate = g_hash_table_lookup(run->estimates, measure->name);
    if (estimate)
        return estimate;
    estimate = g_new0(struct gg_estimate, 1);
    estimate->value = NAN;
    if (measure->aggregate == GG_AGGREGATE_LOST_TIME)
        estimate_lost_time(estimate, run, measure->cause);
    else
        (*measure->column ? estimate_column : estimate_frames)(estimate, run, measure);
    g_hash_table_insert(run->estimates, g_strdup(measure->name), estimate);
    return estimate;
}

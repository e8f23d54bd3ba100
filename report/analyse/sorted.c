#include "report/analyse/sorted.h"

#include "report/analyse/weight.h"

#include <stdlib.h>

/* Repeats are whole numbers, and a sample may stand for a fraction of a frame. */
#define TOTAL_REPEATS 1e12

struct sample {
    double ms; /* first, so that largest_first() sorts samples too */
    double frames;
};

static int largest_first(const void *one, const void *other)
{
    const double a = *(const double *)one, b = *(const double *)other;
    return (a < b) - (a > b);
}

static bool sort_samples(struct gg_sorted *sorted, const struct gg_log *log)
{
    struct sample *samples = calloc(log->row_count, sizeof *samples);
    sorted->repeats = calloc(log->row_count, sizeof *sorted->repeats);
    if (!samples || !sorted->repeats) {
        free(samples);
        return false;
    }
    double all_frames = 0;
    for (size_t row = 0; row < log->row_count; row++) {
        const double frames = gg_row_weight(log, row).frames;
        if (frames > 0 && isfinite(frames)) {
            samples[sorted->count++] = (struct sample){log->rows[row].frame_ms, frames};
            all_frames += frames;
        }
    }
    qsort(samples, sorted->count, sizeof *samples, largest_first);
    for (size_t i = 0; i < sorted->count; i++) {
        sorted->values[i] = samples[i].ms;
        sorted->repeats[i] = (uint64_t)ceil(samples[i].frames / all_frames * TOTAL_REPEATS);
        sorted->total += sorted->repeats[i];
    }
    free(samples);
    return true;
}

bool gg_sorted_init(struct gg_sorted *sorted, const struct gg_log *log,
                    const struct gg_column *column)
{
    *sorted = (struct gg_sorted){.values = calloc(log->row_count, sizeof *sorted->values)};
    if (!sorted->values)
        return false;
    if (!column && log->sampled)
        return sort_samples(sorted, log);
    for (size_t row = 0; row < log->row_count; row++) {
        const double value = column ? gg_column_statistic_at(column, row) : log->rows[row].frame_ms;
        if (!isnan(value))
            sorted->values[sorted->count++] = value;
    }
    qsort(sorted->values, sorted->count, sizeof *sorted->values, largest_first);
    sorted->total = sorted->count;
    return true;
}

void gg_sorted_finish(struct gg_sorted *sorted)
{
    free(sorted->values);
    free(sorted->repeats);
}

double gg_sorted_at(const struct gg_sorted *sorted, double rank)
{
    return gg_time_at_rank(gg_sorted_times(sorted),
                           (uint64_t)fmin(fmax(rank, 0), (double)(sorted->total - 1)));
}

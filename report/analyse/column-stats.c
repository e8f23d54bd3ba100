#include "report/analyse/column-stats.h"

#include "report/analyse/weight.h"

#include <math.h>

struct gg_column_stats gg_column_stats_compute(const struct gg_log *log,
                                               const struct gg_column *column)
{
    struct gg_column_stats stats = {.min = INFINITY, .max = -INFINITY};
    double sum = 0, timed_sum = 0, total_ms = 0;
    for (size_t i = 0; column->values && i < log->row_count; i++) {
        const double value = gg_column_statistic_at(column, i);
        if (isnan(value))
            continue;
        stats.rows++;
        stats.min = GG_MIN(stats.min, value);
        stats.max = GG_MAX(stats.max, value);
        sum += value;
        const double ms = gg_row_weight(log, i).ms;
        timed_sum += value * ms;
        total_ms += ms;
    }
    if (stats.rows == 0 || column->words)
        return (struct gg_column_stats){NAN, NAN, NAN, stats.rows, false};
    stats.by_time = gg_column_is_level(column) && total_ms > 0;
    stats.mean =
        gg_round_cell_value(stats.by_time ? timed_sum / total_ms : sum / (double)stats.rows);
    stats.min = gg_round_cell_value(stats.min);
    stats.max = gg_round_cell_value(stats.max);
    return stats;
}

#include "report/analyse/column-stats.h"

#include "common/base/units.h"

#include <math.h>

struct gg_column_stats gg_column_stats_compute(const struct gg_log *log,
                                               const struct gg_column *column)
{
    struct gg_column_stats stats = {INFINITY, NAN, -INFINITY, 0};
    double sum = 0, timed_sum = 0, total_ms = 0;
    for (size_t i = 0; column->values && i < log->row_count; i++) {
        double value = column->values[i], frame_ms = log->rows[i].frame_ms;
        if (isnan(value))
            continue;
        stats.rows++;
        stats.min = GG_MIN(stats.min, value);
        stats.max = GG_MAX(stats.max, value);
        sum += value;
        if (!isnan(frame_ms)) {
            timed_sum += value * frame_ms;
            total_ms += frame_ms;
        }
    }
    if (stats.rows == 0 || column->words)
        return (struct gg_column_stats){NAN, NAN, NAN, stats.rows};
    bool by_time = gg_unit_of(column->name)->is_level && !log->sampled && total_ms > 0;
    stats.mean = gg_round_cell_value(by_time ? timed_sum / total_ms : sum / (double)stats.rows);
    stats.min = gg_round_cell_value(stats.min);
    stats.max = gg_round_cell_value(stats.max);
    return stats;
}

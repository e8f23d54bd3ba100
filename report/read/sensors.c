/* Keeps readings that cannot be true, or that are another GPU's, out of a log's sensor columns. */
#include "common/base/text.h"
#include "report/read/checks.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define GPU_PREFIX_LENGTH 2

/* Wide enough for any hardware, and for a load that was timed a little wrongly. Drivers report
 * failure with values like 255, 511 and 65535. Other metrics, even with these units, are free. */
static const struct {
    float min, max;
    const char *names[8];
} ranges[] = {
    {0, 105, {"gpu_load_pct", "mem_load_pct", "cpu_load_pct", "cpu_busiest_pct"}},
    {-200, 150, {"gpu_temp_c", "gpu_hotspot_c", "mem_temp_c", "cpu_temp_c"}},
    {0, 3000, {"gpu_power_w", "gpu_power_limit_w", "package_power_w", "cpu_power_w"}},
    {0, 10000, {"gpu_clock_mhz", "gpu_clock_max_mhz", "cpu_clock_mhz"}},
    {0, 50000, {"mem_clock_mhz"}},
    {0, 3000, {"gpu_voltage_mv"}},
    {0, 30000, {"fan_rpm"}},
    {0, 200, {"fan_pct"}},
    {0, 1e6f, {"vram_used_mib", "game_vram_mib"}},
    {0, 1e8f, {"ram_used_mib", "swap_used_mib", "game_ram_mib"}},
    /* PresentMon's unsigned differences wrap around, to about 2e15. */
    {-1e9f,
     1e9f,
     {"until_displayed_ms", "display_latency_ms", "animation_error_ms", "pc_latency_ms",
      "cpu_busy_ms", "gpu_busy_ms", "gpu_span_ms"}},
};

static void check_range(struct gg_log *log, struct gg_column *column, float min, float max)
{
    size_t impossible = 0, possible = 0;
    float first = 0;
    for (size_t row = 0; row < log->row_count; row++) {
        const float value = column->values[row];
        possible += value >= min && value <= max;
        if (value < min || value > max) {
            first = impossible++ ? first : value;
            column->values[row] = NAN;
        }
    }
    if (!impossible)
        return;
    gg_log_warn(log, "%s is unknown in %zu row%s, where it has an impossible value such as %.7g",
                column->name, impossible, gg_plural(impossible), first);
    if (!possible)
        gg_log_withdraw_column(log, column, "every value in the log is impossible");
}

void gg_check_sensors(struct gg_log *log)
{
    for (size_t i = 0; i < GG_COUNT(ranges); i++) {
        for (const char *const *name = ranges[i].names; *name; name++) {
            const struct gg_column *column = gg_log_column(log, *name);
            if (column && !column->words)
                check_range(log, &log->columns[column - log->columns], ranges[i].min,
                            ranges[i].max);
        }
    }
}

void gg_withdraw_zero_columns(struct gg_log *log, const char *reason)
{
    for (size_t i = 0; i < log->column_count; i++) {
        const float *values = log->columns[i].values;
        size_t row = 0;
        while (values && row < log->row_count && !(fabsf(values[row]) > 0))
            row++;
        if (!values || row == log->row_count)
            gg_log_withdraw_column(log, &log->columns[i],
                                   gg_column_has_value(log, &log->columns[i])
                                       ? reason
                                       : "the log has no value for it");
    }
}

/* -1 for a column that is not one GPU's. */
static int gpu_of(const struct gg_column *column)
{
    return isdigit((unsigned char)column->name[0]) && column->name[1] == '/' ? column->name[0] - '0'
                                                                             : -1;
}

/* NaN if the column has no possible load. */
static double mean_load(const struct gg_log *log, const struct gg_column *column)
{
    double sum = 0, count = 0;
    for (size_t row = 0; row < log->row_count; row++) {
        if (column->values[row] >= ranges[0].min && column->values[row] <= ranges[0].max) {
            sum += column->values[row];
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

static int find_busiest_gpu(struct gg_log *log)
{
    bool present[GG_MAX_GPUS] = {false};
    int count = 0, last = -1, busiest = -1;
    double highest = -1;
    for (size_t i = 0; i < log->column_count; i++) {
        const struct gg_column *column = &log->columns[i];
        const int gpu = gpu_of(column);
        if (gpu < 0 || !gg_column_has_value(log, column))
            continue;
        count += !present[gpu];
        present[last = gpu] = true;
        const double load = strcmp(column->name + GPU_PREFIX_LENGTH, "gpu_load_pct") == 0
                                ? mean_load(log, column)
                                : NAN;
        if (load > highest) {
            highest = load;
            busiest = gpu;
        }
    }
    if (count <= 1)
        return last;
    if (busiest < 0)
        gg_log_warn(log, "the sensors of %d GPUs are left out, as no load shows which one rendered",
                    count);
    else
        gg_log_warn(log, "the log has sensors of %d GPUs; those of the busiest, GPU%d, are used",
                    count, busiest);
    return busiest;
}

int gg_keep_busiest_gpu(struct gg_log *log)
{
    const int chosen = find_busiest_gpu(log);
    for (size_t i = log->column_count; i-- > 0;) {
        char *name = log->columns[i].name;
        const int gpu = gpu_of(&log->columns[i]);
        if (gpu >= 0 && gpu == chosen)
            memmove(name, name + GPU_PREFIX_LENGTH, strlen(name + GPU_PREFIX_LENGTH) + 1);
        else if (gpu >= 0)
            gg_log_remove_column(log, i);
    }
    return chosen;
}

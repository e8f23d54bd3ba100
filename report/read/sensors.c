/* Keeps readings that cannot be true, or that are another GPU's, out of a log's sensor columns. */
#include "common/base/text.h"
#include "report/read/checks.h"
#include "report/read/rules.h"

#include <ctype.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#define GPU_PREFIX_LENGTH 2
#define MAX_LATENCY_MS 1e9f

/* PresentMon's unsigned differences wrap around, to about 2e15. */
static bool is_latency(const char *name)
{
    static const char *const names[] = {
        "until_displayed_ms", "display_latency_ms", "animation_error_ms", "pc_latency_ms",
        "cpu_busy_ms",        "gpu_busy_ms",        "gpu_span_ms",        NULL};
    return g_strv_contains(names, name);
}

/* Other programs log the CPU's power, for which we have no metric. */
static struct gg_sensor_rules *create_rules(const char *name)
{
    return gg_sensor_rules_create(strcmp(name, "cpu_power_w") == 0 ? "package_power_w" : name);
}

static void check_column(struct gg_log *log, struct gg_column *column)
{
    struct gg_sensor_rules *rules = create_rules(column->name);
    const bool has_latency = is_latency(column->name);
    size_t impossible = 0, possible = 0;
    float first = 0, allowed = NAN;
    for (size_t row = 0; (rules || has_latency) && row < log->row_count; row++) {
        const float value = column->values[row];
        if (isnan(value))
            continue;
        /* A sensor's reading is held for many rows, and is judged once. */
        if (value == allowed ||
            (has_latency ? fabsf(value) <= MAX_LATENCY_MS : gg_sensor_rules_allow(rules, value))) {
            allowed = value;
            possible++;
        } else {
            first = impossible++ ? first : value;
            column->values[row] = NAN;
        }
    }
    gg_sensor_rules_destroy(rules);
    if (!impossible)
        return;
    gg_log_warn(log, "%s is unknown in %zu row%s, where it has an impossible value such as %.7g",
                column->name, impossible, gg_plural(impossible), first);
    if (!possible)
        gg_log_withdraw_column(log, column, "every value in the log is impossible");
}

void gg_check_sensors(struct gg_log *log)
{
    for (size_t i = 0; i < log->column_count; i++) {
        if (log->columns[i].values && !log->columns[i].words)
            check_column(log, &log->columns[i]);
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
    struct gg_sensor_rules *rules = create_rules("gpu_load_pct");
    double sum = 0, count = 0;
    for (size_t row = 0; row < log->row_count; row++) {
        if (!isnan(column->values[row]) && gg_sensor_rules_allow(rules, column->values[row])) {
            sum += column->values[row];
            count++;
        }
    }
    gg_sensor_rules_destroy(rules);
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

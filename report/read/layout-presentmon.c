#include "common/base/error.h"
#include "report/read/layout.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define LIMITING_SHARE 0.75

/* Column names of current PresentMon, then of --v2_metrics, then of 1.x. Timestamp columns (time of
 * day, counter ticks) are not used: the log does not give the counter's frequency. */
static const struct gg_layout_column fields[] = {
    {"application", GG_ROLE_PROGRAM, NULL, 1},
    {"processid", GG_ROLE_PID, NULL, 1},
    {"swapchainaddress", GG_ROLE_SWAPCHAIN, NULL, 1},
    {"msbetweenpresents", GG_ROLE_FRAME_TIME, NULL, 1},
    {"mscpubusy", GG_ROLE_METRIC, "cpu_busy_ms", 1},
    {"msgpubusy", GG_ROLE_METRIC, "gpu_busy_ms", 1},
    {"msgputime", GG_ROLE_METRIC, "gpu_span_ms", 1},
    {"msuntildisplayed", GG_ROLE_METRIC, "until_displayed_ms", 1},
    {"frametime", GG_ROLE_FRAME_TIME, NULL, 1},
    {"cpubusy", GG_ROLE_METRIC, "cpu_busy_ms", 1},
    {"gpubusy", GG_ROLE_METRIC, "gpu_busy_ms", 1},
    {"gputime", GG_ROLE_METRIC, "gpu_span_ms", 1},
    {"displaylatency", GG_ROLE_METRIC, "display_latency_ms", 1},
    {"msgpuactive", GG_ROLE_METRIC, "gpu_busy_ms", 1},
    {"gpupower", GG_ROLE_METRIC, "gpu_power_w", 1},
    {"gputemperature", GG_ROLE_METRIC, "gpu_temp_c", 1},
    {"gpufrequency", GG_ROLE_METRIC, "gpu_clock_mhz", 1},
    {"gpuutilization", GG_ROLE_METRIC, "gpu_load_pct", 1},
    {"cpuutilization", GG_ROLE_METRIC, "cpu_load_pct", 1},
    {0},
};

static const char *text_of(const json_t *stream, const char *key)
{
    return json_string_value(json_object_get(stream, key));
}

static json_int_t rows_of(const json_t *stream)
{
    return json_integer_value(json_object_get(stream, "rows"));
}

static bool choose_stream(struct gg_log *log, const struct gg_log_metadata *metadata)
{
    json_t *stream, *chosen = NULL;
    size_t index, chosen_index = 0;
    json_array_foreach (metadata->streams, index, stream) {
        bool wanted = !metadata->process ||
                      strcasecmp(metadata->process, text_of(stream, "program")) == 0 ||
                      strcmp(metadata->process, text_of(stream, "pid")) == 0;
        if (wanted && rows_of(stream) > rows_of(chosen)) {
            chosen = stream;
            chosen_index = index;
        }
    }
    if (!chosen) {
        gg_fail(ENOENT, "%s has no program or process id '%s'", log->path, metadata->process);
        return false;
    }
    if (json_array_size(metadata->streams) > 1 && !metadata->process)
        gg_log_warn(log,
                    "of %zu swapchains, this is the one with most frames: %s (%s); --process "
                    "chooses another",
                    json_array_size(metadata->streams), text_of(chosen, "program"),
                    text_of(chosen, "pid"));
    json_object_set(log->description, "program", json_object_get(chosen, "program"));
    gg_log_keep_stream(log, (uint32_t)chosen_index);
    return true;
}

/* PresentMon's CPU time includes waits for the GPU outside Present, so test the GPU first. */
static enum gg_limit limit_of(double frame_ms, double cpu_ms, double gpu_ms)
{
    if (isnan(frame_ms + cpu_ms + gpu_ms))
        return GG_LIMIT_UNKNOWN;
    if (gpu_ms >= LIMITING_SHARE * frame_ms)
        return GG_LIMIT_GPU;
    return cpu_ms >= LIMITING_SHARE * frame_ms ? GG_LIMIT_CPU : GG_LIMIT_WAIT;
}

/* PresentMon 1.x writes 0 for a frame that was never displayed: make that NaN. */
static void clear_undisplayed_frames(struct gg_log *log)
{
    const struct gg_column *column = gg_log_column(log, "until_displayed_ms");
    for (size_t row = 0; column && row < log->row_count; row++) {
        if (column->values[row] == 0)
            column->values[row] = NAN;
    }
}

static bool finish(struct gg_log *log, const struct gg_log_metadata *metadata)
{
    if (!choose_stream(log, metadata))
        return false;
    clear_undisplayed_frames(log);
    const struct gg_column *cpu = gg_log_column(log, "cpu_busy_ms");
    const struct gg_column *gpu = gg_log_column(log, "gpu_busy_ms");
    for (size_t row = 0; row < log->row_count; row++)
        log->rows[row].limit = (uint8_t)limit_of(log->rows[row].frame_ms, gg_column_at(cpu, row),
                                                 gg_column_at(gpu, row));
    return true;
}

const struct gg_layout gg_layout_presentmon = {
    .format = "presentmon",
    .fields = fields,
    .identifying_role = GG_ROLE_PID,
    .other_columns = GG_ROLE_IGNORED,
    .cpu_meaning = GG_CPU_PRESENTMON,
    .finish = finish,
};

#include "report/read/layout.h"

#include <math.h>

#define MIB_PER_GIB 1024
/* Detects frametime's unit: fps * frametime is about 1e3 for milliseconds, and 1e6 for the
 * microseconds that MangoHud wrote up to 0.6.8. */
#define MICROSECONDS_THRESHOLD 3e4
#define MIN_ROWS_TO_DETECT_SAMPLING 5

static const struct gg_layout_column fields[] = {
    {"fps", GG_ROLE_FPS, NULL, 1},
    {"frametime", GG_ROLE_FRAME_TIME, NULL, 1},
    {"elapsed", GG_ROLE_TIME, NULL, 1e-9},
    {"cpu_load", GG_ROLE_METRIC, "cpu_load_pct", 1},
    {"cpu_power", GG_ROLE_METRIC, "cpu_power_w", 1},
    {"cpu_temp", GG_ROLE_METRIC, "cpu_temp_c", 1},
    {"cpu_mhz", GG_ROLE_METRIC, "cpu_clock_mhz", 1},
    {"gpu_load", GG_ROLE_METRIC, "gpu_load_pct", 1},
    {"gpu_temp", GG_ROLE_METRIC, "gpu_temp_c", 1},
    {"gpu_core_clock", GG_ROLE_METRIC, "gpu_clock_mhz", 1},
    {"gpu_mem_clock", GG_ROLE_METRIC, "mem_clock_mhz", 1},
    {"gpu_power", GG_ROLE_METRIC, "gpu_power_w", 1},
    {"gpu_vram_used", GG_ROLE_METRIC, "vram_used_mib", MIB_PER_GIB},
    {"ram_used", GG_ROLE_METRIC, "ram_used_mib", MIB_PER_GIB},
    {"swap_used", GG_ROLE_METRIC, "swap_used_mib", MIB_PER_GIB},
    {"process_rss", GG_ROLE_METRIC, "game_ram_mib", MIB_PER_GIB},
    {0},
};

/* MangoHud writes 0 for a missing sensor, and before a sensor's first reading: make those NaN. */
static void clear_leading_zeros(struct gg_log *log)
{
    json_t *described = json_object();
    for (size_t i = 0; i < log->column_count; i++) {
        struct gg_column *column = &log->columns[i];
        size_t row = 0;
        for (; column->values && row < log->row_count && !(fabsf(column->values[row]) > 0); row++)
            column->values[row] = NAN;
        if (row < log->row_count && column->values)
            continue;
        gg_column_clear(column);
        json_object_set_new(
            described, column->name,
            json_pack("{ss}", "reason",
                      "0 in every row, which is how MangoHud logs a missing sensor"));
    }
    json_object_set_new(log->description, "columns", described);
}

static void detect_sampling(struct gg_log *log)
{
    double logged_s = 0;
    for (size_t row = 1; row < log->row_count; row++)
        logged_s += fmax(log->rows[row].frame_ms, 0) / 1000;
    double span_s = log->rows[log->row_count - 1].time_s - log->rows[0].time_s;
    log->sampled = log->row_count >= MIN_ROWS_TO_DETECT_SAMPLING && span_s > 0 &&
                   fabs(logged_s / span_s - 1) > 0.2;
    if (log->sampled)
        gg_log_warn(
            log,
            "the rows are samples: their frames add up to %.1f s of %.1f s. The figures are "
            "estimates, and stutters are unknown. MangoHud logs each frame with "
            "log_interval=0",
            logged_s, span_s);
}

static bool finish(struct gg_log *log, const struct gg_log_metadata *metadata)
{
    if (metadata->fps_times_ms > MICROSECONDS_THRESHOLD) {
        for (size_t row = 0; row < log->row_count; row++)
            log->rows[row].frame_ms /= 1000;
    }
    json_object_set(log->description, "system", metadata->preamble);
    clear_leading_zeros(log);
    detect_sampling(log);
    return true;
}

const struct gg_layout gg_layout_mangohud = {
    .format = "mangohud",
    .fields = fields,
    .identifying_role = GG_ROLE_FPS,
    .other_columns = GG_ROLE_METRIC,
    .finish = finish,
};

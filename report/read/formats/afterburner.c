/* MSI Afterburner's hardware monitoring log. Each line starts with its type and a time to the
 * second, and each start of logging appends a session with its own header. */
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/tool/json.h"
#include "report/read/checks.h"
#include "report/read/header.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum line_type {
    TITLE,
    GPU_NAMES,
    HEADER,
    UNIT
};
enum {
    TYPE_CELL,
    TIME_CELL,
    FIRST_SENSOR_CELL
};

#define SECONDS_PER_DAY 86400
#define PAUSE_INTERVALS 3
/* A member of the description while the log is read: an array of names for each session. */
#define GPUS_KEY "gpus"

/* With several GPUs, "Core clock" becomes "GPU2 core clock", and "GPU usage" "GPU2 usage". */
#define GPU_SENSORS(gpu, prefix, n)                                                                \
    {gpu "usage", GG_ROLE_METRIC, n "/gpu_load_pct", 1},                                           \
        {gpu "temperature", GG_ROLE_METRIC, n "/gpu_temp_c", 1},                                   \
        {prefix "fb_usage", GG_ROLE_METRIC, n "/mem_load_pct", 1},                                 \
        {prefix "memory_usage", GG_ROLE_METRIC, n "/vram_used_mib", 1},                            \
        {prefix "memory_usage___process", GG_ROLE_METRIC, n "/game_vram_mib", 1},                  \
        {prefix "core_clock", GG_ROLE_METRIC, n "/gpu_clock_mhz", 1},                              \
        {prefix "memory_clock", GG_ROLE_METRIC, n "/mem_clock_mhz", 1},                            \
        {prefix "power", GG_ROLE_METRIC, n "/gpu_power_w", 1},                                     \
        {prefix "fan_speed", GG_ROLE_METRIC, n "/fan_pct", 1},                                     \
    {                                                                                              \
        prefix "fan_tachometer", GG_ROLE_METRIC, n "/fan_rpm", 1                                   \
    }

static const struct gg_layout_column fields[] = {
    {"framerate", GG_ROLE_METRIC, GG_FPS_COLUMN, 1},
    /* This is no mean: it is well over 1000 / Framerate in any uneven period. */
    {"frametime", GG_ROLE_METRIC, "peak_frame_ms", 1},
    GPU_SENSORS("gpu_", "", "1"),
    GPU_SENSORS("gpu1_", "gpu1_", "1"),
    GPU_SENSORS("gpu2_", "gpu2_", "2"),
    GPU_SENSORS("gpu3_", "gpu3_", "3"),
    {"cpu_usage", GG_ROLE_METRIC, "cpu_load_pct", 1},
    {"cpu_temperature", GG_ROLE_METRIC, "cpu_temp_c", 1},
    {"cpu_clock", GG_ROLE_METRIC, "cpu_clock_mhz", 1},
    {"cpu_power", GG_ROLE_METRIC, "cpu_power_w", 1},
    {"ram_usage", GG_ROLE_METRIC, "ram_used_mib", 1},
    {"ram_usage___process", GG_ROLE_METRIC, "game_ram_mib", 1},
    {0},
};

/* -1 unless the whole text is a number. A spreadsheet turns 02 into 2. */
static long parse_index(const char *text)
{
    char *end;
    const long index = strtol(text, &end, 10);
    return end > text && !*end ? index : -1;
}

static bool matches(const struct gg_header *header)
{
    if (header->count <= FIRST_SENSOR_CELL || parse_index(header->cells[TYPE_CELL].name) != HEADER)
        return false;
    const char *time = header->cells[TIME_CELL].name,
               *sensor = header->cells[FIRST_SENSOR_CELL].name;
    return strlen(time) >= strlen("1_1_26_0_00") && g_ascii_isdigit(*time) &&
           g_ascii_isalpha(*sensor);
}

static void adjust_header(struct gg_header *header)
{
    if (header->count > TIME_CELL)
        header->cells[TIME_CELL].role = GG_ROLE_TIME_OF_DAY;
}

void gg_afterburner_note_gpus(const struct gg_csv *csv, struct gg_log *log)
{
    json_t *names = json_array();
    for (size_t i = FIRST_SENSOR_CELL; i < csv->cell_count && *csv->cells[i]; i++)
        json_array_append_new(names, gg_json_text(csv->cells[i]));
    if (!json_object_get(log->description, GPUS_KEY))
        json_object_set_new(log->description, GPUS_KEY, json_array());
    json_array_append_new(json_object_get(log->description, GPUS_KEY), names);
}

/* Some cards report their power as a percentage of its limit, under the same name. */
static void read_unit(struct gg_header *header, const struct gg_csv *csv, const struct gg_log *log)
{
    if (csv->cell_count <= FIRST_SENSOR_CELL + 1)
        return;
    const long index = parse_index(csv->cells[FIRST_SENSOR_CELL]);
    if (index < 0 || (size_t)index + FIRST_SENSOR_CELL >= header->count)
        return;
    struct gg_header_cell *cell = &header->cells[FIRST_SENSOR_CELL + index];
    if (cell->role == GG_ROLE_METRIC && strcmp(csv->cells[FIRST_SENSOR_CELL + 1], "%") == 0 &&
        gg_has_suffix(log->columns[cell->column].name, "_w"))
        cell->role = GG_ROLE_IGNORED;
}

static enum gg_line_kind read_line(struct gg_header *header, const struct gg_csv *csv,
                                   struct gg_log *log)
{
    switch (parse_index(csv->cells[TYPE_CELL])) {
    case TITLE:
        return GG_LINE_NOTE;
    case GPU_NAMES:
        gg_afterburner_note_gpus(csv, log);
        return GG_LINE_NOTE;
    case HEADER:
        return GG_LINE_HEADER;
    case UNIT:
        read_unit(header, csv, log);
        return GG_LINE_NOTE;
    default:
        return GG_LINE_ROW;
    }
}

/* Sessions are separate runs, so one is read: the one asked for, or the last that has frames. */
static bool choose_session(struct gg_log *log, const char *process, uint32_t *session)
{
    const struct gg_column *fps = gg_log_column(log, GG_FPS_COLUMN);
    const uint32_t count = log->rows[log->row_count - 1].stream + 1;
    const long wanted = process ? parse_index(process) : -1;
    const bool is_asked = wanted >= 1 && wanted <= count;
    size_t row = log->row_count;
    while (row > 0 && !(gg_column_at(fps, row - 1) > 0 &&
                        (!is_asked || log->rows[row - 1].stream == wanted - 1)))
        row--;
    if (row == 0) {
        gg_fail(EINVAL,
                "%s has no frame rate%s: Afterburner logs one while its Framerate graph is on and "
                "a game runs",
                log->path, is_asked ? " in that session" : "");
        return false;
    }
    *session = log->rows[row - 1].stream;
    const size_t all_rows = log->row_count;
    gg_log_keep_stream(log, *session);
    if (log->row_count < all_rows && !is_asked)
        gg_log_warn(log,
                    "this is session %u of %u, from line %u; the others' %zu rows are left out, "
                    "and --process NUMBER chooses one",
                    *session + 1, count, log->rows[0].line, all_rows - log->row_count);
    return true;
}

static void count_days(struct gg_log *log)
{
    for (struct gg_row *row = log->rows + 1; row < log->rows + log->row_count; row++)
        row->time_s += SECONDS_PER_DAY * round((row[-1].time_s - row->time_s) / SECONDS_PER_DAY);
}

/* The timer is steady, but whole seconds make its rows seem 0, 1 or 2 s apart. So rows are spread
 * evenly between pauses. The first period starts at 0. */
static void spread_rows(struct gg_log *log)
{
    struct gg_row *rows = log->rows;
    const size_t count = log->row_count;
    double shortest_s = INFINITY;
    for (size_t i = 1; i < count; i++) {
        if (rows[i].time_s > rows[i - 1].time_s)
            shortest_s = fmin(shortest_s, rows[i].time_s - rows[i - 1].time_s);
    }
    const double pause_ms = (PAUSE_INTERVALS * shortest_s + 1) * 1000;
    double shift_s = -rows[0].time_s;
    for (size_t first = 0, end; first < count; first = end) {
        end = first + 1;
        while (end < count && gg_step_ms(&rows[end]) >= 0 && gg_step_ms(&rows[end]) <= pause_ms)
            end++;
        const double start_s = rows[first].time_s, span_s = rows[end - 1].time_s - start_s;
        const double period_s =
            span_s > 0 ? span_s / (double)(end - first - 1) : 1 / (double)(end - first);
        shift_s += first == 0 ? period_s : 0;
        for (size_t i = first; i < end; i++)
            rows[i].time_s = start_s + shift_s + period_s * (double)(i - first);
    }
}

static void set_frame_times(struct gg_log *log)
{
    const struct gg_column *fps = gg_log_column(log, GG_FPS_COLUMN);
    size_t stalled = 0;
    uint32_t line = 0;
    for (size_t i = 0; i < log->row_count; i++) {
        struct gg_row *row = &log->rows[i];
        const double rate = gg_round_cell_value(gg_column_at(fps, i));
        row->frame_ms = rate > 0 ? 1000 / rate : rate == 0 ? INFINITY : NAN;
        row->untimed = rate < 0 ? GG_UNTIMED_UNREADABLE : GG_UNTIMED_BLANK;
        if (rate == 0 && stalled++ == 0)
            line = row->line;
    }
    gg_log_remove_column(log, gg_log_find_column(log, GG_FPS_COLUMN));
    if (stalled)
        gg_log_warn(log,
                    "line %u: 0 FPS counts in the average, although Afterburner also logs it while "
                    "no game runs (%zu such row%s)",
                    line, stalled, gg_plural(stalled));
}

static void choose_gpu(struct gg_log *log, uint32_t session)
{
    const json_t *names = json_array_get(json_object_get(log->description, GPUS_KEY), session);
    const int busiest = gg_keep_busiest_gpu(log), gpu = json_array_size(names) == 1 ? 1 : busiest;
    if (gpu > 0)
        gg_log_describe_system(log, "gpu",
                               json_string_value(json_array_get(names, (size_t)gpu - 1)));
    json_object_del(log->description, GPUS_KEY);
}

/* Such as those that only other sessions have. */
static void remove_empty_columns(struct gg_log *log)
{
    for (size_t i = log->column_count; i-- > 0;) {
        if (!gg_column_has_value(log, &log->columns[i]))
            gg_log_remove_column(log, i);
    }
}

static bool finish(struct gg_log *log, const struct gg_log_metadata *metadata)
{
    uint32_t session;
    if (!choose_session(log, metadata->process, &session))
        return false;
    gg_log_mark_averaged(log, "PresentMon and CapFrameX log each frame");
    choose_gpu(log, session);
    set_frame_times(log);
    remove_empty_columns(log);
    count_days(log);
    spread_rows(log);
    return gg_check_pauses(log);
}

const struct gg_layout gg_layout_afterburner = {
    .format = "afterburner",
    .fields = fields,
    .repeats_columns = true,
    .matches = matches,
    .adjust_header = adjust_header,
    .read_line = read_line,
    .finish = finish,
};

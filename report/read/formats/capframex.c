/* CapFrameX's JSON: runs, each with an array for each of PresentMon's columns and for each sensor.
 */
#include "common/base/error.h"
#include "common/base/text-file.h"
#include "common/base/text.h"
#include "common/tool/json.h"
#include "report/read/checks.h"
#include "report/read/formats/presents.h"
#include "report/read/reader.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define WHITE_SPACE " \t\r\n"
#define MIB_PER_GIB 1024
/* How long after its last reading a sensor still speaks for the frames. */
#define MAX_HOLD_S 2.0

static const struct {
    const char *key, *metric;
} frame_values[] = {
    {"MsBetweenDisplayChange", GG_DISPLAY_CHANGE_COLUMN},
    {"MsInPresentAPI", GG_IN_PRESENT_COLUMN},
    {"MsUntilDisplayed", "until_displayed_ms"},
    {"CpuActive", "cpu_busy_ms"},
    {"GpuActive", "gpu_busy_ms"},
    {"PcLatency", "pc_latency_ms"},
};

/* `name` and `type` are those of "SensorData2"; `old_key` is that of its forerunner "SensorData".
 */
static const struct sensor {
    const char *name, *type, *old_key, *metric;
    double scale;
} sensors[] = {
    {"GPU Core", "Load", "GpuUsage", "gpu_load_pct", 1},
    {"GPU Core", "Temperature", "GpuTemp", "gpu_temp_c", 1},
    {"GPU Core", "Clock", "GpuClock", "gpu_clock_mhz", 1},
    {"GPU Memory", "Clock", NULL, "mem_clock_mhz", 1},
    {"GPU Hot Spot", "Temperature", NULL, "gpu_hotspot_c", 1},
    {"GPU TBP", "Power", NULL, "gpu_power_w", 1},
    {"GPU Power", "Power", "GpuPower", "gpu_power_w", 1},
    {"GPU Total", "Power", NULL, "gpu_power_w", 1},
    {"GPU TDP", "Power", NULL, "gpu_power_w", 1},
    {"GPU Memory Dedicated", "Data", NULL, "vram_used_mib", MIB_PER_GIB},
    {"GPU Memory Dedicated", "SmallData", "VRamUsage", "vram_used_mib", 1},
    {"CPU Total", "Load", "CpuUsage", "cpu_load_pct", 1},
    {"CPU Max", "Load", "CpuMaxThreadUsage", "cpu_busiest_pct", 1},
    {"CPU Package", "Temperature", "CpuTemp", "cpu_temp_c", 1},
    {"CPU Package", "Power", "CpuPower", "cpu_power_w", 1},
    {"RAM Game Used", "Data", "RamUsage", "game_ram_mib", MIB_PER_GIB},
    {"Used Memory Game", "Data", NULL, "game_ram_mib", MIB_PER_GIB},
};

/* One run's rows in the log. */
struct run {
    struct gg_log *log;
    size_t number; /* from 1 */
    size_t first, count;
    json_t *gpus; /* the digit of each device that has GPU sensors, for all runs */
};

bool gg_is_capframex(const char *start)
{
    start += strspn(start, WHITE_SPACE);
    if (*start != '{')
        return false;
    start += 1 + strspn(start + 1, WHITE_SPACE);
    return gg_starts_with(start, "\"Hash\"") || gg_starts_with(start, "\"Info\"") ||
           gg_starts_with(start, "\"Runs\"");
}

bool gg_log_is_json(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? gg_open_text(path) : NULL;
    if (!file)
        return false;
    char start[256];
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    fclose(file);
    return gg_is_capframex(start);
}

/* NaN for anything else, such as the strings "NaN" and "Infinity". */
static double number_at(const json_t *array, size_t index)
{
    const json_t *value = json_array_get(array, index);
    return json_is_number(value) && fabs(json_number_value(value)) <= GG_CSV_MAX_NUMBER
               ? json_number_value(value)
               : NAN;
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* The run's part of a column, which is added if need be. NULL if memory ran out. */
static float *values_of(const struct run *run, const char *metric)
{
    struct gg_log *log = run->log;
    const size_t index = gg_log_find_column(log, metric);
    if (index == log->column_count && (!gg_log_add_column(log, metric) ||
                                       !gg_log_allocate_column(log, &log->columns[index], false)))
        return NULL;
    return log->columns[index].values + run->first;
}

/* Runs follow one another on the log's clock, whether or not each starts at 0. */
static void set_times(const struct run *run)
{
    struct gg_row *rows = run->log->rows + run->first;
    gg_fit_clock(rows, run->count);
    const double start_s = run->first ? rows[-1].time_s : 0;
    for (size_t i = 0; i < run->count; i++) {
        const double previous_s = i ? rows[i - 1].time_s : start_s;
        rows[i].time_s = isnan(rows[i].time_s) ? previous_s + fmax(rows[i].frame_ms, 0) / 1000
                                               : rows[i].time_s + start_s;
    }
}

static bool read_frames(struct run *run, const json_t *data)
{
    struct gg_log *log = run->log;
    const json_t *frames = json_object_get(data, "MsBetweenPresents");
    const json_t *times = json_object_get(data, "TimeInSeconds");
    run->first = log->row_count;
    run->count = json_array_size(frames);
    if (run->count == 0 || json_array_size(times) > run->count) {
        gg_fail(EINVAL, "%s: run %zu lacks frame times in CaptureData.MsBetweenPresents", log->path,
                run->number);
        return false;
    }
    for (size_t i = 0; i < run->count; i++) {
        const double frame_ms = number_at(frames, i);
        if (!gg_log_reserve_row(log))
            return false;
        log->rows[log->row_count++] = (struct gg_row){
            .number = NAN,
            .time_s = number_at(times, i),
            .frame_ms = frame_ms > 0 ? frame_ms : NAN,
            .untimed = frame_ms == 0 ? GG_UNTIMED_ZERO : GG_UNTIMED_UNREADABLE,
        };
    }
    set_times(run);
    return true;
}

static bool read_frame_values(const struct run *run, const json_t *data)
{
    for (size_t i = 0; i < GG_COUNT(frame_values); i++) {
        const json_t *array = json_object_get(data, frame_values[i].key);
        if (json_array_size(array) == 0)
            continue;
        if (json_array_size(array) != run->count) {
            gg_log_warn(run->log, "run %zu: %s is left out, as it has %zu values for %zu frames",
                        run->number, frame_values[i].key, json_array_size(array), run->count);
            continue;
        }
        float *values = values_of(run, frame_values[i].metric);
        if (!values)
            return false;
        for (size_t row = 0; row < run->count; row++)
            values[row] = (float)number_at(array, row);
    }
    return true;
}

/* A reading covers the time before it, so a frame gets the first one after its end. */
static bool read_sensor(const struct run *run, const char *metric, double scale,
                        const json_t *times, const json_t *readings)
{
    const size_t count = json_array_size(readings);
    if (count == 0)
        return true;
    if (count != json_array_size(times)) {
        gg_log_warn(run->log, "run %zu: %s is left out, as it has %zu readings for %zu times",
                    run->number, metric, count, json_array_size(times));
        return true;
    }
    float *values = values_of(run, metric);
    const struct gg_row *rows = run->log->rows + run->first;
    for (size_t row = 0, next = 0; values && row < run->count; row++) {
        const double time_s = rows[row].time_s - rows[0].time_s + number_at(times, 0);
        while (next + 1 < count && number_at(times, next) < time_s)
            next++;
        if (isnan(values[row]) && time_s <= number_at(times, next) + MAX_HOLD_S)
            values[row] = (float)(number_at(readings, next) * scale);
    }
    return values != NULL;
}

/* A sensor's key is like "/nvidiagpu/0/load/0". Its first two parts name the device. */
static json_int_t gpu_digit(json_t *gpus, const char *key)
{
    size_t length = 0;
    for (int part = 0; part < 2 && key[length] == '/'; part++)
        length += 1 + strcspn(key + length + 1, "/");
    if (!json_object_getn(gpus, key, length))
        json_object_setn_new(gpus, key, length, json_integer((json_int_t)json_object_size(gpus)));
    return json_integer_value(json_object_getn(gpus, key, length));
}

static bool read_sensor_entries(const struct run *run, const struct sensor *sensor, json_t *entries)
{
    const json_t *times = json_object_get(json_object_get(entries, "MeasureTime"), "Values");
    const char *key;
    json_t *entry;
    json_object_foreach (entries, key, entry) {
        if (strcmp(text_of(entry, "Name"), sensor->name) != 0 ||
            strcmp(text_of(entry, "Type"), sensor->type) != 0)
            continue;
        char metric[GG_COLUMN_NAME_SIZE];
        const json_int_t gpu = gg_starts_with(sensor->name, "GPU") ? gpu_digit(run->gpus, key) : -1;
        if (gpu >= GG_MAX_GPUS)
            continue;
        snprintf(metric, sizeof metric, "%d/%s", (int)gpu, sensor->metric);
        if (!read_sensor(run, gpu < 0 ? sensor->metric : metric, sensor->scale, times,
                         json_object_get(entry, "Values")))
            return false;
    }
    return true;
}

static bool read_sensors(const struct run *run, const json_t *object)
{
    json_t *entries = json_object_get(object, "SensorData2");
    const json_t *old = json_object_get(object, "SensorData");
    for (const struct sensor *sensor = sensors; sensor < sensors + GG_COUNT(sensors); sensor++) {
        char metric[GG_COLUMN_NAME_SIZE];
        snprintf(metric, sizeof metric, "%s%s", gg_starts_with(sensor->name, "GPU") ? "0/" : "",
                 sensor->metric);
        const bool read =
            json_is_object(entries)
                ? read_sensor_entries(run, sensor, entries)
                : !sensor->old_key ||
                      read_sensor(run, metric, sensor->scale, json_object_get(old, "MeasureTime"),
                                  json_object_get(old, sensor->old_key));
        if (!read)
            return false;
    }
    return true;
}

static void describe(struct gg_log *log, const json_t *info)
{
    static const struct {
        const char *key, *ours;
    } members[] = {{"GPU", "gpu"},
                   {"BaseDriverVersion", "driver"},
                   {"GPUDriverVersion", "driver"},
                   {"Processor", "cpu"},
                   {"OS", "os"}};
    for (size_t i = 0; i < GG_COUNT(members); i++) {
        if (strcmp(text_of(info, members[i].key), "Unknown") != 0)
            gg_log_describe_system(log, members[i].ours, text_of(info, members[i].key));
    }
    if (*text_of(info, "ProcessName"))
        json_object_set(log->description, "program", json_object_get(info, "ProcessName"));
}

static bool read_session(struct gg_log *log, const json_t *session)
{
    const json_t *runs = json_object_get(session, "Runs");
    const size_t count = json_array_size(runs);
    if (count == 0) {
        gg_fail(EINVAL, "%s has no Runs", log->path);
        return false;
    }
    if (count > 1)
        gg_log_warn(log, "the file has %zu runs, which count as one, as in CapFrameX", count);
    struct run run = {.log = log, .gpus = json_object()};
    bool read = true;
    for (run.number = 1; read && run.number <= count; run.number++) {
        const json_t *object = json_array_get(runs, run.number - 1);
        const json_t *data = json_object_get(object, "CaptureData");
        read =
            read_frames(&run, data) && read_frame_values(&run, data) && read_sensors(&run, object);
    }
    json_decref(run.gpus);
    if (!read)
        return false;
    describe(log, json_object_get(session, "Info"));
    return gg_finish_presents(log);
}

static size_t read_bytes(void *bytes, size_t size, void *file)
{
    return gg_csv_read_bytes(file, bytes, size);
}

bool gg_read_capframex(struct gg_log *log, struct gg_csv *file)
{
    log->format = "capframex";
    log->cpu_meaning = GG_CPU_PRESENTMON;
    json_error_t error;
    json_t *session = json_load_callback(read_bytes, file,
                                         JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
    if (!session) {
        gg_fail(EINVAL, "%s:%d:%d: %s", log->path, error.line, error.column, error.text);
        return false;
    }
    const bool read = read_session(log, session);
    json_decref(session);
    return read;
}

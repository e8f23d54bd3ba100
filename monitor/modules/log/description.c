/* Writes FILE.json, the description that is saved beside a log. */
#include "common/tool/formats.h"
#include "common/tool/json.h"
#include "common/tool/message.h"
#include "common/tool/save.h"
#include "monitor/modules/log/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* The descriptions that wait for gg_log_settle_endings(), by path. */
static json_t *unsettled;

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static json_t *integer(uint64_t number)
{
    return json_integer((json_int_t)number);
}

static json_t *ratio(double amount, double total)
{
    return gg_json_number(round(amount / total * 1000) / 1000);
}

void gg_log_writer_track_value(struct gg_log_writer *log, struct gg_log_writer_column *column,
                               const struct gpugauge_value *value)
{
    bool has_value = value && value->status == GPUGAUGE_OK;
    bool described = column->rows_with_value || (value && value->status == column->status);
    if (has_value && column->rows_with_value && value->source != column->source) {
        described = value->method >= column->method;
        column->rows_from_fallback =
            described ? column->rows_from_fallback + 1 : column->rows_with_value;
    }
    column->rows_with_value += has_value;
    /* The first and last rows often lack only a sample, which would hide the reason that counts. */
    if (value && value->reason && value->status != GPUGAUGE_NOT_SAMPLED)
        g_strlcpy(column->gap_reason, value->reason, sizeof column->gap_reason);
    if (described || column->index < 0)
        return;
    /* Prefer the sampler's description: it has the sensor's window, not this one frame's. */
    const struct gg_game_metrics *metrics = log->game->metrics;
    struct gpugauge_value general;
    gpugauge_sampler_describe(metrics->sampler, (size_t)column->index, &general);
    if (!value || (has_value && general.status == GPUGAUGE_OK && general.source == value->source))
        value = &general;
    column->source = value->source;
    column->method = value->method;
    json_decref(column->description);
    column->description = gg_json_availability(metrics->items[column->index], value);
    column->status = value->status;
}

static const char *gpu_busy_source(const struct gg_link *link)
{
    if (link->has_zink_batches)
        return "GPU timestamps around Zink's Vulkan batches";
    return link->device.flags & GG_DEVICE_BUSY_QUERY ? "the driver's time-elapsed query"
                                                     : "GPU timestamps";
}

/* When gpu_busy_ms is derived from the GPU load, it is described like any sensor's metric. */
static json_t *describe_held_gpu_busy(const struct gg_log_writer *log)
{
    const struct gg_game_metrics *metrics = log->game->metrics;
    struct gpugauge_value value;
    gpugauge_sampler_describe(metrics->sampler, (size_t)metrics->held_gpu_busy, &value);
    json_t *entry = gg_json_availability(metrics->items[metrics->held_gpu_busy], &value);
    put(entry, "description", json_string("The game's GPU load times the frame's time"));
    put(entry, "rows_with_value", integer(log->frame_cells[GG_COLUMN_FIELDS + GG_FIELD_GPU_BUSY]));
    return entry;
}

#define GAME_CALLS "the game's calls"

struct column_notes {
    const char *unit, *description, *source;
    const char *missing_reason; /* why the column can have no value, or NULL */
};

static json_t *describe_counted_column(struct column_notes notes, uint64_t rows_with_value)
{
    const char *reason = rows_with_value ? NULL : notes.missing_reason;
    json_t *entry = json_object();
    put(entry, "available", json_boolean(!reason));
    put(entry, "status",
        gg_json_text(gpugauge_status_name(reason ? GPUGAUGE_UNSUPPORTED : GPUGAUGE_OK)));
    put(entry, "reason", gg_json_text(reason));
    put(entry, "unit", gg_json_text(notes.unit));
    put(entry, "description", gg_json_text(notes.description));
    put(entry, "method", gg_json_text(reason ? NULL : gpugauge_method_name(GPUGAUGE_COUNTED)));
    put(entry, "source", gg_json_text(reason ? NULL : notes.source));
    put(entry, "rows_with_value", integer(rows_with_value));
    return entry;
}

/* `fields` is from gg_describe_fields(). */
static json_t *describe_field(const struct gg_log_writer *log, enum gg_field field, json_t *fields)
{
    const struct gg_game *game = log->game;
    if (field == GG_FIELD_GPU_BUSY && game->metrics && game->metrics->held_gpu_busy >= 0)
        return describe_held_gpu_busy(log);
    const char *const sources[GG_LEADING_FIELDS] = {
        [GG_FIELD_FRAME_TIME] = GAME_CALLS,
        [GG_FIELD_CPU_BUSY] = "thread CPU clocks, read at each present",
        [GG_FIELD_GPU_BUSY] = gpu_busy_source(game->presenter),
        [GG_FIELD_GPU_SPAN] = "GPU timestamps",
    };
    const json_t *texts = json_object_get(fields, gg_fields[field].name);
    const struct column_notes notes = {json_string_value(json_object_get(texts, "unit")),
                                       json_string_value(json_object_get(texts, "description")),
                                       sources[field], gg_game_missing_reason(game, field)};
    json_t *entry = describe_counted_column(notes, log->frame_cells[GG_COLUMN_FIELDS + field]);
    /* The driver's query can stop mid-run. A column reports the weakest method of its rows. */
    if (field == GG_FIELD_GPU_BUSY && log->held_gpu_rows) {
        put(entry, "method", json_string(gpugauge_method_name(GPUGAUGE_HELD)));
        put(entry, "note",
            json_sprintf("%" PRIu64 " rows are held from the game's GPU load; the rest are counted",
                         log->held_gpu_rows));
    }
    return entry;
}

struct display_source {
    const char *name, *verified, *note;
};

#define SCRIPTED_DISPLAY "only against our scripted display"

/* All members are NULL if the game has no source. */
static struct display_source find_display_source(const struct gg_game *game)
{
    static const struct display_source sources[] = {
        [GG_DISPLAY_PRESENT_TIMING] = {"VK_EXT_present_timing", SCRIPTED_DISPLAY, NULL},
        [GG_DISPLAY_GOOGLE_TIMING] = {"VK_GOOGLE_display_timing", SCRIPTED_DISPLAY,
                                      "a frame that the driver does not report counts as dropped"},
        [GG_DISPLAY_PRESENT_WAIT] = {"present wait", SCRIPTED_DISPLAY,
                                     "screen times are when a waiting thread woke, so they include "
                                     "its delay; it cannot see drops, and so times only the FIFO "
                                     "modes, which have none"},
        [GG_DISPLAY_WAYLAND] = {"wp_presentation", "headless Weston; no hardware", NULL},
        [GG_DISPLAY_X11] = {"X11 Present", "Xvfb; no hardware",
                            "the X server's time; under a compositor or Xwayland the image appears "
                            "up to a refresh later"},
    };
    const uint32_t source = gg_game_display_source(game);
    return sources[source < GG_COUNT(sources) ? source : GG_DISPLAY_NONE];
}

/* Zink needs no such note, since its frames are the game's own OpenGL swaps. */
static bool presents_on_a_worker(const struct gg_game *game)
{
    return gg_game_translator(game) && !(game->presenter->device.flags & GG_DEVICE_OVER_VULKAN &&
                                         !gg_threads_show_wined3d(game->threads));
}

static void name_display_source(const struct gg_game *game, json_t *columns)
{
    const struct display_source source = find_display_source(game);
    for (enum gg_field field = 0; source.name && field < GG_FIELD_COUNT; field++) {
        json_t *column = json_object_get(columns, gg_fields[field].name);
        if (gg_fields[field].origin != GG_FROM_SCREEN || !column)
            continue;
        put(column, "source", json_string(source.name));
        put(column, "verified", json_string(source.verified));
        put(column, "note", gg_json_text(source.note));
        const bool uses_cpu_start =
            field == GG_FIELD_DISPLAY_LATENCY || field == GG_FIELD_ANIMATION_ERROR;
        if (uses_cpu_start && presents_on_a_worker(game))
            put(column, "note",
                json_sprintf("%s presents on a thread of its own, so this omits the game's own "
                             "queueing%s%s",
                             gg_game_translator(game), source.note ? "; " : "",
                             source.note ? source.note : ""));
    }
}

static json_t *describe_columns(const struct gg_log_writer *log)
{
    const struct column_notes other_columns[GG_FRAME_COLUMNS] = {
        [GG_COLUMN_FRAME] = {"", "The frame's number, from 0", GAME_CALLS, NULL},
        [GG_COLUMN_TIME] = {"s", "When present was called, after the first row", GAME_CALLS, NULL},
        [GG_COLUMN_LIMIT] = {"", "What held the frame back: gpu, cpu or wait", GAME_CALLS, NULL},
        [GG_COLUMN_CPU_THREAD] = {"", "The name of the thread in cpu_busy_ms", "/proc",
                                  gg_game_missing_reason(log->game, GG_FIELD_CPU_BUSY)},
        [GG_COLUMN_FLAGS] =
            {"",
             "What sets the frame apart: capture, hud_setup, frame_generation, unfinished or none",
             GAME_CALLS, NULL},
        [GG_COLUMN_CAUSE] = {"", "Why the frame stuttered; empty if it did not", GAME_CALLS, NULL},
        [GG_COLUMN_EVIDENCE] = {"", "What was measured that shows the cause", GAME_CALLS, NULL},
    };
    json_t *columns = json_object(), *fields = gg_describe_fields();
    for (enum gg_frame_column i = 0; i < GG_FRAME_COLUMNS; i++)
        put(columns, gg_frame_column_name(i),
            other_columns[i].source
                ? describe_counted_column(other_columns[i], log->frame_cells[i])
                : describe_field(log, (enum gg_field)(i - GG_COLUMN_FIELDS), fields));
    json_decref(fields);
    for (size_t i = 0; i < log->column_count; i++) {
        const struct gg_log_writer_column *column = &log->columns[i];
        put(column->description, "rows_with_value", integer(column->rows_with_value));
        bool has_gap = column->rows_with_value && *column->gap_reason;
        put(column->description, "gap_reason", gg_json_text(has_gap ? column->gap_reason : NULL));
        if (column->rows_from_fallback)
            put(column->description, "rows_from_fallback", integer(column->rows_from_fallback));
        json_object_set(columns, column->name, column->description);
    }
    name_display_source(log->game, columns);
    return columns;
}

static json_t *describe_device(const struct gg_device *device)
{
    if (!device)
        return json_null();
    json_t *entry = json_object();
    put(entry, "name", gg_json_text(device->name));
    put(entry, "driver", gg_json_text(device->driver));
    put(entry, "pci_address", gg_json_text(*device->pci_address ? device->pci_address : NULL));
    put(entry, "software", json_boolean(device->flags & GG_DEVICE_SOFTWARE));
    return entry;
}

static json_t *describe_sources(const struct gg_game_metrics *metrics)
{
    json_t *sources = json_array();
    struct gpugauge_cost cost;
    for (size_t i = 0; metrics && gpugauge_sampler_cost_at(metrics->sampler, i, &cost); i++) {
        json_t *source = json_object();
        put(source, "name", gg_json_text(cost.source));
        put(source, "period_ms", ratio((double)cost.period_ns, 1e6));
        put(source, "reads", integer(cost.reads));
        put(source, "mean_us", ratio((double)cost.total_ns, 1e3 * (double)cost.reads));
        put(source, "longest_us", ratio((double)cost.longest_ns, 1e3));
        json_array_append_new(sources, source);
    }
    return sources;
}

static json_t *describe_cost(const struct gg_log_writer *log)
{
    const struct gg_game *game = log->game;
    const struct gg_assembler_totals *totals = gg_assembler_totals(game->presenter->assembler);
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    json_t *cost = json_object();
    put(cost, "hooks_us_per_frame", ratio((double)log->overhead_ns, 1e3 * (double)log->frames));
    put(cost, "hud_gpu_us_per_frame",
        ratio((double)totals->hud_gpu_ns, 1e3 * (double)totals->hud_batches));
    put(cost, "monitor_cpu_pct",
        ratio(100 * ((double)cpu.tv_sec * 1e9 + (double)cpu.tv_nsec),
              (double)(gpugauge_now_ns() - game->session->start_ns)));
    put(cost, "monitor_peak_mib", ratio((double)usage.ru_maxrss, 1024));
    put(cost, "sources", describe_sources(game->metrics));
    return cost;
}

static json_t *describe_drops(const struct gg_log_writer *log)
{
    struct gg_drops drops = gg_game_drops(log->game);
    json_t *entry = json_object();
    put(entry, "frames", integer(drops.frames - log->drops_before.frames));
    put(entry, "events", integer(drops.events - log->drops_before.events));
    put(entry, "invalid_events", integer(drops.invalid_events - log->drops_before.invalid_events));
    return entry;
}

static json_t *describe_start(const struct gg_log_writer *log)
{
    if (!log->frames)
        return json_null();
    time_t start = time(NULL) - (int64_t)(gpugauge_now_ns() - log->start_ns) / (int64_t)GG_SECOND;
    struct tm utc;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&start, &utc));
    return json_string(text);
}

static json_t *describe_repeat(const struct gg_session *session)
{
    return session->repeat.count ? json_pack("{sssIsI}", "series", session->repeat.series, "number",
                                             (json_int_t)session->repeat.number, "count",
                                             (json_int_t)session->repeat.count)
                                 : json_null();
}

static json_t *describe(struct gg_log_writer *log, bool complete)
{
    const struct gg_game *game = log->game;
    if (!log->gpu && game->metrics && game->metrics->gpu)
        log->gpu = gg_json_facts(gpugauge_gpu_read_facts(game->metrics->gpu));
    json_t *root = json_object();
    put(root, "format", json_string(GG_LOG_FORMAT));
    put(root, "version", json_integer(GG_LOG_VERSION));
    put(root, "complete", json_boolean(complete));
    put(root, "error", gg_json_text(*log->error ? log->error : NULL));
    put(root, "ending", gg_ending_to_json(&log->ending));
    put(root, "program", gg_json_text(game->program));
    put(root, "pid", json_integer(game->pid));
    put(root, "api", gg_json_text(gg_link_api_name(game->presenter)));
    put(root, "translator", gg_json_text(gg_game_translator(game)));
    put(root, "display_source", gg_json_text(find_display_source(game).name));
    put(root, "vulkan_layers", json_incref(log->vulkan_layers));
    put(root, "frame_generation", json_boolean(log->flags & GG_FRAME_GENERATION));
    put(root, "started", describe_start(log));
    put(root, "start_ns", log->frames ? integer(log->start_ns) : json_null());
    put(root, "warmup_s",
        gg_json_number((double)gg_settings_duration(&game->settings, "warmup", 0) / 1e9));
    const uint64_t duration_ns = gg_settings_duration(&game->settings, "duration", 0);
    put(root, "duration_s", gg_json_number(duration_ns ? (double)duration_ns / 1e9 : NAN));
    put(root, "repeat", describe_repeat(game->session));
    put(root, "system", json_incref(log->system));
    put(root, "device", describe_device(gg_game_device(game)));
    put(root, "gpu", log->gpu ? json_incref(log->gpu) : json_null());
    put(root, "set", gg_json_text(*log->set ? log->set : NULL));
    json_t *columns = describe_columns(log);
    put(root, "columns", columns);
    put(root, "several_windows", json_boolean(game->several_windows));

    /* Totals are null until the log ends, because they would be out of date after a crash. */
    bool ended = complete || *log->error;
    put(root, "frames", ended ? integer(log->rows) : json_null());
    put(root, "dropped", ended ? describe_drops(log) : json_null());
    put(root, "cost", ended ? describe_cost(log) : json_null());
    const char *name;
    json_t *column;
    json_object_foreach (columns, name, column) {
        if (!complete)
            put(column, "rows_with_value", json_null());
    }
    return root;
}

static int replace_file(const char *path, const json_t *root)
{
    struct gg_save save;
    if (gg_save_begin_replacing(&save, path) < 0)
        return -1;
    const int dumped = json_dumpf(root, save.stream, JSON_INDENT(2) | GG_JSON_DIGITS);
    fputc('\n', save.stream);
    return gg_save_commit(&save, dumped == 0);
}

/* The fallback for a full disk, which has no room for a temporary file. Without indentation, the
 * final description fits in the blocks of the initial one. */
static bool overwrite_file(const char *path, const json_t *root)
{
    char *text = json_dumps(root, JSON_COMPACT | GG_JSON_DIGITS);
    const ssize_t size = text ? (ssize_t)strlen(text) : 0;
    struct stat earlier;
    const bool fits = text && stat(path, &earlier) == 0 && size <= earlier.st_size;
    int file = fits ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    bool written =
        file >= 0 && write(file, text, (size_t)size) == size && ftruncate(file, size) == 0;
    if (file >= 0)
        close(file);
    free(text);
    return written;
}

static bool save(const char *path, const json_t *root)
{
    const int error = replace_file(path, root) < 0 ? errno : 0;
    if (!error || ((error == ENOSPC || error == EDQUOT) && overwrite_file(path, root)))
        return true;
    gg_message("cannot write %s: %s", path, strerror(error));
    return false;
}

bool gg_log_writer_save_description(struct gg_log_writer *log, bool complete)
{
    if (!log->regular || !log->format->described)
        return true;
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s.json", log->path);
    json_t *root = describe(log, complete);
    const bool saved = save(path, root);
    if (log->ending.kind == GG_ENDING_EXIT && log->ending.exit_status < 0 &&
        gg_session_has_command(log->game->session)) {
        unsettled = unsettled ? unsettled : json_object();
        json_object_set_nocheck(unsettled, path, root);
    }
    json_decref(root);
    return saved;
}

void gg_log_settle_endings(bool command_failed)
{
    const struct gg_ending unknown = gg_ending_plain(GG_ENDING_UNKNOWN);
    const char *path;
    json_t *root;
    json_object_foreach (command_failed ? unsettled : NULL, path, root) {
        put(root, "ending", gg_ending_to_json(&unknown));
        save(path, root);
    }
    json_decref(unsettled);
    unsettled = NULL;
}

#include "cli/top/view.h"

#include "cli/common/live/live.h"
#include "cli/top/screen.h"
#include "common/base/number.h"
#include "common/tool/json.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HISTORY_LENGTH 400
#define GRAPH_HEIGHT 4
#define MAX_GRAPHS 4
#define MIN_GRAPH_WIDTH 24
#define CELL_WIDTH 28
#define MAX_PROCESSES 12
#define KEY_SIZE 96

struct graph {
    const char *metric;
    const char *top_metric; /* the metric that gives the top of the scale, or NULL */
    double min_top;
};

/* In order of preference: as many are drawn as fit the width. */
static const struct graph gpu_graphs[] = {
    {"gpu_load_pct", NULL, 100},
    {"vram_used_mib", "vram_total_mib", 1},
    {"gpu_power_w", "gpu_power_limit_w", 1},
    {"gpu_temp_c", NULL, 100},
    {"gpu_clock_mhz", NULL, 1},
    {"package_power_w", NULL, 1},
    {0},
};
static const struct graph game_graphs[] = {
    {"fps", NULL, 1},
    {"frame_ms", NULL, 1},
    {"gpu_busy_ms", NULL, 1},
    {"cpu_busy_ms", NULL, 1},
    {0},
};
static const struct graph host_graphs[] = {
    {"cpu_load_pct", NULL, 100},
    {"ram_used_mib", "ram_total_mib", 1},
    {0},
};

/* Where the next line goes. */
struct cursor {
    const struct gg_view *view;
    int row, width;
};

static json_int_t pid_of(const json_t *owner)
{
    return json_integer_value(json_object_get(owner, "pid"));
}

static const char *history_key(char key[KEY_SIZE], const json_t *owner, const char *metric)
{
    snprintf(key, KEY_SIZE, "%s/%lld/%s", gg_live_text(owner, "id"), pid_of(owner), metric);
    return key;
}

static void append_history(json_t *history, json_t *old_history, const json_t *owner,
                           const struct graph *graphs)
{
    for (const struct graph *graph = graphs; graph->metric; graph++) {
        char key[KEY_SIZE];
        double value = gg_live_value(owner, graph->metric);
        json_t *values =
            json_incref(json_object_get(old_history, history_key(key, owner, graph->metric)));
        if (!values && isnan(value))
            continue;
        values = values ? values : json_array();
        if (json_array_size(values) == HISTORY_LENGTH)
            json_array_remove(values, 0);
        json_array_append_new(values, gg_json_number(value));
        json_object_set_new(history, key, values);
    }
}

void gg_view_update(struct gg_view *view, json_t *snapshot)
{
    json_t *history = json_object(), *owner;
    size_t index;
    append_history(history, view->history, json_object_get(snapshot, "host"), host_graphs);
    json_array_foreach (json_object_get(snapshot, "gpus"), index, owner)
        append_history(history, view->history, owner, gpu_graphs);
    json_array_foreach (json_object_get(snapshot, "games"), index, owner)
        append_history(history, view->history, owner, game_graphs);
    gg_view_finish(view);
    *view = (struct gg_view){snapshot, history};
}

void gg_view_finish(struct gg_view *view)
{
    json_decref(view->snapshot);
    json_decref(view->history);
}

static const char *format_rounded(double value, char text[GG_NUMBER_SIZE])
{
    if (isnan(value))
        return "-";
    double steps = fabs(value) >= 100 ? 1 : fabs(value) >= 10 ? 10 : 100;
    return gg_format_number(round(value * steps) / steps, text, GG_NUMBER_SIZE);
}

static int draw_reading(struct gg_screen_box box, const json_t *owner, const char *metric)
{
    const json_t *entry = json_object_get(json_object_get(owner, "metrics"), metric);
    const char *words = gg_live_text(entry, "text");
    double value = gg_live_value(owner, metric);
    int end = box.column + box.width;
    int at = gg_screen_write(box.row, box.column, box.width, GG_STYLE_PLAIN, "%s ",
                             gg_live_text(entry, "label"));
    char text[GG_NUMBER_SIZE];
    if (*words >= 'a')
        return gg_screen_write(box.row, at, end - at, value > 0 ? GG_STYLE_WARNING : GG_STYLE_BOLD,
                               "%s", words);
    /* A truncated number would be wrong, so one that does not fit is left out. */
    const char *number = format_rounded(value, text);
    if ((int)strlen(number) > end - at)
        return at;
    at = gg_screen_write(box.row, at, end - at, GG_STYLE_BOLD, "%s", number);
    return gg_screen_write(box.row, at, end - at, GG_STYLE_DIM, " %s",
                           isnan(value) ? "" : gg_live_text(entry, "unit"));
}

static void draw_graph(struct gg_screen_box box, enum gg_screen_style style, const json_t *owner,
                       const struct graph *graph, const json_t *history)
{
    double values[HISTORY_LENGTH];
    double top =
        fmax(graph->min_top, graph->top_metric ? gg_live_value(owner, graph->top_metric) : NAN);
    box.width = GG_MIN(box.width, HISTORY_LENGTH);
    for (int x = 0; x < box.width; x++) {
        size_t age = (size_t)(box.width - x), count = json_array_size(history);
        const json_t *value = age <= count ? json_array_get(history, count - age) : NULL;
        values[x] = json_is_number(value) ? json_number_value(value) : NAN;
        top = fmax(top, values[x]);
    }
    char text[GG_NUMBER_SIZE];
    int at = draw_reading(box, owner, graph->metric);
    int scale_at = box.column + box.width - (int)strlen(format_rounded(top, text)) - 3;
    if (scale_at > at)
        gg_screen_write(box.row, scale_at, box.width, GG_STYLE_DIM, "0..%s", text);
    gg_screen_graph((struct gg_screen_box){box.row + 1, box.column, box.width, GRAPH_HEIGHT}, style,
                    values, top);
}

/* Returns an object whose keys are the metrics that got a graph. */
static json_t *draw_graphs(struct cursor *cursor, const json_t *owner, const struct graph *graphs)
{
    const struct graph *chosen[MAX_GRAPHS];
    const json_t *histories[MAX_GRAPHS];
    int count = 0, max_count = GG_MIN(GG_MAX(cursor->width / MIN_GRAPH_WIDTH, 1), MAX_GRAPHS);
    for (const struct graph *graph = graphs; graph->metric && count < max_count; graph++) {
        char key[KEY_SIZE];
        chosen[count] = graph;
        histories[count] =
            json_object_get(cursor->view->history, history_key(key, owner, graph->metric));
        count += histories[count] != NULL;
    }
    json_t *drawn = json_object();
    for (int i = 0; i < count; i++) {
        int width = cursor->width / count;
        draw_graph((struct gg_screen_box){cursor->row, 1 + i * width, width - 2, 1},
                   GG_STYLE_GRAPH + i, owner, chosen[i], histories[i]);
        json_object_set_new(drawn, chosen[i]->metric, json_null());
    }
    cursor->row += count ? GRAPH_HEIGHT + 1 : 0;
    return drawn;
}

static void draw_metrics(struct cursor *cursor, json_t *owner, const struct graph *graphs)
{
    json_t *drawn = draw_graphs(cursor, owner, graphs), *entry;
    int columns = GG_MAX(cursor->width / CELL_WIDTH, 1), width = cursor->width / columns;
    int cells = 0, missing = 0;
    const char *metric;
    json_object_foreach (json_object_get(owner, "metrics"), metric, entry) {
        if (json_object_get(drawn, metric))
            continue;
        if (isnan(gg_live_value(owner, metric))) {
            missing++;
            continue;
        }
        draw_reading((struct gg_screen_box){cursor->row + cells / columns,
                                            1 + cells % columns * width, width - 2, 1},
                     owner, metric);
        cells++;
    }
    cursor->row += (cells + columns - 1) / columns;
    if (missing)
        gg_screen_write(cursor->row++, 1, cursor->width, GG_STYLE_DIM,
                        "%d unavailable; `gpugauge probe` says why", missing);
    json_decref(drawn);
}

static void draw_title(struct cursor *cursor, const char *title, const char *detail)
{
    int at = gg_screen_write(++cursor->row, 0, cursor->width, GG_STYLE_TITLE, "%s ", title);
    at = gg_screen_write(cursor->row, at, cursor->width, GG_STYLE_DIM, *detail ? "%s " : "%s",
                         detail);
    gg_screen_rule(cursor->row++, at, cursor->width - at);
}

static int busiest_first(const void *one, const void *other)
{
    static const char *const keys[] = {"gpu_load_pct", "vram_mib", "gtt_mib"};
    const json_t *a = *(json_t *const *)one, *b = *(json_t *const *)other;
    for (size_t i = 0; i < GG_COUNT(keys); i++) {
        double difference =
            fmax(gg_live_value(b, keys[i]), -1) - fmax(gg_live_value(a, keys[i]), -1);
        if (difference != 0)
            return difference > 0 ? 1 : -1;
    }
    return pid_of(a) > pid_of(b) ? 1 : -1;
}

static void draw_processes(struct cursor *cursor, const json_t *list)
{
    static const struct {
        const char *metric, *heading;
    } columns[] = {{"gpu_load_pct", "GPU %"},
                   {"video_pct", "VIDEO %"},
                   {"vram_mib", "VRAM MiB"},
                   {"gtt_mib", "SHARED MiB"}};
    enum {
        FIRST_COLUMN = 28,
        COLUMN_WIDTH = 12
    };
    size_t count = json_array_size(list);
    json_t **sorted = count ? calloc(count, sizeof *sorted) : NULL;
    if (!sorted)
        return;
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_array_get(list, i);
    qsort(sorted, count, sizeof *sorted, busiest_first);

    int shown = (int)GG_MIN(count, MAX_PROCESSES);
    gg_screen_write(++cursor->row, 1, FIRST_COLUMN, GG_STYLE_DIM, "%7s  PROGRAM", "PID");
    for (int i = 0; i < shown; i++)
        gg_screen_write(cursor->row + 1 + i, 1, FIRST_COLUMN - 1, GG_STYLE_PLAIN, "%7lld  %s",
                        pid_of(sorted[i]), gg_live_text(sorted[i], "program"));
    for (int k = 0, at = FIRST_COLUMN;
         k < (int)GG_COUNT(columns) && at + COLUMN_WIDTH <= cursor->width;
         k++, at += COLUMN_WIDTH) {
        char text[GG_NUMBER_SIZE];
        gg_screen_write(cursor->row, at, COLUMN_WIDTH, GG_STYLE_DIM, "%*s", COLUMN_WIDTH,
                        columns[k].heading);
        for (int i = 0; i < shown; i++)
            gg_screen_write(cursor->row + 1 + i, at, COLUMN_WIDTH, GG_STYLE_PLAIN, "%*s",
                            COLUMN_WIDTH,
                            format_rounded(gg_live_value(sorted[i], columns[k].metric), text));
    }
    cursor->row += 1 + shown;
    if (count > MAX_PROCESSES)
        gg_screen_write(cursor->row++, 10, cursor->width, GG_STYLE_DIM, "and %zu more",
                        count - MAX_PROCESSES);
    free(sorted);
}

static void draw_gpu(struct cursor *cursor, json_t *gpu)
{
    char detail[128];
    snprintf(detail, sizeof detail, "%s %s", gg_live_text(gpu, "id"), gg_live_text(gpu, "driver"));
    draw_title(cursor, gg_live_text(gpu, "name"), detail);
    const char *state = gg_live_text(gpu, "state");
    if (strcmp(state, "awake") != 0) {
        gg_screen_write(cursor->row++, 1, cursor->width, GG_STYLE_DIM, "%s",
                        strcmp(state, "asleep") == 0
                            ? "Asleep, and left so."
                            : "Idle, and left alone so that it can sleep.");
        return;
    }
    draw_metrics(cursor, gpu, gpu_graphs);
    draw_processes(cursor, json_object_get(gpu, "processes"));
    if (*gg_live_text(gpu, "caveat"))
        gg_screen_write(cursor->row++, 1, cursor->width, GG_STYLE_DIM, "%s",
                        gg_live_text(gpu, "caveat"));
}

static void draw_game(struct cursor *cursor, json_t *game)
{
    char detail[256];
    snprintf(detail, sizeof detail, "pid %lld %s %s%s", pid_of(game), gg_live_text(game, "api"),
             gg_live_text(game, "device"),
             json_is_true(json_object_get(game, "drawing")) ? "" : " (not drawing)");
    draw_title(cursor, gg_live_text(game, "program"), detail);
    draw_metrics(cursor, game, game_graphs);
}

void gg_view_draw(const struct gg_view *view)
{
    struct cursor cursor = {view, 1, gg_screen_begin()};
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    int at = gg_screen_write(0, 0, cursor.width, GG_STYLE_BOLD, "gpugauge top");
    gg_screen_write(0, at, cursor.width, GG_STYLE_DIM, "  q quits, arrows scroll");

    size_t index;
    json_t *owner, *gpus = json_object_get(view->snapshot, "gpus");
    json_array_foreach (json_object_get(view->snapshot, "games"), index, owner)
        draw_game(&cursor, owner);
    json_array_foreach (gpus, index, owner)
        draw_gpu(&cursor, owner);
    if (view->snapshot) {
        draw_title(&cursor, host,
                   json_array_size(gpus) ? "" : "no GPU found; `gpugauge probe` says more");
        draw_metrics(&cursor, json_object_get(view->snapshot, "host"), host_graphs);
    }
    gg_screen_show(cursor.row);
}

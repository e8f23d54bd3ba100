#include "monitor/panel/lines.h"

#include "common/base/macros.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* This many metrics or more that are missing for the same reason share one row. */
#define MIN_COLLAPSED_METRICS 3
#define DEFAULT_DECIMALS 3

static const char *const limit_labels[] = {
    [GG_LIMIT_UNKNOWN] = "",
    [GG_LIMIT_CPU] = "CPU-bound",
    [GG_LIMIT_GPU] = "GPU-bound",
    [GG_LIMIT_WAIT] = "Waiting",
};

static const struct {
    const char *metric;
    enum gg_panel_row row;
} built_in[] = {
    {"fps", GG_ROW_FPS},
    {"frame_ms", GG_ROW_TIMES},
    {"cpu_busy_ms", GG_ROW_TIMES},
    {"gpu_busy_ms", GG_ROW_TIMES},
    {"displayed_ms", GG_ROW_DISPLAY},
    {"display_latency_ms", GG_ROW_DISPLAY},
    {"abs_animation_error_ms", GG_ROW_DISPLAY},
    {"dropped_pct", GG_ROW_DISPLAY},
};

/* Fixed decimals for units in which further digits would only flicker. */
static const struct {
    const char *unit;
    const char *shown;
    int decimals;
} units[] = {
    {"%", "%", 0},     {"C", "\u00b0C", 0}, {"\u00b0C", "\u00b0C", 0},
    {"MHz", "MHz", 0}, {"MiB", "MiB", 0},   {"rpm", "rpm", 0},
    {"W", "W", 1},     {"ms", "ms", 2},
};

/* Low frame rates get decimals, so that they do not show as 0. */
static void format_fps(double fps, char text[GG_PANEL_NUMBER_SIZE])
{
    gg_panel_format_number(fps, fps < 0.995 ? 2 : fps < 9.95 ? 1 : 0, text);
}

static void set_text(char *field, size_t size, const char *text)
{
    if (text)
        memcpy(field, text, strnlen(text, size - 1));
}

static struct gg_panel_line *add_line(struct gg_panel_lines *lines, enum gg_panel_line_kind kind,
                                      const char *label, const char *text)
{
    struct gg_panel_line *line = &lines->items[lines->count++];
    memset(line, 0, sizeof(*line));
    line->kind = kind;
    set_text(line->label, sizeof(line->label), label);
    set_text(line->text, sizeof(line->text), text);
    return line;
}

const struct gpugauge_value *gg_content_find(const struct gg_panel_content *content,
                                             const char *name)
{
    for (size_t i = 0; i < content->metric_count; i++)
        if (strcmp(gpugauge_metric_name(content->metrics[i]), name) == 0)
            return &content->values[i];
    return NULL;
}

static void add_display_line(struct gg_panel_lines *lines, const struct gg_hud_stats *stats)
{
    struct gg_panel_line *line = add_line(lines, GG_PANEL_LINE_DISPLAY, NULL, NULL);
    gg_panel_format_number(stats->displayed_ms, 1, line->numbers[0]);
    gg_panel_format_number(stats->latency_ms, 1, line->numbers[1]);
    gg_panel_format_number(stats->error_ms, 1, line->numbers[2]);
    /* A rare drop gets decimals, so that it does not show as 0. */
    line->has_drops = stats->dropped_pct > 0;
    gg_panel_format_number(stats->dropped_pct, line->has_drops && stats->dropped_pct < 1 ? 2 : 0,
                           line->numbers[3]);
}

static void add_frame_lines(struct gg_panel_lines *lines, uint32_t rows,
                            const struct gg_panel_content *content,
                            const struct gg_hud_stats *stats)
{
    enum gg_limit limit = rows & GG_ROW_LIMIT ? stats->limit : GG_LIMIT_UNKNOWN;
    if (rows & (GG_ROW_FPS | GG_ROW_LOW | GG_ROW_LIMIT)) {
        struct gg_panel_line *line =
            add_line(lines, GG_PANEL_LINE_HEADLINE, NULL, limit_labels[limit]);
        line->limit = limit;
        if (rows & GG_ROW_FPS)
            format_fps(stats->fps, line->numbers[0]);
        if (rows & GG_ROW_LOW)
            format_fps(stats->low_fps, line->numbers[1]);
    }
    const struct gpugauge_value *held = content->held_gpu_busy;
    const bool is_held = held && held->status == GPUGAUGE_OK && !isnan(stats->frame_ms);
    const double gpu_ms = is_held ? held->number : stats->gpu_ms;
    if (rows & GG_ROW_TIMES) {
        struct gg_panel_line *line = add_line(lines, GG_PANEL_LINE_TIMES, NULL, NULL);
        gg_panel_format_number(stats->frame_ms, 2, line->numbers[0]);
        gg_panel_format_number(stats->cpu_ms, 2, line->numbers[1]);
        gg_panel_format_number(gpu_ms, 2, line->numbers[2]);
        line->method = is_held ? GPUGAUGE_HELD : GPUGAUGE_COUNTED;
    }
    if (rows & GG_ROW_GRAPH)
        add_line(lines, GG_PANEL_LINE_FRAME_GRAPH, NULL, NULL);
    if (rows & GG_ROW_DISPLAY)
        add_display_line(lines, stats);
    if (rows & GG_ROW_CPU_THREAD)
        add_line(lines, GG_PANEL_LINE_METRIC, "CPU thread",
                 *stats->cpu_thread ? stats->cpu_thread : GG_PANEL_NO_NUMBER)
            ->accent = GG_COLOR_CPU;
    if (rows & GG_ROW_FPS && stats->generation)
        add_line(lines, GG_PANEL_LINE_METRIC, "Frame generation", "on")->accent = GG_COLOR_NOTICE;
    if (rows & GG_ROW_TIMES && content->gpu_time_reason && isnan(gpu_ms))
        add_line(lines, GG_PANEL_LINE_MISSING, "GPU time", content->gpu_time_reason);
}

/* The metrics that get a row, as indexes into the content. */
struct metric_selection {
    size_t count;
    size_t left_out;
    size_t indexes[GG_PANEL_MAX_METRICS];
};

static void select_metric(struct metric_selection *selection,
                          const struct gg_panel_content *content,
                          const struct gpugauge_value *value)
{
    if (!value)
        return;
    size_t index = (size_t)(value - content->values);
    for (size_t i = 0; i < selection->count; i++)
        if (selection->indexes[i] == index)
            return;
    if (selection->count < GG_COUNT(selection->indexes))
        selection->indexes[selection->count++] = index;
    else
        selection->left_out++;
}

static bool is_built_in(const struct gpugauge_metric *metric, uint32_t rows)
{
    for (size_t i = 0; i < GG_COUNT(built_in); i++)
        if (rows & built_in[i].row && strcmp(gpugauge_metric_name(metric), built_in[i].metric) == 0)
            return true;
    return false;
}

static bool is_unsupported_optional(const struct gg_panel_content *content, size_t index)
{
    return content->values[index].status == GPUGAUGE_UNSUPPORTED && content->set &&
           gpugauge_set_has_optional(content->set, content->metrics[index]);
}

/* A metric that is missing only briefly keeps its row, so that the panel's height stays steady. */
static bool is_lasting_absence(uint16_t status)
{
    return status != GPUGAUGE_OK && status != GPUGAUGE_NOT_SAMPLED && status != GPUGAUGE_GAP &&
           status != GPUGAUGE_UNDEFINED;
}

static void add_value(struct gg_panel_lines *lines, const struct gpugauge_metric *metric,
                      const struct gpugauge_value *value)
{
    struct gg_panel_line *line =
        add_line(lines, GG_PANEL_LINE_METRIC, gpugauge_metric_label(metric), NULL);
    line->method = value->method;
    if (gpugauge_metric_has_words(metric)) {
        char words[GG_TEXT_SIZE];
        set_text(line->text, sizeof(line->text),
                 gpugauge_metric_format(metric, value->number, words, sizeof(words)));
        line->accent = value->number != 0 ? GG_COLOR_NOTICE : GG_COLOR_TEXT;
        return;
    }
    const char *unit = gpugauge_metric_unit(metric);
    if (strcmp(unit, "%") == 0) {
        line->has_bar = true;
        line->percent = (uint32_t)lround(fmin(fmax(value->number, 0), 100));
        line->accent = strstr(gpugauge_metric_name(metric), "cpu") ? GG_COLOR_CPU : GG_COLOR_GPU;
    }
    /* A whole number without a unit is a count, and gets no decimals. */
    int decimals = !*unit && value->number == floor(value->number) ? 0 : DEFAULT_DECIMALS;
    for (size_t i = 0; i < GG_COUNT(units); i++)
        if (strcmp(unit, units[i].unit) == 0) {
            unit = units[i].shown;
            decimals = units[i].decimals;
            break;
        }
    set_text(line->unit, sizeof(line->unit), unit);
    gg_panel_format_number(value->number, decimals, line->numbers[0]);
}

static void add_metric(struct gg_panel_lines *lines, const struct gg_panel_style *style,
                       const struct gg_panel_content *content, size_t index)
{
    const struct gpugauge_metric *metric = content->metrics[index];
    const struct gpugauge_value *value = &content->values[index];
    if (value->status == GPUGAUGE_OK)
        add_value(lines, metric, value);
    else
        add_line(lines, GG_PANEL_LINE_MISSING, gpugauge_metric_label(metric),
                 gpugauge_status_summary(value->status));
    for (uint32_t i = 0; i < style->graph_count && !is_lasting_absence(value->status); i++)
        if (gg_content_find(content, style->graphs[i]) == value) {
            add_line(lines, GG_PANEL_LINE_METRIC_GRAPH, NULL, NULL)->graph = i;
            break;
        }
}

/* How many of the first `count` selected metrics have this status. */
static size_t count_status(const struct metric_selection *selection, size_t count,
                           const struct gg_panel_content *content, uint16_t status)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += content->values[selection->indexes[i]].status == status;
    return found;
}

/* Says why there are no display times, but only to a user who asked for some. */
static void add_display_reason(struct gg_panel_lines *lines, const struct gg_panel_style *style,
                               const struct gg_panel_content *content,
                               const struct metric_selection *selection)
{
    if (!content->display_reason)
        return;
    bool is_wanted = style->rows_chosen && style->rows & GG_ROW_DISPLAY;
    for (size_t i = 0; i < selection->count; i++) {
        const struct gpugauge_value *value = &content->values[selection->indexes[i]];
        is_wanted |= value->reason && strcmp(value->reason, content->display_reason) == 0;
    }
    if (is_wanted)
        snprintf(add_line(lines, GG_PANEL_LINE_REASON, NULL, NULL)->text, GG_TEXT_SIZE,
                 "Display: %s", content->display_reason);
}

/* `rows` are the built-in rows that are shown. */
static void add_metric_lines(struct gg_panel_lines *lines, const struct gg_panel_style *style,
                             uint32_t rows, const struct gg_panel_content *content)
{
    struct metric_selection selection = {0};
    for (size_t i = 0; style->all_metrics && i < content->metric_count; i++)
        if (!is_built_in(content->metrics[i], rows) && !is_unsupported_optional(content, i))
            select_metric(&selection, content, &content->values[i]);
    for (size_t i = 0; !style->all_metrics && i < style->metric_count; i++)
        select_metric(&selection, content, gg_content_find(content, style->metrics[i]));
    for (size_t i = 0; i < style->graph_count; i++)
        select_metric(&selection, content, gg_content_find(content, style->graphs[i]));

    /* Metrics that can be measured come first, and then the missing ones. */
    for (size_t i = 0; i < selection.count; i++)
        if (!is_lasting_absence(content->values[selection.indexes[i]].status))
            add_metric(lines, style, content, selection.indexes[i]);
    for (size_t i = 0; i < selection.count; i++) {
        uint16_t status = content->values[selection.indexes[i]].status;
        if (!is_lasting_absence(status))
            continue;
        size_t same_status_count = count_status(&selection, selection.count, content, status);
        if (same_status_count >= MIN_COLLAPSED_METRICS &&
            count_status(&selection, i, content, status) > 0)
            continue;
        add_metric(lines, style, content, selection.indexes[i]);
        struct gg_panel_line *line = &lines->items[lines->count - 1];
        line->others =
            same_status_count >= MIN_COLLAPSED_METRICS ? (uint32_t)same_status_count - 1 : 0;
    }
    if (selection.left_out)
        add_line(lines, GG_PANEL_LINE_LEFT_OUT, NULL, NULL)->others = (uint32_t)selection.left_out;
    add_display_reason(lines, style, content, &selection);
}

static void add_device_line(struct gg_panel_lines *lines, const struct gg_panel_content *content,
                            bool named)
{
    struct gg_panel_line *line =
        add_line(lines, GG_PANEL_LINE_DEVICE, named ? content->gpu_name : NULL,
                 named ? content->api_name : NULL);
    line->logging = content->logging;
    /* Strip the driver's details from a name such as "AMD Radeon RX 6800 XT (RADV NAVI21)". */
    char *details = strstr(line->label, " (");
    if (details)
        memset(details, 0, strlen(details));
}

void gg_panel_lines_compose(struct gg_panel_lines *lines, const struct gg_panel_style *style,
                            const struct gg_panel_content *content,
                            const struct gg_hud_stats *stats)
{
    lines->count = 0;
    const struct gg_banner *banner = content->banner;
    if (banner && *banner->title) {
        add_line(lines, GG_PANEL_LINE_BANNER, banner->title, banner->text);
        if (*banner->note)
            add_line(lines, GG_PANEL_LINE_NOTICE, NULL, banner->note);
    }
    if (!style->visible)
        return;
    const uint32_t rows = style->rows & ~(content->display_reason ? (uint32_t)GG_ROW_DISPLAY : 0);
    add_frame_lines(lines, rows, content, stats);
    add_metric_lines(lines, style, rows, content);
    bool device = style->rows & GG_ROW_DEVICE;
    if (device || content->logging)
        add_device_line(lines, content, device);
    if (content->notice && *content->notice)
        add_line(lines, GG_PANEL_LINE_NOTICE, NULL, content->notice);
}

static void remove_line(struct gg_panel_lines *lines, struct gg_panel_line *line)
{
    lines->count--;
    memmove(line, line + 1, (size_t)(lines->items + lines->count - line) * sizeof(*line));
}

void gg_panel_lines_shorten(struct gg_panel_lines *lines)
{
    static const int importance[] = {
        [GG_PANEL_LINE_METRIC_GRAPH] = 0, [GG_PANEL_LINE_REASON] = 0,
        [GG_PANEL_LINE_MISSING] = 1,      [GG_PANEL_LINE_METRIC] = 1,
        [GG_PANEL_LINE_LEFT_OUT] = 2,     [GG_PANEL_LINE_DISPLAY] = 3,
        [GG_PANEL_LINE_DEVICE] = 4,       [GG_PANEL_LINE_FRAME_GRAPH] = 5,
        [GG_PANEL_LINE_TIMES] = 6,        [GG_PANEL_LINE_NOTICE] = 7,
        [GG_PANEL_LINE_HEADLINE] = 8,     [GG_PANEL_LINE_BANNER] = 9,
    };
    struct gg_panel_line *least_important = lines->items, *end = lines->items + lines->count;
    for (struct gg_panel_line *line = lines->items; line < end; line++)
        if (importance[line->kind] <= importance[least_important->kind])
            least_important = line;
    if (least_important->kind != GG_PANEL_LINE_METRIC &&
        least_important->kind != GG_PANEL_LINE_MISSING) {
        remove_line(lines, least_important);
        return;
    }
    /* Count the removed metrics in a "+N more" line after the remaining ones. */
    uint32_t removed = 1 + least_important->others;
    if (least_important + 1 < end && least_important[1].kind == GG_PANEL_LINE_LEFT_OUT) {
        least_important[1].others += removed;
        remove_line(lines, least_important);
    } else {
        *least_important =
            (struct gg_panel_line){.kind = GG_PANEL_LINE_LEFT_OUT, .others = removed};
    }
}

#include "common/base/error.h"
#include "monitor/panel/panel.h"
#include "monitor/panel/publisher.h"
#include "monitor/panel/theme.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Numbers that change more often than this cannot be read. */
#define STATS_PERIOD_NS (500 * GG_MILLISECOND)
/* The statistics are stale after this long without a frame, plus twice the last frame time. */
#define STALE_TIMEOUT_NS GG_SECOND
#define MAX_EXPECTED_FRAME_MS 2000.0
#define FRAME_GRAPH_SPAN_NS (6 * GG_SECOND)
#define METRIC_GRAPH_SPAN_NS (30 * GG_SECOND)
#define MIN_SCALE 0.25
#define MAX_SCALE 8.0
#define MIN_NITS 10u
#define MAX_NITS 10000u

const struct gg_panel_style gg_panel_default_style = {
    .visible = true,
    .anchor = GG_ANCHOR_TOP_LEFT,
    .margin = 16,
    .scale = 1,
    .colors =
        {
            [GG_COLOR_BACKGROUND] = 0x0d1117,
            [GG_COLOR_TEXT] = 0xf5f7fa,
            [GG_COLOR_LABEL] = 0xb4bfcf,
            [GG_COLOR_FRAME] = 0xdfe6f0,
            [GG_COLOR_CPU] = 0x66b8ff,
            [GG_COLOR_GPU] = 0x4fe0a0,
            [GG_COLOR_NOTICE] = 0xffcf66,
            [GG_COLOR_ALERT] = 0xff7a7a,
        },
    .opacity = 0.84,
    .white_nits = 203, /* the graphics white of ITU-R BT.2408 */
    .rows = GG_ROW_ALL,
    .all_metrics = true,
};

/* Large, but calloc() commits only the pages that are used. */
struct gg_painter {
    struct gg_font *font;
    struct gg_panel_style style;

    struct gg_frame_history history;
    struct gg_graphs graphs;
    struct gg_hud_stats stats;
    uint64_t stats_ns;
    uint64_t frames_seen;    /* history.count at the last paint */
    uint64_t fresh_until_ns; /* when the statistics go stale, unless a frame arrives */
    uint64_t last_end_ns;
    double last_frame_ms;

    struct gg_panel_lines lines;
    struct gg_panel_line drawn[GG_MAX_LINES];
    struct gg_arrangement arrangement; /* as last drawn; zero it to force a full redraw */
    struct gg_publisher publisher;
    uint8_t pixels[GG_PANEL_MAX_WIDTH * GG_PANEL_MAX_HEIGHT * 4];
};

struct gg_painter *gg_painter_create(void)
{
    struct gg_painter *painter = calloc(1, sizeof(*painter));
    if (!painter) {
        gg_fail_memory();
        return NULL;
    }
    painter->font = gg_font_create();
    if (!painter->font) {
        free(painter);
        return NULL;
    }
    painter->style = gg_panel_default_style;
    gg_painter_reset_statistics(painter);
    return painter;
}

void gg_painter_destroy(struct gg_painter *painter)
{
    if (!painter)
        return;
    gg_font_destroy(painter->font);
    free(painter);
}

static void reset_graph(struct gg_graph *graph, uint64_t span_ns)
{
    gg_series_init(&graph->series, span_ns);
    graph->y_max = (struct gg_axis_max){0};
}

void gg_painter_reset_statistics(struct gg_painter *painter)
{
    painter->history.count = painter->frames_seen = painter->fresh_until_ns = 0;
    painter->stats = gg_unknown_hud_stats;
    reset_graph(&painter->graphs.frame, FRAME_GRAPH_SPAN_NS);
    gg_series_init(&painter->graphs.gpu, FRAME_GRAPH_SPAN_NS);
    painter->graphs.spikes = (struct gg_spikes){.span_ns = FRAME_GRAPH_SPAN_NS};
    for (size_t i = 0; i < GG_PANEL_MAX_GRAPHS; i++)
        reset_graph(&painter->graphs.metrics[i], METRIC_GRAPH_SPAN_NS);
}

void gg_painter_set_style(struct gg_painter *painter, const struct gg_panel_style *style)
{
    struct gg_panel_style *kept = &painter->style;
    for (size_t i = 0; i < GG_PANEL_MAX_GRAPHS; i++)
        if (i >= style->graph_count ||
            strncmp(kept->graphs[i], style->graphs[i], GG_PANEL_NAME_SIZE) != 0)
            reset_graph(&painter->graphs.metrics[i], METRIC_GRAPH_SPAN_NS);
    *kept = *style;
    if (kept->anchor > GG_ANCHOR_BOTTOM_RIGHT)
        kept->anchor = gg_panel_default_style.anchor;
    kept->scale = fmin(fmax(kept->scale, MIN_SCALE), MAX_SCALE);
    kept->opacity = fmin(fmax(kept->opacity, 0), 1);
    kept->white_nits = GG_MIN(GG_MAX(kept->white_nits, MIN_NITS), MAX_NITS);
    kept->metric_count = GG_MIN(kept->metric_count, GG_PANEL_MAX_METRICS);
    kept->graph_count = GG_MIN(kept->graph_count, GG_PANEL_MAX_GRAPHS);
    for (size_t i = 0; i < kept->metric_count; i++)
        kept->metrics[i][GG_PANEL_NAME_SIZE - 1] = '\0';
    for (size_t i = 0; i < kept->graph_count; i++)
        kept->graphs[i][GG_PANEL_NAME_SIZE - 1] = '\0';
    memset(&painter->arrangement, 0, sizeof(painter->arrangement));
}

void gg_painter_add_frame(struct gg_painter *painter, const struct gg_frame *frame)
{
    if (!(frame->frame_ms > 0) || !isfinite(frame->frame_ms) || frame->flags & GG_FRAME_OVERHEAD)
        return;
    gg_frame_history_add(&painter->history, frame);
    gg_series_add(&painter->graphs.frame.series, frame->begin_ns, frame->end_ns, frame->frame_ms);
    gg_series_add(&painter->graphs.gpu, frame->begin_ns, frame->end_ns, frame->gpu_busy_ms);
    painter->last_end_ns = frame->end_ns;
    painter->last_frame_ms = frame->frame_ms;
}

void gg_painter_add_cause(struct gg_painter *painter, const struct gg_frame *frame)
{
    if (!(frame->flags & GG_FRAME_SLOWED))
        gg_spikes_add(&painter->graphs.spikes, frame);
}

/* Staleness is measured from a frame's arrival and not from its end, because a frame arrives only
 * once its GPU times are known. */
static void update_frame_stats(struct gg_painter *painter, bool frame_overdue, uint64_t now_ns)
{
    if (painter->frames_seen != painter->history.count) {
        painter->frames_seen = painter->history.count;
        double expected_ms = fmin(painter->last_frame_ms, MAX_EXPECTED_FRAME_MS);
        painter->fresh_until_ns =
            now_ns + STALE_TIMEOUT_NS + 2 * (uint64_t)expected_ms * GG_MILLISECOND;
    }
    painter->graphs.frames_end_ns = painter->last_end_ns;
    if (now_ns >= painter->fresh_until_ns || frame_overdue) {
        painter->stats = gg_unknown_hud_stats;
        painter->graphs.frames_end_ns = now_ns;
    } else if (isnan(painter->stats.fps) || now_ns - painter->stats_ns >= STATS_PERIOD_NS) {
        painter->stats = gg_frame_history_stats(&painter->history);
        painter->stats_ns = now_ns;
    }
}

static void update_metric_graphs(struct gg_painter *painter, const struct gg_panel_content *content,
                                 uint64_t now_ns)
{
    /* After a pause in painting, leave a gap instead of stretching the value over the pause. */
    uint64_t begin_ns = painter->graphs.now_ns;
    if (now_ns - begin_ns > STALE_TIMEOUT_NS)
        begin_ns = now_ns;
    for (size_t i = 0; i < painter->style.graph_count; i++) {
        const struct gpugauge_value *value = gg_content_find(content, painter->style.graphs[i]);
        gg_series_add(&painter->graphs.metrics[i].series, begin_ns, now_ns,
                      value && value->status == GPUGAUGE_OK ? value->number : NAN);
    }
    painter->graphs.now_ns = now_ns;
}

static bool is_graph(const struct gg_panel_line *line)
{
    return line->kind == GG_PANEL_LINE_FRAME_GRAPH || line->kind == GG_PANEL_LINE_METRIC_GRAPH;
}

static void draw_line(struct gg_painter *painter, size_t i, bool is_update)
{
    const struct gg_arrangement *arrangement = &painter->arrangement;
    const struct gg_theme theme = {painter->font, &painter->style, arrangement->em};
    int width = (int)arrangement->layout.width, height = (int)arrangement->layout.height;
    /* The first and the last line also repaint the padding above and below. */
    const struct gg_canvas rows = {
        .pixels = painter->pixels,
        .width = width,
        .height = height,
        .top = i == 0 ? 0 : arrangement->edges[i],
        .bottom = i + 1 == painter->lines.count ? height : arrangement->edges[i + 1],
        .right = width,
    };
    gg_theme_draw(&theme, &painter->lines.items[i], &painter->graphs, &rows, arrangement->edges[i],
                  is_update);
    gg_publisher_mark_dirty(&painter->publisher, rows.top, rows.bottom);
}

static void draw_changes(struct gg_painter *painter, const struct gg_panel_content *content)
{
    gg_panel_lines_compose(&painter->lines, &painter->style, content, &painter->stats);
    struct gg_theme theme = {.font = painter->font, .style = &painter->style};
    struct gg_arrangement arrangement;
    gg_theme_arrange(&theme, &painter->lines, content->surface_width, content->surface_height,
                     &arrangement);
    bool moved = memcmp(&arrangement, &painter->arrangement, sizeof(arrangement)) != 0;
    painter->arrangement = arrangement;
    for (size_t i = 0; i < painter->lines.count; i++) {
        const struct gg_panel_line *line = &painter->lines.items[i];
        bool is_drawn = !moved && memcmp(line, &painter->drawn[i], sizeof(*line)) == 0;
        if (!is_drawn || is_graph(line))
            draw_line(painter, i, is_drawn);
        painter->drawn[i] = *line;
    }
}

void gg_painter_paint(struct gg_painter *painter, const struct gg_panel_content *content,
                      uint64_t now_ns, struct gg_panel *panel)
{
    update_frame_stats(painter, content->frame_overdue, now_ns);
    update_metric_graphs(painter, content, now_ns);
    if (content->graphs_only && painter->arrangement.em && painter->stats_ns != now_ns) {
        for (size_t i = 0; i < painter->lines.count; i++)
            if (is_graph(&painter->lines.items[i]))
                draw_line(painter, i, true);
    } else {
        draw_changes(painter, content);
    }
    gg_publisher_publish(&painter->publisher, &painter->arrangement.layout, painter->pixels, panel);
}

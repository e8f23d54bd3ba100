/* The HUD's content as lines of text, from top to bottom, before layout and drawing. */
#pragma once

#include "monitor/panel/font.h"
#include "monitor/panel/history.h"
#include "monitor/panel/number.h"
#include "monitor/panel/panel.h"

#define GG_MAX_LINES (GG_PANEL_MAX_METRICS + GG_PANEL_MAX_GRAPHS + 14)

/* Each kind's comment lists the members of struct gg_panel_line that it uses. */
enum gg_panel_line_kind {
    GG_PANEL_LINE_HEADLINE, /* numbers: FPS, 1% low; text: the limit; each empty if hidden */
    GG_PANEL_LINE_TIMES,    /* numbers: frame, CPU and GPU ms */
    GG_PANEL_LINE_FRAME_GRAPH,
    GG_PANEL_LINE_DISPLAY,      /* numbers: displayed, latency and error ms, dropped %; has_drops */
    GG_PANEL_LINE_METRIC,       /* label; numbers[0] and unit, or words in `text` */
    GG_PANEL_LINE_MISSING,      /* label; others; text: the reason */
    GG_PANEL_LINE_LEFT_OUT,     /* others */
    GG_PANEL_LINE_REASON,       /* text: a reason that is too long for a metric's row */
    GG_PANEL_LINE_METRIC_GRAPH, /* graph */
    GG_PANEL_LINE_DEVICE,       /* label: the GPU; text: the API; logging */
    GG_PANEL_LINE_NOTICE,       /* text */
    GG_PANEL_LINE_BANNER,       /* label; text */
};

/* Unused bytes are zero, so that lines compare with memcmp. */
struct gg_panel_line {
    enum gg_panel_line_kind kind;
    enum gg_limit limit;
    enum gpugauge_method method;
    enum gg_panel_color accent; /* the colour of a metric's bar or words */
    uint32_t has_bar;           /* the metric is a percentage */
    uint32_t percent;
    uint32_t graph;  /* an index into the style's graphs */
    uint32_t others; /* how many further metrics the line stands for */
    uint32_t logging;
    uint32_t has_drops;
    char numbers[4][GG_PANEL_NUMBER_SIZE];
    char unit[GG_PANEL_NUMBER_SIZE];
    char label[GG_TEXT_SIZE];
    char text[GG_TEXT_SIZE];
};

struct gg_panel_lines {
    size_t count;
    struct gg_panel_line items[GG_MAX_LINES];
};

void gg_panel_lines_compose(struct gg_panel_lines *lines, const struct gg_panel_style *style,
                            const struct gg_panel_content *content,
                            const struct gg_hud_stats *stats);
/* Drops the least important line. `lines` must not be empty. */
void gg_panel_lines_shorten(struct gg_panel_lines *lines);
/* The value of the named metric, or NULL if the content has no such metric. */
const struct gpugauge_value *gg_content_find(const struct gg_panel_content *content,
                                             const char *name);

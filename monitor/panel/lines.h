/* What the HUD says: its lines from top to bottom, as text. */
#pragma once

#include "monitor/panel/font.h"
#include "monitor/panel/history.h"
#include "monitor/panel/number.h"
#include "monitor/panel/panel.h"

#define GG_MAX_LINES (GG_PANEL_MAX_METRICS + GG_PANEL_MAX_GRAPHS + 10)

enum gg_panel_line_kind {
    GG_PANEL_LINE_HEADLINE, /* figures: FPS and the low; text: the limit. Each is empty if left out
                             */
    GG_PANEL_LINE_TIMES,    /* figures: frame, CPU and GPU ms */
    GG_PANEL_LINE_FRAME_GRAPH,
    GG_PANEL_LINE_METRIC,       /* label; figure and unit, or words in `text` */
    GG_PANEL_LINE_MISSING,      /* label; others; text: the reason */
    GG_PANEL_LINE_LEFT_OUT,     /* others */
    GG_PANEL_LINE_METRIC_GRAPH, /* graph */
    GG_PANEL_LINE_DEVICE,       /* label: the GPU; text: the API; logging */
    GG_PANEL_LINE_NOTICE,       /* text */
};

/* Unused bytes are zero, so that lines compare with memcmp. */
struct gg_panel_line {
    enum gg_panel_line_kind kind;
    enum gg_limit limit;
    enum gpugauge_method method;
    enum gg_panel_color accent; /* of a metric's meter or words */
    uint32_t has_bar;           /* the metric is a percentage */
    uint32_t percent;
    uint32_t graph;  /* among the style's */
    uint32_t others; /* how many metrics it stands for without naming them */
    uint32_t logging;
    char numbers[3][GG_PANEL_NUMBER_SIZE];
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
/* Gives up the line that matters least. There is at least one. */
void gg_panel_lines_shorten(struct gg_panel_lines *lines);
/* The value of the metric of that name, or NULL. */
const struct gpugauge_value *gg_content_find(const struct gg_panel_content *content,
                                             const char *name);

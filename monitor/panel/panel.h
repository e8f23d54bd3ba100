/* Paints a game's HUD into the shared panel. One thread uses a painter at a time. */
#pragma once

#include "common/frame/frame.h"
#include "common/protocol/protocol.h"

#include <gpugauge.h>

struct gg_painter;

/* Says that the picture is not the game's own. It tops the HUD, and shows even if that is hidden.
 */
struct gg_banner {
    char title[16]; /* empty for no banner */
    char text[GG_OVERRIDES_TEXT_SIZE];
    char note[80]; /* a line below, or empty */
};

/* What the HUD shows besides the frames. */
struct gg_panel_content {
    uint32_t surface_width;
    uint32_t surface_height;
    const char *gpu_name;
    const char *api_name;
    const char *gpu_time_reason; /* a short reason why frames have no GPU time, or NULL */
    const char *display_reason;  /* why frames have no display times, or NULL */
    const struct gpugauge_value *held_gpu_busy; /* replaces the frames' GPU time; or NULL */
    const struct gpugauge_metric *const *metrics;
    const struct gpugauge_value *values; /* the caller updates these a few times a second */
    size_t metric_count;
    const struct gpugauge_set *set; /* tells which metrics are optional; or NULL */
    const char *notice;             /* a line at the bottom, or NULL */
    const struct gg_banner *banner; /* or NULL */
    bool logging;
    bool frame_overdue; /* the frames so far do not tell the current rate */
    bool graphs_only;   /* the text may stay as the last paint left it, which is much cheaper */
};

/* NULL on failure, with gpugauge_last_error() set. */
struct gg_painter *gg_painter_create(void);
void gg_painter_destroy(struct gg_painter *painter);
/* Call it for each frame in order, once the frame's GPU times are known or have timed out. */
void gg_painter_add_frame(struct gg_painter *painter, const struct gg_frame *frame);
/* Call it for the same frames later, once their `stutter` is final. */
void gg_painter_add_cause(struct gg_painter *painter, const struct gg_frame *frame);
/* Call it about 15 times a second. Publishes only the pixels that changed. */
void gg_painter_paint(struct gg_painter *painter, const struct gg_panel_content *content,
                      uint64_t now_ns, struct gg_panel *panel);

/* The HUD's style */

/* In reading order, so anchor % 3 is the column and anchor / 3 the row. */
enum gg_anchor {
    GG_ANCHOR_TOP_LEFT,
    GG_ANCHOR_TOP,
    GG_ANCHOR_TOP_RIGHT,
    GG_ANCHOR_LEFT,
    GG_ANCHOR_CENTER,
    GG_ANCHOR_RIGHT,
    GG_ANCHOR_BOTTOM_LEFT,
    GG_ANCHOR_BOTTOM,
    GG_ANCHOR_BOTTOM_RIGHT,
};

/* The built-in rows. */
enum gg_panel_row {
    GG_ROW_FPS = 1u << 0,
    GG_ROW_LOW = 1u << 1,
    GG_ROW_LIMIT = 1u << 2,
    GG_ROW_TIMES = 1u << 3, /* frame, CPU and GPU ms */
    GG_ROW_GRAPH = 1u << 4,
    GG_ROW_DEVICE = 1u << 5, /* the GPU's name and the API */
    GG_ROW_CPU_THREAD = 1u << 6,
    GG_ROW_DISPLAY = 1u << 7, /* what reached the screen, if the game has display times */
    GG_ROW_ALL = (1u << 8) - 1,
};

enum gg_panel_color {
    GG_COLOR_BACKGROUND,
    GG_COLOR_TEXT,
    GG_COLOR_LABEL,
    GG_COLOR_FRAME,
    GG_COLOR_CPU,
    GG_COLOR_GPU,
    GG_COLOR_NOTICE,
    GG_COLOR_ALERT, /* spikes and the logging mark */
    GG_COLOR_COUNT,
};

#define GG_PANEL_MAX_METRICS 64
#define GG_PANEL_MAX_GRAPHS 8
#define GG_PANEL_NAME_SIZE 64

/* Holds no pointers, so it can be copied. Names of metrics that the content lacks are ignored. */
struct gg_panel_style {
    bool visible;
    enum gg_anchor anchor;
    uint32_t margin;                 /* pixels in a 1080-line window; it scales with the window */
    double scale;                    /* multiplies the default size for the window */
    uint32_t colors[GG_COLOR_COUNT]; /* 0xRRGGBB */
    double opacity;                  /* of the background, 0 to 1 */
    uint32_t white_nits;
    uint32_t rows;    /* enum gg_panel_row */
    bool rows_chosen; /* by the user, who is then told why one is missing */
    bool all_metrics; /* ignore `metrics`, and show every metric that no built-in row shows */
    size_t metric_count;
    char metrics[GG_PANEL_MAX_METRICS][GG_PANEL_NAME_SIZE];
    size_t graph_count; /* each of these metrics gets a row with a graph under it */
    char graphs[GG_PANEL_MAX_GRAPHS][GG_PANEL_NAME_SIZE];
};

extern const struct gg_panel_style gg_panel_default_style;

/* Copies the style and clamps its values. Takes effect at the next paint. */
void gg_painter_set_style(struct gg_painter *painter, const struct gg_panel_style *style);
/* Forgets the frames so far: the 1% low and the graphs start again. */
void gg_painter_reset_statistics(struct gg_painter *painter);

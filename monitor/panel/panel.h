/* Paints a game's HUD into the shared panel. One thread uses a painter at a time. */
#pragma once

#include "hud/protocol.h"
#include "monitor/frame.h"

#include <gpugauge.h>

struct gg_painter;

/* What the HUD shows besides the frames. */
struct gg_panel_content {
    uint32_t surface_width;
    uint32_t surface_height;
    const char *gpu_name;
    const char *api_name;
    const char *gpu_time_reason; /* in short, why frames have no GPU time; or NULL */
    const struct gpugauge_metric *const *metrics;
    const struct gpugauge_value *values; /* the caller renews them a few times a second */
    size_t metric_count;
    const char *notice; /* a line at the foot, or NULL */
    bool logging;
};

/* NULL on failure, with gpugauge_last_error() set. */
struct gg_painter *gg_painter_create(void);
void gg_painter_destroy(struct gg_painter *painter);
/* Frames come in order, once their GPU times are known or given up. */
void gg_painter_add_frame(struct gg_painter *painter, const struct gg_frame *frame);
/* Call it about 30 times a second. It publishes what changed. */
void gg_painter_paint(struct gg_painter *painter, const struct gg_panel_content *content,
                      uint64_t now_ns, struct gg_panel *panel);

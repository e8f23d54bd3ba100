/* The lines of the HUD that hold a graph. */
#pragma once

#include "monitor/panel/line-context.h"

void gg_draw_frame_graph(struct gg_line_context *context);
void gg_draw_metric_graph(struct gg_line_context *context);

/* The lines of the HUD that hold a graph. */
#pragma once

#include "monitor/panel/stage.h"

void gg_draw_frame_graph(struct stage *stage);
void gg_draw_metric_graph(struct stage *stage);

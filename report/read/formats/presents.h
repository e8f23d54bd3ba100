/* What PresentMon's measurements mean, in whichever program's file they come. */
#pragma once

#include "report/read/layout.h"

/* A swapchain's first present has no time of its own: takes it from the clock. */
void gg_time_swapchain_changes(struct gg_log *log);
/* Chooses between present and displayed times, and derives each frame's limit and display columns.
 * False if memory ran out. */
bool gg_finish_presents(struct gg_log *log);

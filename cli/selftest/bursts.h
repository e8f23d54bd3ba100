/* Checks the two things about CUPTI that NVIDIA does not document: that it sees another process
 * draw, and that its samples land at the right time. A child process draws in short bursts. */
#pragma once

#include "cli/selftest/selftest.h"

#define GG_DRAW_BURSTS_FLAG "draw-bursts"

/* The child's part: draws, and prints the begin and end of each burst. Failure sets the last
 * error. */
bool gg_draw_bursts(const struct gpugauge_gpu *gpu);
/* Runs the child after the idle phase, and fills in the trial's findings about CUPTI. */
void gg_check_bursts(struct gg_trial *trial, const struct gpugauge_gpu *gpu);

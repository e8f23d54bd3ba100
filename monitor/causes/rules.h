/* Names a stutter's cause. docs/user/stutter.md explains the rules to users. */
#pragma once

#include "common/frame/frame.h"
#include "monitor/causes/facts.h"

struct gg_stutter gg_explain_stutter(const struct gg_stutter_facts *facts);
/* Makes the cause unknown if it has a rival and this neighbour was slow too. Call it for the frame
 * before, and for each that begins before `sampled_until_ns`. */
void gg_consider_neighbour(struct gg_frame *frame, double neighbour_ms);

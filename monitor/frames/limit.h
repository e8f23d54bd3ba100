/* Decides whether the GPU, the CPU or neither limited a frame. docs/user/limit.md explains the rule
 * to users. */
#pragma once

#include "common/frame/frame.h"

/* Each is a share of the frame's time, or NaN if unknown. */
struct gg_frame_shares {
    double gpu;              /* the GPU ran the game's work, of this frame or earlier ones */
    bool gpu_is_lower_bound; /* some GPU work was not timed */
    double cpu;              /* the busiest thread was running, or ready to run */
    double ratio_to_recent;  /* not a share: the frame's time divided by that of recent frames */
};

enum gg_limit gg_limit_of(struct gg_frame_shares shares, enum gg_limit previous);

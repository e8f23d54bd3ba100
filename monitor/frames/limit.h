/* The verdict on what held a frame back. docs/log-format.md explains the rule to users. */
#pragma once

#include "common/frame/frame.h"

/* Each is a share of the frame's time, or NaN if unknown. */
struct gg_frame_shares {
    double gpu;              /* the GPU had work of the game's, from this frame or earlier ones */
    bool gpu_is_lower_bound; /* some of its work went untimed */
    double cpu;              /* the busiest thread was running, or ready to run */
    double ratio_to_recent;  /* not a share: the frame's time over that of the recent frames */
};

enum gg_limit gg_limit_of(struct gg_frame_shares shares, enum gg_limit previous);

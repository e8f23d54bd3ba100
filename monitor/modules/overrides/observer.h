/* Follows what a game's frames really had, which may lag or differ from what was asked for. */
#pragma once

#include "monitor/modules/overrides/draws.h"
#include "monitor/panel/panel.h"

/* Initialise with zeros. */
struct gg_override_observer {
    uint32_t overrides;     /* of the latest frames, as in gg_frame */
    uint32_t steady_frames; /* since `overrides` changed */
    struct gg_draw_counters counters;
    uint64_t counted_ns;
    struct gg_draw_counts draws; /* of the last half second; zero soon after a switch */
};

void gg_override_observe(struct gg_override_observer *observer, const struct gg_frame *frame,
                         const struct gg_draw_counters *counters);
struct gg_banner gg_override_banner(const struct gg_override_observer *observer,
                                    enum gg_override asked);

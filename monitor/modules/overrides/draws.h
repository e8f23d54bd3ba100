/* Counts of a game's draws, from gg_status.override_draws. */
#pragma once

#include "common/protocol/protocol.h"

/* The running counts at one time. They wrap. */
struct gg_draw_counters {
    uint32_t presents;
    uint32_t draws[GG_OVERRIDES][GG_DRAW_OUTCOMES];
};

/* The draws of a span of time in which one override was asked for. */
struct gg_draw_counts {
    double presents;
    double all;
    double spared;
    double missed; /* including those that were made under another override, or none */
};

struct gg_draw_counters gg_draw_counters_read(const struct gg_status *status);
struct gg_draw_counts gg_draws_between(const struct gg_draw_counters *before,
                                       const struct gg_draw_counters *after,
                                       enum gg_override override);

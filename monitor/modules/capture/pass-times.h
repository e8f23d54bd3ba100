/* A timestamp after each draw slows a pass, and a preview changes the state of caches and images
 * for the next one. So each captured pass and dispatch gets the time that it had in a nearby frame,
 * which was timed by pass alone. */
#pragma once

#include "monitor/modules/capture/history.h"

/* How many frames before and after the captured one may give their times. */
#define GG_PASS_TIMES_REACH 8

struct gg_pass_times {
    size_t wanted;   /* passes and dispatches */
    size_t found;    /* those that the other frame has too */
    size_t replaced; /* those found whose time is now the other frame's */
    size_t outgrown; /* those of them whose slow draws alone took far longer than that time */
    size_t inflated; /* those not replaced, if they have several timed draws */
    uint32_t frame;  /* the other frame */
};

/* Finds the nearby frame that is most like this one, and sets `nodes->undisturbed` from it. */
struct gg_pass_times gg_pass_times_apply(struct gg_nodes *nodes, uint32_t frame,
                                         const struct gg_pass_history *history);

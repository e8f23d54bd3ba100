/* The game's markers, decoded. A module that is listed after the markers module receives them
 * through its `marker` hook (monitor/game/module.h), before its `tick` and `detach` hooks.
 *
 * A task is delivered once, when it ends, so inner tasks come before outer ones. There is no order
 * between threads. Tasks and spans that are open when the game ends are delivered as unfinished. */
#pragma once

#include "monitor/game/game.h"

struct gg_marker {
    enum gg_marker_kind kind;
    enum gg_marker_scope scope; /* of an instant */
    uint32_t thread;            /* as in gg_event */
    bool unfinished;            /* no end was marked; end_ns is when it was last seen open */
    uint64_t begin_ns;          /* CLOCK_MONOTONIC */
    uint64_t end_ns;            /* the same as begin_ns, for kinds that have no length */
    double value;               /* of a counter; finite */
    /* `name` and `domain` are never NULL, and stay valid until every module has detached. They have
     * no control characters, but need not be UTF-8. A frame marker is named after its domain. A
     * later thread name replaces an earlier one. */
    const char *name;
    const char *domain; /* may be empty */
};

struct gg_marker_totals {
    uint64_t received;
    uint64_t dropped; /* the game's marker buffers were full */
    uint64_t invalid;
    uint64_t unpaired_begins;
    uint64_t unpaired_ends;
};

/* The totals so far; all 0 for a game without markers. This function and the next may also be
 * called from a `detach` hook. */
struct gg_marker_totals gg_markers_totals(const struct gg_game *game);
/* Visits the tasks and spans that are open now, marked as unfinished, outer ones first. The
 * `marker` hook still receives them when they end. Visits nothing after the game has ended. */
void gg_markers_visit_open(struct gg_game *game,
                           void (*visit)(void *context, const struct gg_marker *marker),
                           void *context);

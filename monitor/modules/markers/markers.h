/* The game's markers, decoded. A part receives them through its `marker` hook
 * (monitor/game/module.h), before its `tick` and `detach`, provided that it is listed after the
 * markers part.
 *
 * A task arrives once, when it has ended, so inner ones come before outer ones. Threads arrive in
 * no order among themselves. Whatever is open when the game ends arrives as unfinished. */
#pragma once

#include "monitor/game/game.h"

struct gg_marker {
    enum gg_marker_kind kind;
    enum gg_marker_scope scope; /* of an instant */
    uint32_t thread;            /* as in gg_event */
    bool unfinished;            /* no end was marked: end_ns is when we last knew it open */
    uint64_t begin_ns;          /* CLOCK_MONOTONIC */
    uint64_t end_ns;            /* the same as begin_ns, for kinds that have no length */
    double value;               /* of a counter; finite */
    /* Never NULL. They last until every part has detached, and have no control characters, but
     * need not be UTF-8. A frame is named after its domain. A later thread name replaces an
     * earlier one. */
    const char *name;
    const char *domain; /* may be empty */
};

struct gg_marker_totals {
    uint64_t received;
    uint64_t dropped; /* no room in the game */
    uint64_t invalid;
    uint64_t unpaired_begins;
    uint64_t unpaired_ends;
};

/* So far; all 0 for a game without markers. Both functions work in `detach` too. */
struct gg_marker_totals gg_markers_totals(const struct gg_game *game);
/* Visits the tasks and spans that are open now, as unfinished, outer ones first. They will still
 * arrive through the hook when they end. After the game has ended it visits none. */
void gg_markers_visit_open(struct gg_game *game,
                           void (*visit)(void *context, const struct gg_marker *marker),
                           void *context);

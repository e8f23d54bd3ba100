/* Chooses a game's main window: the largest one that keeps presenting. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>

#define GG_MAX_OTHER_WINDOWS 16

struct gg_window {
    uint32_t surface;
    uint32_t area;
    uint64_t presented_ns;   /* 0 if this entry is unused */
    uint32_t presents_alone; /* since the main window's last */
    bool stopped_presenting; /* it was the main one until then */
};

/* Zeroed, it knows no window. */
struct gg_windows {
    struct gg_window main;
    struct gg_window others[GG_MAX_OTHER_WINDOWS];
    uint64_t interval_ns;     /* between the main window's last two presents */
    uint64_t others_since_ns; /* the first present to another window after the main one's last */
    bool several;             /* two windows have presented side by side */
};

enum gg_window_role {
    GG_WINDOW_MAIN,     /* the main window, or the one that was made to replace it */
    GG_WINDOW_NEW_MAIN, /* another window, which is the main one from now on */
    GG_WINDOW_RETURNED, /* the main window of before, after a stall of `interval_ns` */
    GG_WINDOW_OTHER,
};

/* A new surface is either a second window or the main one made again; the difference is whether
 * the main one presents again. Returns how long to wait for that, or 0 for a known surface. */
uint64_t gg_windows_lookahead_ns(const struct gg_windows *windows, uint32_t surface);
/* Takes the next present. `main_returns` matters only where there was a look-ahead. */
enum gg_window_role gg_windows_add(struct gg_windows *windows, const struct gg_present *present,
                                   bool main_returns);

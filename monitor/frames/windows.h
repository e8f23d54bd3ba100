/* Chooses a game's main window: the largest one that keeps presenting. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>

#define GG_MAX_OTHER_WINDOWS 16

struct gg_window {
    uint32_t surface;
    uint32_t area;
    uint64_t presented_ns;   /* 0 if this entry is unused */
    uint32_t presents_alone; /* its presents since the main window's last one */
    bool stopped_presenting; /* a former main window, replaced because it stopped presenting */
};

/* Initialise with zeros. */
struct gg_windows {
    struct gg_window main;
    struct gg_window others[GG_MAX_OTHER_WINDOWS];
    uint64_t interval_ns;     /* between the main window's last two presents */
    uint64_t others_since_ns; /* the first present to another window after the main one's last */
    bool several;             /* two windows have been presenting at the same time */
};

enum gg_window_role {
    GG_WINDOW_MAIN,     /* the main window, or its recreated surface */
    GG_WINDOW_NEW_MAIN, /* another window, which is the main one from now on */
    GG_WINDOW_RETURNED, /* the former main window, after a stall of `interval_ns` */
    GG_WINDOW_OTHER,
};

/* A new surface is either a second window or the main window recreated. Only in the first
 * case does the old surface present again. Returns how long to wait for that present, or 0
 * for a known surface. */
uint64_t gg_windows_lookahead_ns(const struct gg_windows *windows, uint32_t surface);
/* Classifies the next present. `main_returns` says whether the main window presented again within
 * the look-ahead. */
enum gg_window_role gg_windows_add(struct gg_windows *windows, const struct gg_present *present,
                                   bool main_returns);

#include "monitor/frames/windows.h"

#include "counters/util.h"

#define MIN_LOOKAHEAD_NS (100 * GG_MILLISECOND)
#define LOOKAHEAD_FRAMES 4
/* The main window counts as closed once others have presented this long without it. */
#define CLOSED_AFTER_NS GG_SECOND
/* A larger window must present at least this often to become the main one. */
#define ACTIVE_INTERVAL_NS (250 * GG_MILLISECOND)

static int find_other(const struct gg_windows *windows, uint32_t surface)
{
    for (int i = 0; i < GG_MAX_OTHER_WINDOWS; i++) {
        if (windows->others[i].presented_ns && windows->others[i].surface == surface)
            return i;
    }
    return -1;
}

uint64_t gg_windows_lookahead_ns(const struct gg_windows *windows, uint32_t surface)
{
    if (!windows->main.presented_ns || surface == windows->main.surface ||
        find_other(windows, surface) >= 0)
        return 0;
    return GG_MIN(GG_MAX(MIN_LOOKAHEAD_NS, LOOKAHEAD_FRAMES * windows->interval_ns),
                  CLOSED_AFTER_NS);
}

static struct gg_window *least_recent_other(struct gg_windows *windows)
{
    struct gg_window *found = windows->others;
    for (int i = 1; i < GG_MAX_OTHER_WINDOWS; i++) {
        if (windows->others[i].presented_ns < found->presented_ns)
            found = &windows->others[i];
    }
    return found;
}

enum gg_window_role gg_windows_add(struct gg_windows *windows, const struct gg_present *present,
                                   bool main_returns)
{
    const struct gg_window window = {present->surface, (uint32_t)present->width * present->height,
                                     present->time_ns};
    struct gg_window *main = &windows->main;
    const int index = find_other(windows, window.surface);
    if (!main->presented_ns || window.surface == main->surface || (index < 0 && !main_returns)) {
        windows->several |= windows->others_since_ns && window.surface == main->surface;
        windows->interval_ns = main->presented_ns ? window.presented_ns - main->presented_ns : 0;
        windows->others_since_ns = 0;
        *main = window;
        return GG_WINDOW_MAIN;
    }

    if (!windows->others_since_ns)
        windows->others_since_ns = window.presented_ns;
    struct gg_window *other = index < 0 ? least_recent_other(windows) : &windows->others[index];
    const bool active =
        index >= 0 && window.presented_ns <= other->presented_ns + ACTIVE_INTERVAL_NS;
    if ((active && window.area > main->area) ||
        window.presented_ns >= windows->others_since_ns + CLOSED_AFTER_NS) {
        *other = *main;
        *main = window;
        windows->others_since_ns = 0;
        return GG_WINDOW_NEW_MAIN;
    }
    *other = window;
    return GG_WINDOW_OTHER;
}

#include "monitor/frames/windows.h"

#include "common/base/macros.h"

#define MIN_LOOKAHEAD_NS (100 * GG_MILLISECOND)
#define LOOKAHEAD_FRAMES 4
#define MAX_LOOKAHEAD_NS GG_SECOND
/* The main window counts as closed once another has presented alone for this long, and at least
 * this many times. */
#define CLOSED_AFTER_NS (3 * GG_SECOND)
#define CLOSED_AFTER_PRESENTS 3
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
                  MAX_LOOKAHEAD_NS);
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

static void set_main(struct gg_windows *windows, struct gg_window window, uint64_t previous_ns)
{
    windows->interval_ns =
        previous_ns ? window.presented_ns - GG_MIN(previous_ns, window.presented_ns) : 0;
    windows->others_since_ns = 0;
    windows->main = window;
    for (int i = 0; i < GG_MAX_OTHER_WINDOWS; i++)
        windows->others[i].presents_alone = 0;
}

enum gg_window_role gg_windows_add(struct gg_windows *windows, const struct gg_present *present,
                                   bool main_returns)
{
    struct gg_window window = {.surface = present->surface,
                               .area = (uint32_t)present->width * present->height,
                               .presented_ns = present->time_ns};
    const struct gg_window main = windows->main;
    const int index = find_other(windows, window.surface);
    if (!main.presented_ns || window.surface == main.surface || (index < 0 && !main_returns)) {
        windows->several |= windows->others_since_ns && window.surface == main.surface;
        set_main(windows, window, main.presented_ns);
        return GG_WINDOW_MAIN;
    }

    if (!windows->others_since_ns)
        windows->others_since_ns = window.presented_ns;
    struct gg_window *entry = index < 0 ? least_recent_other(windows) : &windows->others[index];
    const struct gg_window before = index < 0 ? (struct gg_window){0} : *entry;
    const bool larger_and_active =
        window.area > main.area && window.presented_ns <= before.presented_ns + ACTIVE_INTERVAL_NS;
    const bool main_closed = before.presents_alone + 1 >= CLOSED_AFTER_PRESENTS &&
                             window.presented_ns >= windows->others_since_ns + CLOSED_AFTER_NS;
    if (!before.stopped_presenting && !larger_and_active && !main_closed) {
        window.presents_alone = before.presents_alone + 1;
        *entry = window;
        return GG_WINDOW_OTHER;
    }
    *entry = main;
    entry->stopped_presenting = !before.stopped_presenting && !larger_and_active;
    set_main(windows, window, before.presented_ns);
    return before.stopped_presenting ? GG_WINDOW_RETURNED : GG_WINDOW_NEW_MAIN;
}

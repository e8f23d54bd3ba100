#include "hud/gl/overlay/buffer-age.h"

#include <stdatomic.h>
#include <stddef.h>

enum {
    MAX_WINDOWS = 64,
    /* After this many swaps without the HUD no buffer holds it, and the record is freed. */
    MAX_AGE = 256,
};

/* The state of a window that recently showed the HUD, or has a damage region. Kept per window and
 * not per context, since two contexts may swap the same buffers. */
static struct window_history {
    _Atomic uintptr_t window;
    _Atomic uint32_t last_use;
    _Atomic uint32_t clean_swaps; /* since the HUD was last left in a buffer, or was postponed */
    atomic_bool on_screen;
    /* The fields below describe the frame being drawn. */
    atomic_bool redraws_all, has_region;
    _Atomic int32_t region_width, region_height; /* the first rectangle, if at the origin; else 0 */
} histories[MAX_WINDOWS];

static _Atomic uint32_t use_counter;

static struct window_history *find(uintptr_t window)
{
    for (size_t i = 0; window && use_counter && i < MAX_WINDOWS; i++) {
        if (histories[i].window == window)
            return &histories[i];
    }
    return NULL;
}

static struct window_history *find_free_or_oldest(void)
{
    struct window_history *oldest = histories;
    for (struct window_history *history = histories; history < histories + MAX_WINDOWS; history++) {
        if (!history->window)
            return history;
        if ((int32_t)(history->last_use - oldest->last_use) < 0)
            oldest = history;
    }
    return oldest;
}

static struct window_history *find_or_add(uintptr_t window)
{
    struct window_history *history = find(window);
    while (!history) {
        struct window_history *spare = find_free_or_oldest();
        uintptr_t previous = spare->window;
        spare->last_use = ++use_counter;
        if (!atomic_compare_exchange_strong(&spare->window, &previous, window))
            continue;
        history = spare;
        history->clean_swaps = MAX_AGE;
        history->on_screen = history->redraws_all = history->has_region = false;
    }
    history->last_use = ++use_counter;
    return history;
}

uint32_t gg_buffer_age_adjust(uintptr_t window, uint32_t age)
{
    struct window_history *history = find(window);
    const uint32_t clean_swaps = history ? history->clean_swaps : MAX_AGE;
    if (clean_swaps == MAX_AGE || (clean_swaps && age <= clean_swaps))
        return age;
    history->redraws_all = true;
    return 0;
}

int32_t gg_buffer_age_set_region(uintptr_t window, const int32_t *rectangles, int32_t count)
{
    if (!window || !rectangles || count <= 0)
        return count;
    struct window_history *history = find_or_add(window);
    if (history->redraws_all)
        return 0;
    const bool at_origin = rectangles[0] == 0 && rectangles[1] == 0;
    history->has_region = true;
    history->region_width = at_origin ? rectangles[2] : 0;
    history->region_height = at_origin ? rectangles[3] : 0;
    return count;
}

bool gg_buffer_age_may_draw(uintptr_t window, uint32_t width, uint32_t height)
{
    const struct window_history *history = find(window);
    return !history || !history->has_region ||
           (history->region_width >= (int64_t)width && history->region_height >= (int64_t)height);
}

bool gg_buffer_age_is_tracked(uintptr_t window)
{
    return find(window);
}

bool gg_buffer_age_swap(uintptr_t window, enum gg_gl_hud_outcome outcome)
{
    struct window_history *history =
        outcome == GG_GL_HUD_ABSENT ? find(window) : find_or_add(window);
    if (!history)
        return false;
    const bool on_screen = outcome == GG_GL_HUD_ERASED || outcome == GG_GL_HUD_LEFT;
    const bool was_on_screen = atomic_exchange(&history->on_screen, on_screen);
    history->redraws_all = history->has_region = false;
    if (outcome == GG_GL_HUD_LEFT || outcome == GG_GL_HUD_POSTPONED)
        history->clean_swaps = 0;
    else if (history->clean_swaps < MAX_AGE)
        history->clean_swaps++;
    else if (!on_screen)
        history->window = 0;
    return on_screen || was_on_screen;
}

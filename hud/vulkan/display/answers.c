/* Matches the sources' answers to presents. */
#include "hud/common/link.h"
#include "hud/vulkan/display/source.h"

/* Mesa moves equal times a nanosecond apart, and calibration moves them a little more. */
#define SAME_TIME_NS 10000u

uint32_t gg_display_find(const struct gg_display *display, enum gg_display_source source,
                         uint64_t id)
{
    for (uint32_t number = display->times.retired; number++ != display->times.added;) {
        const struct gg_display_question *question =
            &display->questions[number % GG_AWAITED_PRESENTS];
        if (question->source == source && question->id == id &&
            gg_screen_times_is_open(&display->times, number))
            return number;
    }
    return 0;
}

void gg_display_answer(struct gg_display *display, uint32_t number, uint64_t shown_ns)
{
    /* A missing time means a dropped image only from a source that has proved to have times. */
    if (!shown_ns && !display->shown_ns)
        gg_screen_times_give_up(&display->times, number);
    if (!gg_screen_times_is_open(&display->times, number))
        return;
    if (shown_ns && shown_ns - display->shown_ns >= SAME_TIME_NS)
        display->shown_ns = shown_ns;
    gg_screen_times_answer(&display->times, number, shown_ns ? display->shown_ns : 0,
                           gg_clock_ns());
}

void gg_display_skip_to(struct gg_display *display, uint32_t number, bool were_dropped)
{
    const enum gg_display_source source = display->questions[number % GG_AWAITED_PRESENTS].source;
    for (uint32_t earlier = display->times.retired + 1; earlier != number; earlier++) {
        if (display->questions[earlier % GG_AWAITED_PRESENTS].source != source)
            continue;
        if (were_dropped)
            gg_display_answer(display, earlier, 0);
        else
            gg_screen_times_give_up(&display->times, earlier);
    }
}

struct gg_display *gg_display_lock(struct gg_device_state *device, VkSwapchainKHR swapchain)
{
    const struct gg_swapchain *state = gg_swapchain_find(device, swapchain);
    if (!state || !state->display || !gg_link_shared())
        return NULL;
    pthread_mutex_lock(&state->display->lock);
    return state->display;
}

void gg_display_unlock(struct gg_display *display)
{
    if (display->times.retired != display->times.added)
        gg_screen_times_send(&display->times, gg_clock_ns());
    pthread_mutex_unlock(&display->lock);
}

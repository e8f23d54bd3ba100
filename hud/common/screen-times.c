#include "hud/common/screen-times.h"

#include "common/base/macros.h"
#include "hud/common/frame.h"

#include <math.h>

/* Counted from the next present, because answers are not read while the game stalls. */
#define ANSWER_TIMEOUT_NS GG_SECOND
/* A flip can be reported during the blanking that precedes its time. */
#define FUTURE_SLACK_NS (20 * GG_MILLISECOND)
/* Without vsync, X servers answer with the time of the last refresh, which mostly precedes the
 * present. The few times that look right would be a biased sample without any dropped frame. */
#define DOUBTED_ANSWERS 16u

static struct gg_awaited_present *present_of(struct gg_screen_times *times, uint32_t number)
{
    return &times->presents[number % GG_AWAITED_PRESENTS];
}

/* Of two images with one time, only the later was shown. */
static bool oldest_was_replaced(struct gg_screen_times *times)
{
    uint32_t number = times->retired + 1;
    const uint64_t shown_ns = present_of(times, number)->shown_ns;
    while (number != times->added) {
        const struct gg_awaited_present *later = present_of(times, ++number);
        if (later->shown_ns)
            return later->shown_ns == shown_ns;
    }
    return false;
}

static void retire_oldest(struct gg_screen_times *times)
{
    const struct gg_awaited_present *oldest = present_of(times, times->retired + 1);
    double time = NAN;
    if (oldest->answered && !oldest->given_up && !times->doubts) {
        if (!oldest->shown_ns || oldest_was_replaced(times)) {
            time = GG_NEVER_SHOWN;
        } else if (oldest->shown_ns > times->last_shown_ns) {
            times->last_shown_ns = oldest->shown_ns;
            time = (double)oldest->shown_ns;
        }
    }
    if (oldest->promised)
        gg_frame_send_field(oldest->frame, GG_SCREEN_TIME, time);
    times->retired++;
}

bool gg_screen_times_add(struct gg_screen_times *times, uint64_t now_ns)
{
    if (times->added - times->retired == GG_AWAITED_PRESENTS)
        retire_oldest(times);
    *present_of(times, ++times->added) = (struct gg_awaited_present){.called_ns = now_ns};
    return !times->doubts;
}

void gg_screen_times_promise(struct gg_screen_times *times, uint32_t frame)
{
    struct gg_awaited_present *newest = present_of(times, times->added);
    newest->promised = true;
    newest->frame = frame;
    /* Another thread can settle a present before it has its frame number. */
    if (times->retired == times->added)
        gg_frame_send_field(frame, GG_SCREEN_TIME, NAN);
}

bool gg_screen_times_is_open(const struct gg_screen_times *times, uint32_t number)
{
    return number - times->retired - 1 < times->added - times->retired &&
           !times->presents[number % GG_AWAITED_PRESENTS].answered;
}

void gg_screen_times_give_up(struct gg_screen_times *times, uint32_t number)
{
    struct gg_awaited_present *present = present_of(times, number);
    if (gg_screen_times_is_open(times, number))
        present->answered = present->given_up = true;
}

bool gg_screen_times_answer(struct gg_screen_times *times, uint32_t number, uint64_t shown_ns,
                            uint64_t now_ns)
{
    struct gg_awaited_present *present = present_of(times, number);
    if (times->added - number >= GG_AWAITED_PRESENTS || !present->called_ns || present->answered)
        return false;
    present->answered = true;
    present->shown_ns = shown_ns;
    if (shown_ns && (shown_ns < present->called_ns || shown_ns > now_ns + FUTURE_SLACK_NS))
        gg_screen_times_doubt(times);
    else if (shown_ns && times->doubts)
        times->doubts--;
    return true;
}

void gg_screen_times_doubt(struct gg_screen_times *times)
{
    times->doubts = DOUBTED_ANSWERS;
    gg_screen_times_flush(times);
}

static bool oldest_is_settled(struct gg_screen_times *times, uint64_t now_ns)
{
    const uint32_t oldest = times->retired + 1;
    return present_of(times, oldest)->answered ||
           (oldest != times->added &&
            now_ns > present_of(times, oldest + 1)->called_ns + ANSWER_TIMEOUT_NS);
}

void gg_screen_times_send(struct gg_screen_times *times, uint64_t now_ns)
{
    while (times->retired != times->added && oldest_is_settled(times, now_ns))
        retire_oldest(times);
}

void gg_screen_times_flush(struct gg_screen_times *times)
{
    while (times->retired != times->added)
        retire_oldest(times);
}

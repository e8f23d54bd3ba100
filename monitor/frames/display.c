#include "monitor/frames/display.h"

#include "common/base/macros.h"

#include <math.h>

/* A later screen time is taken to be on another clock. */
#define MAX_LATENCY_NS (10 * GG_SECOND)

double gg_display_check_time(double screen_ns, uint64_t present_ns)
{
    const double wait_ns = screen_ns - (double)present_ns;
    const bool is_possible = wait_ns >= 0 && wait_ns <= (double)MAX_LATENCY_NS;
    return is_possible || screen_ns == GG_NEVER_SHOWN ? screen_ns : NAN;
}

/* NaN unless time went forward. */
static double step_ms(double from_ns, double to_ns)
{
    return to_ns > from_ns ? (to_ns - from_ns) / (double)GG_MILLISECOND : NAN;
}

void gg_display_measure(struct gg_display *display, struct gg_display_times times,
                        struct gg_frame *frame)
{
    const bool follows_known_frame = frame->end_ns > frame->begin_ns;
    if (!follows_known_frame || times.surface != display->shown.surface || isnan(times.screen_ns))
        *display = (struct gg_display){0};
    if (isnan(times.screen_ns))
        return;
    frame->dropped = times.screen_ns == GG_NEVER_SHOWN;
    if (times.screen_ns == GG_NEVER_SHOWN)
        return;

    /* Where several threads present, the call that returned last need not be the previous one. */
    const double earliest_ns = follows_known_frame ? (double)frame->begin_ns : 1;
    if (times.cpu_start_ns < earliest_ns || times.cpu_start_ns > times.present_ns)
        times.cpu_start_ns = NAN;
    frame->displayed_ms = step_ms(times.screen_ns, times.next_screen_ns);
    frame->display_latency_ms = step_ms(times.cpu_start_ns, times.screen_ns);
    if (display->shown.screen_ns > 0)
        frame->animation_error_ms = step_ms(display->shown.cpu_start_ns, times.cpu_start_ns) -
                                    step_ms(display->shown.screen_ns, times.screen_ns);
    display->shown = times;
}

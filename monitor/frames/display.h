/* Computes a frame's display fields from screen times, by PresentMon's definitions. */
#pragma once

#include "common/frame/frame.h"

/* When one frame was begun and shown, in ns. Whatever is unknown is NaN. */
struct gg_display_times {
    uint32_t surface;
    double present_ns;
    double cpu_start_ns;
    double screen_ns;      /* or GG_NEVER_SHOWN */
    double next_screen_ns; /* of the next frame that this window showed */
};

/* The last shown frame, if every frame since is known to have been dropped. Initialise with zeros.
 */
struct gg_display {
    struct gg_display_times shown;
};

/* Call for each frame in order. Sets displayed_ms, display_latency_ms, animation_error_ms and
 * dropped, which must be NaN before. */
void gg_display_measure(struct gg_display *display, struct gg_display_times times,
                        struct gg_frame *frame);
/* `screen_ns`, or NaN if a present at `present_ns` cannot have been shown then. */
double gg_display_check_time(double screen_ns, uint64_t present_ns);

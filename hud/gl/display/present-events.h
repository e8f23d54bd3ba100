/* Screen times of an X11 window, from the Present extension's completion events. They are matched
 * to swaps by Mesa's serial numbers. Calls for one object must not overlap, and its display must be
 * open. Nothing here reads the socket or waits, except gg_present_events_destroy(). */
#pragma once

#include "hud/common/screen-times.h"

struct gg_present_events;

/* Call before the window's first swap. `display` is Xlib's. Answers go to `times`, which must be
 * new and outlive the result. NULL if the server or the driver lacks the extension. */
struct gg_present_events *gg_present_events_create(void *display, uint32_t window,
                                                   struct gg_screen_times *times);
/* Call before every swap. True if the swap should promise GG_SCREEN_TIME. */
bool gg_present_events_expect(struct gg_present_events *events, uint64_t now_ns);
/* Sends the answers that the game or its driver has read from the socket. False if the events do
 * not match the swaps, or none come: the object is then useless. */
bool gg_present_events_collect(struct gg_present_events *events, uint64_t now_ns);
/* Settles all promises, and frees `events`, which may be NULL. It makes one round trip. */
void gg_present_events_destroy(struct gg_present_events *events);

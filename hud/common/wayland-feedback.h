/* Screen times of a wl_surface, from Wayland's wp_presentation. For each present:
 *
 *     if (gg_wayland_feedback_request(feedback, now_ns))
 *         gg_screen_times_promise(times, gg_frame_present(..., GG_FIELD_BIT(GG_SCREEN_TIME)));
 *     the real present, which must commit the surface before it returns
 *     gg_wayland_feedback_collect(feedback, now_ns);
 *
 * These functions never wait, never read the display's socket, and preserve errno. Calls for one
 * object must not overlap. */
#pragma once

#include "hud/common/screen-times.h"

struct wl_display;
struct wl_surface;
struct gg_wayland_feedback;

/* Answers go to `times`, which must outlive the result. NULL if libwayland-client is not loaded,
 * or is too old. */
struct gg_wayland_feedback *gg_wayland_feedback_create(struct wl_display *display,
                                                       struct wl_surface *surface,
                                                       struct gg_screen_times *times);
/* Asks about the surface's next commit. True if the present should promise GG_SCREEN_TIME, which
 * the first few never do. Only this function needs the surface to exist. */
bool gg_wayland_feedback_request(struct gg_wayland_feedback *feedback, uint64_t now_ns);
/* Sends the answers that the game or its driver has read from the socket. */
void gg_wayland_feedback_collect(struct gg_wayland_feedback *feedback, uint64_t now_ns);
/* Settles all promises, and frees `feedback`, which may be NULL. If the display may be gone, pass
 * false: a few small objects of libwayland's then leak. */
void gg_wayland_feedback_destroy(struct gg_wayland_feedback *feedback, bool display_exists);

/* The current frame's number, GPU batches and CPU time, for any graphics API. Thread-safe. */
#pragma once

#include "hud/common/link.h"

/* The number that the next present will carry. */
uint32_t gg_frame_number(void);
/* Counts a batch in the current frame, and returns that frame's number. The monitor then waits for
 * a matching gg_frame_send_batch(). */
uint32_t gg_frame_add_batch(void);
/* Notes that the current frame has GPU work that is not timed. */
void gg_frame_add_untimed_work(void);
void gg_frame_send_batch(uint32_t frame, uint32_t thread, const struct gg_batch *batch);
/* Counts the time from `since_ns` until now as the hooks' overhead, and returns now. */
uint64_t gg_frame_add_overhead(uint64_t since_ns);

/* Sets gg_present_flag bits on the current frame. After gg_frame_present() that is the next frame,
 * whose time includes the rest of the present call. */
void gg_frame_add_flags(uint32_t flags);

/* Call before the real present. Closes the frame, sends its event and returns its number. `flags`
 * are gg_present_flag bits. Each of `promised_fields` needs one gg_frame_send_field(), except
 * GG_CALL_FIELDS, which this sends. */
uint32_t gg_frame_present(uint64_t time_ns, uint32_t surface, uint32_t width, uint32_t height,
                          uint32_t flags, uint32_t promised_fields);
/* Call after the real present, with the times just before and after it. */
void gg_frame_present_returned(uint64_t called_ns, uint64_t returned_ns);
/* Call after drawing the HUD, so that this thread's CPU time since gg_frame_present() does not
 * count as the game's. */
void gg_frame_exclude_own_work(void);
/* Sends a value that the frame's present promised, once it is known. NaN if it never will be. */
void gg_frame_send_field(uint32_t frame, uint32_t field, double number);

/* Call these when the game has made, or is about to destroy, a swapchain or an OpenGL context. A
 * game that has fewer than at its last present is shutting down, and so does not hang. */
void gg_frame_note_window_opened(void);
void gg_frame_note_window_closed(void);

/* Tells the monitor which GPU presents, if that has changed. `id` is nonzero, and equal for equal
 * `device` contents. */
void gg_frame_set_device(uint32_t id, const struct gg_device *device);
/* True if this GPU's batches belong to frames: it is the presenting GPU, or none has presented. */
bool gg_frame_counts_device(uint32_t id);

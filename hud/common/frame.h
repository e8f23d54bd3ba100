/* The frame that the game is making: its number, its batches and the CPU's time in it. Whatever the
 * graphics API, and from any thread. */
#pragma once

#include "hud/common/link.h"

/* The number that the next present will carry. */
uint32_t gg_frame_number(void);
/* Promises one batch event, and returns the frame that it must name. */
uint32_t gg_frame_add_batch(void);
/* This frame has GPU work whose time will not be known. */
void gg_frame_add_untimed_work(void);
void gg_frame_send_batch(uint32_t frame, uint32_t thread, const struct gg_batch *batch);
/* Counts the time from `since_ns` until now as ours. */
void gg_frame_add_overhead(uint64_t since_ns);

/* Sets gg_present_flag bits in the next present's event. After gg_frame_present(), that is the
 * frame whose time includes the rest of this present. */
void gg_frame_add_flags(uint32_t flags);

/* Before a present is passed on: closes the frame, sends its event and returns its number.
 * `flags` are gg_present_flag bits. Each of `promised_fields` needs one gg_frame_send_field(). */
uint32_t gg_frame_present(uint64_t time_ns, uint32_t surface, uint32_t width, uint32_t height,
                          uint32_t flags, uint64_t promised_fields);
/* After drawing the HUD: this thread's CPU time since gg_frame_present() is not the game's. */
void gg_frame_exclude_own_work(void);
/* Sends a value that the frame's present promised, once it is known. NaN if it never will be. */
void gg_frame_send_field(uint32_t frame, uint32_t field, double number);

/* Names the GPU that presents, if it is not the one named last. `id` is not 0, and is the same
 * whenever `device` is. */
void gg_frame_set_device(uint32_t id, const struct gg_device *device);
/* True unless another GPU is the one that presents. */
bool gg_frame_counts_device(uint32_t id);

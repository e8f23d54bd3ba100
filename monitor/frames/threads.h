/* Finds the threads that can delay a game's frames. /proc shows all threads, but is only as precise
 * as a scheduler tick. It is therefore used to rank them, and the hooks read the CPU clocks of the
 * busiest few (the nominees) at each present. */
#pragma once

#include "monitor/frames/builder.h"
#include "monitor/frames/rasteriser.h"
#include "monitor/frames/thread-table.h"

#include <sys/types.h>

struct gg_threads;

/* NULL if memory ran out. `pid` is 0 for a process that we cannot see. */
struct gg_threads *gg_threads_create(pid_t pid);
void gg_threads_destroy(struct gg_threads *threads);
/* False if /proc does not show the game's threads. */
bool gg_threads_are_visible(const struct gg_threads *threads);
/* Whether WineD3D's thread has presented. On OpenGL, that is the only sign of WineD3D. */
bool gg_threads_show_wined3d(const struct gg_threads *threads);

/* Whether the game sleeps to cap its frame rate. Only looked for while a thread runs freely. */
bool gg_threads_show_frame_cap(const struct gg_threads *threads);
struct gg_thread_table *gg_threads_table(struct gg_threads *threads);

/* These return NULL if there is no such thread, and are valid until the next call that may scan. */
struct gg_thread *gg_threads_main(const struct gg_threads *threads);
struct gg_thread *gg_threads_presenting(const struct gg_threads *threads);
/* DXVK's command thread, which turns Direct3D into Vulkan. */
struct gg_thread *gg_threads_translating(const struct gg_threads *threads);

/* Call it at each tick while the game draws. `presenting_id` is the thread that presented last. */
void gg_threads_update(struct gg_threads *threads, uint32_t presenting_id, uint64_t now_ns);
/* Looks whether the pacing thread is in a timed sleep. Call it at each tick, but not during a
 * stall, whose many samples would displace those of ordinary frames. */
void gg_threads_sample_pacing(struct gg_threads *threads);
struct gg_rasteriser *gg_threads_rasteriser(struct gg_threads *threads);
/* The ids of the GG_NOMINATED_THREADS threads whose clocks the hooks should read. */
const uint32_t *gg_threads_nominees(const struct gg_threads *threads);

/* Sets the frame's cpu_busy_ms and cpu_thread. Returns the share of the frame in which that thread
 * was running or ready to run, or NaN. */
double gg_threads_measure(struct gg_threads *threads, const struct gg_frame_load *load,
                          struct gg_frame *frame, uint64_t now_ns);
/* A thread's name, or "". `id` is in the game's PID namespace. Valid until the next call. */
const char *gg_threads_name(struct gg_threads *threads, uint32_t id);
/* Lists up to `most` threads that were busy for `min_share` of a measured frame, or usually are. */
size_t gg_threads_find_busiest(const struct gg_threads *threads, const struct gg_frame *frame,
                               double min_share, uint32_t *ids, size_t most);
/* Zeros for a thread that no scan has read. */
struct gg_thread_activity gg_threads_activity(const struct gg_threads *threads, uint32_t id,
                                              const struct gg_frame *frame);

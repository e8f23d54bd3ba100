/* Gathers the facts about each of a game's stutters, and has the rules name its cause. */
#pragma once

#include "monitor/frames/threads.h"

struct gg_causes;

/* NULL if memory ran out. */
struct gg_causes *gg_causes_create(void);
void gg_causes_destroy(struct gg_causes *causes);

/* Takes each event of the link that presents. `device_flags` are enum gg_device_flag. */
void gg_causes_add_event(struct gg_causes *causes, const struct gg_event *event,
                         uint32_t device_flags);
/* Samples the frame's own threads, and the frame cap. Call it at each tick while the game draws,
 * after the events. Returns true if the next tick should come early, to see what an overdue frame
 * waits for. */
bool gg_causes_sample(struct gg_causes *causes, struct gg_threads *threads, uint64_t now_ns);
/* Sets the frame's GG_FROM_PROC fields and its `stutter`. Takes every frame, in order, after
 * gg_threads_measure(). */
void gg_causes_measure(struct gg_causes *causes, struct gg_threads *threads,
                       const struct gg_frame_load *load, struct gg_frame *frame);

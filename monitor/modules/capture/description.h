/* What a capture file says of its frame, apart from the commands and pictures. */
#pragma once

#include "common/stats/stutter.h"
#include "monitor/game/game.h"

/* The times of the last frames that no capture slowed. Initialise with zeros. */
struct gg_usual_times {
    struct gg_recent_frames fields[GG_FIELD_GPU_SPAN + 1]; /* the frame, CPU and GPU times */
    uint32_t overrides;                                    /* that all of them had */
};

void gg_usual_times_add(struct gg_usual_times *usual, const struct gg_frame *frame);

/* `frame` is the one that fired, or NULL. */
json_t *gg_capture_describe_trigger(const char *condition, const struct gg_frame *frame);
void gg_capture_set_fired_frame(json_t *trigger, const struct gg_frame *frame);
/* The capture's metadata and metrics. Call it from the `frame` hook, while `values` are valid.
 * `usual` and `trigger` may be NULL. The result shares nothing, so another thread may have it. */
json_t *gg_capture_describe(const struct gg_game *game, const struct gg_frame *frame,
                            const struct gpugauge_value *values, const struct gg_usual_times *usual,
                            json_t *trigger);

/* The course of an experiment: which override comes when, and which frames count. It only takes
 * frames and times, so it never waits. */
#pragma once

#include "monitor/modules/overrides/verdict.h"

#include <jansson.h>

/* Arguments of the action `experiment`, for a client that waits. The first starts an experiment
 * that lasts only while the second is repeated. That fails once the experiment has finished. */
#define GG_EXPERIMENT_LEASE "lease"
#define GG_EXPERIMENT_RENEW "renew"

#define GG_MIN_ROUNDS 2
#define GG_MAX_ROUNDS 4
#define GG_MAX_STRETCH_FRAMES 4096

struct gg_experiment {
    bool software;
    bool finished;
    bool has_savings;
    struct gg_savings savings;
    struct gg_conclusion conclusion; /* once finished */

    size_t count; /* of finished stretches */
    struct gg_stretch stretches[GG_MAX_ROUNDS * GG_STRETCHES_PER_ROUND + 1];
    uint16_t width, height;
    struct gg_open_stretch {
        uint64_t asked_ns;
        size_t waited_frames;
        uint64_t switched_ns; /* the end of the first frame that had the override, or 0 */
        size_t settled_frames;
        struct gg_draw_counters counters; /* at the first frame that counts */
        size_t count;
        double ms;
    } open;
    struct gg_timed_frame frames[GG_MAX_STRETCH_FRAMES];
};

void gg_experiment_start(struct gg_experiment *experiment, bool software, uint64_t now_ns);
/* The override that the game must be given now. */
enum gg_override gg_experiment_override(const struct gg_experiment *experiment);
/* These three do nothing once it has finished. `counters` are read at `now_ns`. */
void gg_experiment_add_frame(struct gg_experiment *experiment, const struct gg_frame *frame,
                             const struct gg_draw_counters *counters, uint64_t now_ns);
void gg_experiment_tick(struct gg_experiment *experiment, uint64_t now_ns);
void gg_experiment_end(struct gg_experiment *experiment, struct gg_conclusion conclusion);
/* The member `experiment` of docs/user/overrides.md. */
json_t *gg_experiment_describe(const struct gg_experiment *experiment);

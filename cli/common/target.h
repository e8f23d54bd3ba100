/* What `probe`, `sample`, `record` and `selftest` look at: this machine, a snapshot or a recording.
 */
#pragma once

#include "counters/recording/player.h"
#include "counters/recording/recorder.h"

struct gg_target {
    /* Set by the caller, each or NULL. */
    const char *root;
    const char *replay;
    const char *record;
    const char *metric_file;

    struct gpugauge_catalog *catalog;
    struct gpugauge_machine *machine;
    struct gg_player *player;
    struct gg_recorder *recorder;
};

/* Both say what went wrong. Finish it even if it could not be opened, after its samplers. */
bool gg_target_open(struct gg_target *target);
bool gg_target_finish(struct gg_target *target);
/* Comes before the questions about one GPU, or about none. False if a replay lacks them. */
bool gg_target_select_gpu(const struct gg_target *target, const struct gpugauge_gpu *gpu);

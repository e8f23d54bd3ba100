/* The machine that `probe`, `sample`, `record` and `selftest` read: this one, a sysfs snapshot
 * (--root) or a recording (--replay). */
#pragma once

#include "counters/recording/player.h"
#include "counters/recording/recorder.h"

struct gg_target {
    /* Paths set by the caller; any may be NULL. */
    const char *root;
    const char *replay;
    const char *record;
    const char *metric_file;

    struct gpugauge_catalog *catalog;
    struct gpugauge_machine *machine;
    struct gg_player *player;
    struct gg_recorder *recorder;
};

/* The first step of gg_target_open(), for a caller that needs it earlier. Prints its errors.
 * It does nothing for a replay, whose catalog depends on the recorded GPUs. */
bool gg_target_load_catalog(struct gg_target *target);
/* Both print their errors. Call gg_target_finish() even if opening failed, and only after the
 * target's samplers are destroyed. */
bool gg_target_open(struct gg_target *target);
bool gg_target_finish(struct gg_target *target);
/* Begins the recording's section for probing a GPU (NULL for none), or seeks to it in a replay.
 * False if the replay has no such section. */
bool gg_target_select_gpu(const struct gg_target *target, const struct gpugauge_gpu *gpu);

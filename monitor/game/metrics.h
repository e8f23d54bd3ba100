/* A game's metrics: a catalog of its own, the list that its parts asked for, and their sampler. */
#pragma once

#include "common/frame/frame.h"
#include "common/protocol/protocol.h"

#include <gpugauge.h>

struct gg_game_metrics {
    struct gpugauge_catalog *catalog;
    char **names;
    size_t count;
    size_t chosen_count; /* the first are the user's choice: the set, then --metrics */
    char *definitions;   /* all that was defined, to tell one meter from another */
    /* Indexes from gg_game_metrics_hold_gpu_busy(), or -1. */
    int held_gpu_busy, held_gpu_load;

    /* Once started. */
    const struct gpugauge_gpu *gpu; /* or NULL */
    struct gpugauge_sampler *sampler;
    const struct gpugauge_metric **items;
    struct gpugauge_value *frame_values;
    struct gpugauge_value *recent_values;
    /* Where the sampler takes the counters that frames feed. */
    int number_slot, pixels_slot, field_slots[GG_FIELD_COUNT];
};

/* Takes the catalog, even when it fails. Failures here are through gg_fail(). */
struct gg_game_metrics *gg_game_metrics_create(struct gpugauge_catalog *catalog);
void gg_game_metrics_destroy(struct gg_game_metrics *metrics);

/* Before it starts. These two return the metric's index among the values. */
int gg_game_metrics_add(struct gg_game_metrics *metrics, const char *name);
int gg_game_metrics_define(struct gg_game_metrics *metrics, const char *name, const char *formula);
/* Names that commas divide, or NULL. */
int gg_game_metrics_add_list(struct gg_game_metrics *metrics, const char *names);
int gg_game_metrics_add_set(struct gg_game_metrics *metrics, const char *name);
/* For an API that tells no busy time: gpu_busy_ms becomes the game's GPU load times frame_ms. */
void gg_game_metrics_hold_gpu_busy(struct gg_game_metrics *metrics);
bool gg_game_metrics_equal(const struct gg_game_metrics *one, const struct gg_game_metrics *other);

int gg_game_metrics_start(struct gg_game_metrics *metrics, const struct gpugauge_machine *machine,
                          const struct gpugauge_gpu *gpu, int32_t pid);
/* -1 if the meter lacks it. */
int gg_game_metrics_find(const struct gg_game_metrics *metrics, const char *name);

/* `missing_reasons` has gg_game_missing_reason() of each field. */
void gg_game_metrics_feed(struct gg_game_metrics *metrics, const struct gg_frame *frame,
                          const char *const missing_reasons[GG_FIELD_COUNT]);

/* The machine's GPU that a game's device is, or NULL if that cannot be told for sure. */
const struct gpugauge_gpu *gg_match_gpu(const struct gpugauge_machine *machine,
                                        const struct gg_device *device);

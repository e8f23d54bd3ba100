/* A game's metrics: its own catalog, the metrics that the modules requested, and their sampler. */
#pragma once

#include "common/frame/frame.h"

#include <gpugauge.h>

struct gg_game_metrics {
    struct gpugauge_catalog *catalog;
    const struct gpugauge_gpu *gpu; /* or NULL; set it before adding a set */
    char **names;
    size_t count;
    size_t chosen_count; /* the first `chosen_count` are the user's: the set, then --metrics */
    char *demanded;      /* the list of --metrics, or NULL */
    char *definitions;   /* the text of every definition, for gg_game_metrics_equal() */
    /* Indexes from gg_game_metrics_hold_gpu_busy(), or -1. */
    int held_gpu_busy, held_gpu_load;

    /* Set by gg_game_metrics_start(). */
    struct gpugauge_sampler *sampler;
    const struct gpugauge_metric **items;
    struct gpugauge_value *frame_values;
    struct gpugauge_value *recent_values;
    /* The sampler's feed slots for the counters that come from frames. */
    int number_slot, pixels_slot, abs_error_slot, field_slots[GG_FIELD_COUNT];
};

/* Takes ownership of the catalog, even on failure. Errors in this file go to gg_fail(). */
struct gg_game_metrics *gg_game_metrics_create(struct gpugauge_catalog *catalog);
void gg_game_metrics_destroy(struct gg_game_metrics *metrics);

/* Call these two before gg_game_metrics_start(). They return the metric's index in the values. */
int gg_game_metrics_add(struct gg_game_metrics *metrics, const char *name);
int gg_game_metrics_define(struct gg_game_metrics *metrics, const char *name, const char *formula);
/* `names` is a comma-separated list, or NULL. */
int gg_game_metrics_add_list(struct gg_game_metrics *metrics, const char *names);
int gg_game_metrics_add_set(struct gg_game_metrics *metrics, const char *name);
/* For an API that gives no busy time: gpu_busy_ms becomes the game's GPU load times frame_ms. */
void gg_game_metrics_hold_gpu_busy(struct gg_game_metrics *metrics);
bool gg_game_metrics_equal(const struct gg_game_metrics *one, const struct gg_game_metrics *other);

int gg_game_metrics_start(struct gg_game_metrics *metrics, const struct gpugauge_machine *machine,
                          int32_t pid);
/* The metric's index among the values, or -1 if it was not requested. */
int gg_game_metrics_find(const struct gg_game_metrics *metrics, const char *name);

/* `missing_reasons` has gg_game_missing_reason() of each field. */
void gg_game_metrics_feed(struct gg_game_metrics *metrics, const struct gg_frame *frame,
                          const char *const missing_reasons[GG_FIELD_COUNT]);

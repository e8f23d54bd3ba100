/* Lays out a snapshot of gg_live on the screen. Starts zeroed. */
#pragma once

#include <jansson.h>

struct gg_view {
    json_t *snapshot;
    json_t *history; /* the past values of each graph, by history_key() */
};

/* Takes ownership of `snapshot`. */
void gg_view_update(struct gg_view *view, json_t *snapshot);
void gg_view_draw(const struct gg_view *view);
void gg_view_finish(struct gg_view *view);

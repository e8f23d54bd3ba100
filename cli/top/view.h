/* Lays out a snapshot of gg_live on the screen. Starts zeroed. */
#pragma once

#include <jansson.h>

struct gg_view {
    json_t *snapshot;
    json_t *history; /* for each subject and graph, the values so far */
};

/* Takes over `snapshot`. */
void gg_view_update(struct gg_view *view, json_t *snapshot);
void gg_view_draw(const struct gg_view *view);
void gg_view_finish(struct gg_view *view);

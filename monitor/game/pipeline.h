/* The way of a game's events: from its links into frames, through the meter, to the parts. */
#pragma once

#include "monitor/game/module.h"

/* Calls a hook of each part that has it, with the game and the part's state first. */
#define GG_CALL_MODULES(game, hook, ...)                                                           \
    for (size_t module_index = 0; module_index < (game)->session->modules->count;                  \
         module_index++) {                                                                         \
        const struct gg_module *called_module = (game)->session->modules->items[module_index];     \
        if (called_module->hook)                                                                   \
            called_module->hook(game, (game)->module_states[module_index], ##__VA_ARGS__);         \
    }

struct gg_frame_pipeline *gg_frame_pipeline_create(void);
void gg_frame_pipeline_destroy(struct gg_frame_pipeline *pipeline);
int gg_frame_pipeline_add_link(struct gg_link *link);
/* Takes all that the link still holds. */
void gg_frame_pipeline_close_link(struct gg_link *link);
/* Moves everything on. Returns the most events that one link held. */
size_t gg_frame_pipeline_advance(struct gg_game *game, uint64_t now_ns);
/* Makes the meter that the parts want now, if the game draws and one is due. */
void gg_frame_pipeline_update_metrics(struct gg_game *game);
/* True if the game cannot be measured any further. */
bool gg_frame_pipeline_failed(const struct gg_frame_pipeline *pipeline);

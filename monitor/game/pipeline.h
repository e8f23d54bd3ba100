/* Turns a game's events into frames, evaluates the metrics, and passes both to the modules. */
#pragma once

#include "monitor/game/module.h"

/* Calls a hook of each module that has it, with the game and the module's state first. */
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
/* Reads the link's remaining events, and delivers its unfinished frames. */
void gg_frame_pipeline_close_link(struct gg_link *link);
/* Reads all links and finishes the frames that are ready. Returns true if the next tick should come
 * early, because events arrive quickly or a frame is overdue. */
bool gg_frame_pipeline_advance(struct gg_game *game, uint64_t now_ns);
/* Rebuilds game->metrics if it was invalidated and the game has presented. */
void gg_frame_pipeline_update_metrics(struct gg_game *game);
/* True if the game cannot be measured any further. */
bool gg_frame_pipeline_failed(const struct gg_frame_pipeline *pipeline);

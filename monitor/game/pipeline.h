/* The way of a game's events: from its links into frames, through the meter, to the parts. */
#pragma once

#include "monitor/game/module.h"

/* Calls a hook of each part that has it, with the game and the part's state first. */
#define GG_CALL_PARTS(game, hook, ...)                                                             \
    for (size_t part_index = 0; part_index < gg_part_count; part_index++) {                        \
        if (gg_parts[part_index]->hook)                                                            \
            gg_parts[part_index]->hook(game, (game)->part_states[part_index], ##__VA_ARGS__);      \
    }

struct gg_game_flow *gg_flow_create(void);
void gg_flow_destroy(struct gg_game_flow *flow);
int gg_flow_add_link(struct gg_link *link);
/* Takes all that the link still holds. */
void gg_flow_close_link(struct gg_link *link);
/* Moves everything on. Returns the most events that one link held. */
size_t gg_flow_advance(struct gg_game *game, uint64_t now_ns);
/* Makes the meter that the parts want now, if the game draws and one is due. */
void gg_flow_plan(struct gg_game *game);
/* True if the game cannot be measured any further. */
bool gg_flow_failed(const struct gg_game_flow *flow);

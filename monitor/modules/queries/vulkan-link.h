#pragma once

#include "monitor/game/game.h"

/* The newest link of the Vulkan layer, or NULL. A part's `features` hook is the first to see it,
 * before it is answered. */
static inline struct gg_link *gg_vulkan_link(const struct gg_game *game)
{
    struct gg_link *newest = NULL;
    for (struct gg_link *link = game->links; link; link = link->next) {
        if (link->hello.api == GG_API_VULKAN)
            newest = link;
    }
    return newest;
}

#pragma once

#include "monitor/game/game.h"

/* The newest link of the Vulkan layer, or NULL. Modules first see a new link in their `features`
 * hook, before the monitor replies to the link's hello. */
static inline struct gg_link *gg_vulkan_link(const struct gg_game *game)
{
    struct gg_link *newest = NULL;
    for (struct gg_link *link = game->links; link; link = link->next) {
        if (link->hello.api == GG_API_VULKAN)
            newest = link;
    }
    return newest;
}

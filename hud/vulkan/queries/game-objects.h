/* What our queries must know of the game's render passes and query pools. */
#pragma once

#include "hud/vulkan/queries/queries.h"

/* How many consecutive queries one query takes under this view mask. */
static inline uint32_t gg_view_count(uint32_t view_mask)
{
    return view_mask ? (uint32_t)__builtin_popcount(view_mask) : 1;
}

/* May be wrong once `queries->tracking_failed` is set. */
uint32_t gg_game_pass_view_count(struct gg_queries *queries, VkRenderPass pass, uint32_t subpass);
bool gg_game_pool_may_have_statistics(struct gg_queries *queries, VkQueryPool pool);

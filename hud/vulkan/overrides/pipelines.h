/* The game's graphics pipelines, and their variants for the overrides. */
#pragma once

#include "hud/vulkan/overrides/overrides.h"

enum {
    GG_SCISSOR_LIMIT = 16 /* no desktop driver has more viewports */
};

struct gg_pipeline_variants {
    struct gg_map_entry entry;
    uint32_t traits;
    VkPipeline variants[GG_OVERRIDES]; /* null where none is needed, or it could not be built */
};

/* Builds the variant of a pipeline or library. `own_traits` leaves out those of the libraries that
 * it links. Returns VK_NULL_HANDLE on failure. */
VkPipeline gg_variant_create(struct gg_overrides *overrides,
                             const VkGraphicsPipelineCreateInfo *info, uint32_t own_traits,
                             enum gg_override override);

/* The scissor's first pixel. A part of the game's scissor cannot draw outside the render area. */
static inline VkRect2D gg_scissor_shrink(VkRect2D scissor)
{
    return (VkRect2D){scissor.offset,
                      {GG_MIN(scissor.extent.width, 1), GG_MIN(scissor.extent.height, 1)}};
}

#include "hud/vulkan/overrides/traits.h"

#include "hud/vulkan/overrides/spirv.h"

#define DYNAMIC_SCISSORS (GG_TRAIT_DYNAMIC_SCISSOR | GG_TRAIT_DYNAMIC_SCISSOR_COUNT)
/* No pipeline may be bound while transform feedback is active, so every override spares it. */
#define RASTER_WRITES (GG_TRAIT_FRAGMENT_WRITES | GG_TRAIT_TRANSFORM_FEEDBACK)

/* Any one trait of each mask is enough. */
static const struct rule {
    uint32_t spared_by, changed_by_variant, changed_by_commands;
} rules[GG_OVERRIDES] = {
    [GG_OVERRIDE_NO_DRAWS] = {RASTER_WRITES | GG_TRAIT_GEOMETRY_WRITES, 0, 0},
    [GG_OVERRIDE_SCISSOR] = {RASTER_WRITES, GG_TRAIT_STATIC_SCISSOR, DYNAMIC_SCISSORS},
    [GG_OVERRIDE_FLAT_SHADER] = {RASTER_WRITES, GG_TRAIT_FRAGMENT_SHADER, 0},
    [GG_OVERRIDE_SMALL_TEXTURES] = {RASTER_WRITES, GG_TRAIT_FRAGMENT_SAMPLES, 0},
    [GG_OVERRIDE_WIREFRAME] = {RASTER_WRITES, GG_TRAIT_STATIC_FILL, GG_TRAIT_DYNAMIC_POLYGON_MODE},
};

uint32_t gg_traits_of_shader(VkShaderStageFlagBits stage, uint32_t bits)
{
    if (bits & GG_SPIRV_INVALID)
        return GG_TRAIT_UNREADABLE;
    if (stage == VK_SHADER_STAGE_FRAGMENT_BIT)
        return GG_TRAIT_FRAGMENT_SHADER |
               (bits & GG_SPIRV_SAMPLES ? GG_TRAIT_FRAGMENT_SAMPLES : 0) |
               (bits & GG_SPIRV_WRITES_MEMORY ? GG_TRAIT_FRAGMENT_WRITES : 0);
    return (bits & GG_SPIRV_WRITES_MEMORY ? GG_TRAIT_GEOMETRY_WRITES : 0) |
           (bits & GG_SPIRV_TRANSFORM_FEEDBACK ? GG_TRAIT_TRANSFORM_FEEDBACK : 0);
}

static bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    const VkPipelineDynamicStateCreateInfo *dynamic = info->pDynamicState;
    for (uint32_t i = 0; dynamic && i < dynamic->dynamicStateCount; i++) {
        if (dynamic->pDynamicStates[i] == state)
            return true;
    }
    return false;
}

/* A pointer that Vulkan ignores may be garbage, so this reads only those that must be valid. */
uint32_t gg_traits_of_rasterizer(const VkGraphicsPipelineCreateInfo *info)
{
    if (!is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) &&
        info->pRasterizationState->rasterizerDiscardEnable)
        return GG_TRAIT_DISCARDS;
    uint32_t traits = GG_TRAIT_STATIC_SCISSOR;
    if (is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT))
        traits = GG_TRAIT_DYNAMIC_SCISSOR_COUNT;
    else if (is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR))
        traits = GG_TRAIT_DYNAMIC_SCISSOR;
    if (is_dynamic(info, VK_DYNAMIC_STATE_POLYGON_MODE_EXT))
        traits |= GG_TRAIT_DYNAMIC_POLYGON_MODE;
    else if (info->pRasterizationState->polygonMode == VK_POLYGON_MODE_FILL)
        traits |= GG_TRAIT_STATIC_FILL;
    if (is_dynamic(info, VK_DYNAMIC_STATE_LINE_WIDTH))
        traits |= GG_TRAIT_DYNAMIC_LINE_WIDTH;
    return traits;
}

enum gg_draw_outcome gg_traits_outcome(uint32_t traits, enum gg_override override)
{
    const struct rule *rule = &rules[override];
    if (override == GG_OVERRIDE_NONE)
        return GG_DRAW_UNAFFECTED;
    if (traits & rule->spared_by)
        return GG_DRAW_SPARED;
    if (traits & GG_TRAIT_UNREADABLE)
        return GG_DRAW_MISSED;
    if (override == GG_OVERRIDE_NO_DRAWS)
        return GG_DRAW_OVERRIDDEN;
    const bool changes = traits & (rule->changed_by_variant | rule->changed_by_commands);
    return changes && !(traits & GG_TRAIT_DISCARDS) ? GG_DRAW_OVERRIDDEN : GG_DRAW_UNAFFECTED;
}

bool gg_traits_need_variant(uint32_t traits, enum gg_override override)
{
    return (traits & rules[override].changed_by_variant) &&
           gg_traits_outcome(traits, override) == GG_DRAW_OVERRIDDEN;
}

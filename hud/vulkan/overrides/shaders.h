/* The game's shader modules and shader objects. */
#pragma once

#include "hud/vulkan/overrides/overrides.h"

struct gg_shader_code {
    const uint32_t *words; /* NULL if we have not seen the code */
    size_t size;
};

struct gg_shader_object {
    struct gg_map_entry entry;
    uint32_t traits;
    VkShaderEXT variants[GG_OVERRIDES];
};

/* The code of a pipeline's stage, valid during the call that creates the pipeline. */
struct gg_shader_code gg_shader_code_of(struct gg_overrides *overrides,
                                        const VkPipelineShaderStageCreateInfo *stage);
uint32_t gg_shader_code_traits(struct gg_shader_code code, VkShaderStageFlagBits stage);

/* Returns a fragment shader as the override needs it, for the caller to free; or NULL. */
uint32_t *gg_shader_code_patch(struct gg_shader_code code, const char *entry,
                               enum gg_override override, size_t *new_size);

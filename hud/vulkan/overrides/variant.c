/* Builds a pipeline's variant from a shallow copy of the game's create info. */
#include "hud/vulkan/chain.h"
#include "hud/vulkan/objects.h"
#include "hud/vulkan/overrides/pipelines.h"
#include "hud/vulkan/overrides/shaders.h"
#include "hud/vulkan/overrides/traits.h"

#include <stdlib.h>

#define CAPTURE_DATA_FLAG (UINT64_C(1) << 31) /* VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR */
/* A variant is made alone and in no cache, so it has no parent and must be allowed to compile. */
#define DROPPED_FLAGS                                                                              \
    (VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT |          \
     VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT | CAPTURE_DATA_FLAG)

enum {
    STAGE_LIMIT = 8,
    LIBRARY_LIMIT = 8
};

/* The create info, and all that it points to in place of the game's. */
struct variant {
    struct gg_overrides *overrides;
    enum gg_override override;
    VkGraphicsPipelineCreateInfo info;
    VkPipelineShaderStageCreateInfo stages[STAGE_LIMIT];
    VkPipeline libraries[LIBRARY_LIMIT];
    VkPipelineViewportStateCreateInfo viewports;
    VkRect2D scissors[GG_SCISSOR_LIMIT];
    VkPipelineRasterizationStateCreateInfo rasterizer;
    VkPipelineCreationFeedback feedback, stage_feedback[STAGE_LIMIT];
    uint32_t *code;
    VkShaderModule module;
    void *links[4]; /* flags, feedback, libraries and chained code */
    size_t link_count;
};

/* Returns a writable copy of a structure in the chain, or NULL. */
static void *edit(struct variant *variant, const void **chain, const void *link, size_t size)
{
    return variant->links[variant->link_count++] = gg_chain_copy_link(chain, link, size);
}

static bool drop_flags(struct variant *variant)
{
    VkGraphicsPipelineCreateInfo *info = &variant->info;
    info->flags &= ~(VkPipelineCreateFlags)DROPPED_FLAGS;
    info->basePipelineHandle = VK_NULL_HANDLE;
    info->basePipelineIndex = -1;
    const VkPipelineCreateFlags2CreateInfoKHR *given =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    if (!given || !(given->flags & DROPPED_FLAGS))
        return true;
    VkPipelineCreateFlags2CreateInfoKHR *copy = edit(variant, &info->pNext, given, sizeof *given);
    if (!copy)
        return false;
    copy->flags &= ~DROPPED_FLAGS;
    if (!copy->flags) {
        /* Without a flag the structure is invalid. Those before it are our own copies. */
        const void **link = &info->pNext;
        while (*link != copy)
            link = (const void **)&((VkBaseInStructure *)*link)->pNext;
        *link = copy->pNext;
        info->flags = 0;
    }
    return true;
}

static bool divert_feedback(struct variant *variant)
{
    const VkPipelineCreationFeedbackCreateInfo *given = gg_find_in_chain(
        variant->info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
    if (!given)
        return true;
    VkPipelineCreationFeedbackCreateInfo *copy =
        edit(variant, &variant->info.pNext, given, sizeof *given);
    if (!copy)
        return false;
    copy->pPipelineCreationFeedback = &variant->feedback;
    copy->pPipelineStageCreationFeedbacks = variant->stage_feedback;
    return copy->pipelineStageCreationFeedbackCount <= STAGE_LIMIT;
}

static bool swap_libraries(struct variant *variant)
{
    const VkPipelineLibraryCreateInfoKHR *given =
        gg_find_in_chain(variant->info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    if (!given)
        return true;
    VkPipelineLibraryCreateInfoKHR *copy =
        edit(variant, &variant->info.pNext, given, sizeof *given);
    if (!copy || given->libraryCount > LIBRARY_LIMIT)
        return false;
    copy->pLibraries = variant->libraries;
    for (uint32_t i = 0; i < given->libraryCount; i++) {
        const struct gg_pipeline_variants *library =
            gg_map_find(&variant->overrides->pipelines, (uint64_t)given->pLibraries[i]);
        const bool changes = library && gg_traits_need_variant(library->traits, variant->override);
        variant->libraries[i] =
            changes ? library->variants[variant->override] : given->pLibraries[i];
        if (!variant->libraries[i])
            return false;
    }
    return true;
}

static bool shrink_scissors(struct variant *variant)
{
    variant->viewports = *variant->info.pViewportState;
    if (variant->viewports.scissorCount > GG_SCISSOR_LIMIT)
        return false;
    for (uint32_t i = 0; i < variant->viewports.scissorCount; i++)
        variant->scissors[i] = gg_scissor_shrink(variant->viewports.pScissors[i]);
    variant->viewports.pScissors = variant->scissors;
    variant->info.pViewportState = &variant->viewports;
    return true;
}

static bool draw_lines(struct variant *variant)
{
    variant->rasterizer = *variant->info.pRasterizationState;
    variant->rasterizer.polygonMode = VK_POLYGON_MODE_LINE;
    variant->rasterizer.lineWidth = 1;
    variant->info.pRasterizationState = &variant->rasterizer;
    return variant->overrides->has_line_mode;
}

static bool patch_stage(struct variant *variant, VkPipelineShaderStageCreateInfo *stage)
{
    size_t size = 0;
    variant->code = gg_shader_code_patch(gg_shader_code_of(variant->overrides, stage), stage->pName,
                                         variant->override, &size);
    if (!variant->code)
        return false;
    if (stage->module) {
        const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                               .codeSize = size, .pCode = variant->code};
        GG_CREATE(variant->overrides->device, CreateShaderModule, &info, &variant->module);
        stage->module = variant->module;
        return variant->module != VK_NULL_HANDLE;
    }
    const void *given = gg_find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    VkShaderModuleCreateInfo *copy = edit(variant, &stage->pNext, given, sizeof *copy);
    if (copy) {
        copy->codeSize = size;
        copy->pCode = variant->code;
    }
    return copy;
}

static bool patch_fragment_shader(struct variant *variant)
{
    VkGraphicsPipelineCreateInfo *info = &variant->info;
    if (info->stageCount > STAGE_LIMIT)
        return false;
    info->pStages =
        memcpy(variant->stages, info->pStages, info->stageCount * sizeof *info->pStages);
    for (uint32_t i = 0; i < info->stageCount; i++) {
        if (variant->stages[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT)
            return patch_stage(variant, &variant->stages[i]);
    }
    return false;
}

VkPipeline gg_variant_create(struct gg_overrides *overrides,
                             const VkGraphicsPipelineCreateInfo *info, uint32_t own_traits,
                             enum gg_override override)
{
    static bool (*const changes[GG_OVERRIDES])(struct variant *) = {
        [GG_OVERRIDE_SCISSOR] = shrink_scissors,
        [GG_OVERRIDE_FLAT_SHADER] = patch_fragment_shader,
        [GG_OVERRIDE_SMALL_TEXTURES] = patch_fragment_shader,
        [GG_OVERRIDE_WIREFRAME] = draw_lines,
    };
    const struct gg_device_state *device = overrides->device;
    struct variant variant = {.overrides = overrides, .override = override, .info = *info};
    const bool described =
        drop_flags(&variant) && divert_feedback(&variant) && swap_libraries(&variant) &&
        (!gg_traits_need_variant(own_traits, override) || changes[override](&variant));
    VkPipeline made = VK_NULL_HANDLE;
    if (described && device->vk.CreateGraphicsPipelines(device->handle, VK_NULL_HANDLE, 1,
                                                        &variant.info, NULL, &made) != VK_SUCCESS)
        made = VK_NULL_HANDLE;
    if (variant.module)
        device->vk.DestroyShaderModule(device->handle, variant.module, NULL);
    free(variant.code);
    for (size_t i = 0; i < variant.link_count; i++)
        free(variant.links[i]);
    return made;
}

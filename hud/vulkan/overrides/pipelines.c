#include "hud/vulkan/overrides/pipelines.h"

#include "hud/vulkan/overrides/shaders.h"
#include "hud/vulkan/overrides/traits.h"

#include <stdlib.h>

#define GEOMETRY_PART VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
#define SHADER_PARTS (GEOMETRY_PART | VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)

static const VkPipelineLibraryCreateInfoKHR *libraries_of(const VkGraphicsPipelineCreateInfo *info)
{
    static const VkPipelineLibraryCreateInfoKHR none = {0};
    const VkPipelineLibraryCreateInfoKHR *libraries =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    return libraries ? libraries : &none;
}

/* The parts with shaders that `info` itself describes. Without any, Vulkan ignores its stages. */
static VkGraphicsPipelineLibraryFlagsEXT shader_parts_of(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (parts)
        return parts->flags & SHADER_PARTS;
    const VkPipelineCreateFlags2CreateInfoKHR *flags =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    const bool is_library =
        (flags ? flags->flags : info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    return is_library || libraries_of(info)->libraryCount ? 0 : SHADER_PARTS;
}

/* Binaries replace the code of the stages, and shader groups add to it. */
static bool hides_code(const VkGraphicsPipelineCreateInfo *info)
{
    const struct gg_counted_link *binaries =
        gg_find_in_chain(info->pNext, GG_STRUCTURE_TYPE_PIPELINE_BINARY_INFO);
    return (binaries && binaries->count) ||
           gg_find_in_chain(info->pNext,
                            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV);
}

static uint32_t own_traits_of(struct gg_overrides *overrides,
                              const VkGraphicsPipelineCreateInfo *info)
{
    if (hides_code(info))
        return GG_TRAIT_UNREADABLE;
    const VkGraphicsPipelineLibraryFlagsEXT parts = shader_parts_of(info);
    uint32_t traits = parts & GEOMETRY_PART ? gg_traits_of_rasterizer(info) : 0;
    for (uint32_t i = 0; parts && i < info->stageCount; i++) {
        const VkPipelineShaderStageCreateInfo *stage = &info->pStages[i];
        traits |= gg_shader_code_traits(gg_shader_code_of(overrides, stage), stage->stage);
    }
    return traits;
}

static void add_pipeline(struct gg_overrides *overrides, const VkGraphicsPipelineCreateInfo *info,
                         VkPipeline handle)
{
    struct gg_pipeline_variants *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline)
        return;
    const uint32_t own_traits = pipeline->traits = own_traits_of(overrides, info);
    const VkPipelineLibraryCreateInfoKHR *libraries = libraries_of(info);
    for (uint32_t i = 0; i < libraries->libraryCount; i++) {
        const struct gg_pipeline_variants *library =
            gg_map_find(&overrides->pipelines, (uint64_t)libraries->pLibraries[i]);
        pipeline->traits |= library ? library->traits : GG_TRAIT_UNREADABLE;
    }
    for (enum gg_override override = 0; override < GG_OVERRIDES; override++) {
        if (gg_traits_need_variant(pipeline->traits, override))
            pipeline->variants[override] = gg_variant_create(overrides, info, own_traits, override);
    }
    gg_map_add(&overrides->pipelines, &pipeline->entry, (uint64_t)handle);
}

static bool uses_identifiers(const VkGraphicsPipelineCreateInfo *info)
{
    const uint32_t count = !hides_code(info) && shader_parts_of(info) ? info->stageCount : 0;
    for (uint32_t i = 0; i < count; i++) {
        const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier = gg_find_in_chain(
            info->pStages[i].pNext,
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
        if (identifier && identifier->identifierSize)
            return true;
    }
    return false;
}

/* An identifier names code in the driver's cache, where we cannot read it. That cache may always
 * miss, so we answer as if it had, and the game asks again with the code. */
static bool refuse_identifiers(uint32_t count, const VkGraphicsPipelineCreateInfo *infos,
                               VkPipeline *made)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!uses_identifiers(&infos[i]))
            return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        made[i] = VK_NULL_HANDLE;
        const VkPipelineCreationFeedbackCreateInfo *feedback = gg_find_in_chain(
            infos[i].pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
        if (!feedback)
            continue;
        feedback->pPipelineCreationFeedback->flags = 0;
        for (uint32_t stage = 0; stage < feedback->pipelineStageCreationFeedbackCount; stage++)
            feedback->pPipelineStageCreationFeedbacks[stage].flags = 0;
    }
    return count > 0;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache,
                                                       uint32_t count,
                                                       const VkGraphicsPipelineCreateInfo *infos,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkPipeline *made)
{
    struct gg_overrides *overrides = gg_overrides_of(handle);
    if (refuse_identifiers(count, infos, made))
        return VK_PIPELINE_COMPILE_REQUIRED;
    const VkResult result =
        overrides->next.CreateGraphicsPipelines(handle, cache, count, infos, allocator, made);
    for (uint32_t i = 0; result >= VK_SUCCESS && i < count; i++) {
        if (made[i])
            add_pipeline(overrides, &infos[i], made[i]);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pipeline(VkDevice handle, VkPipeline destroyed,
                                                   const VkAllocationCallbacks *allocator)
{
    struct gg_overrides *overrides = gg_overrides_of(handle);
    struct gg_pipeline_variants *pipeline =
        gg_map_remove(&overrides->pipelines, (uint64_t)destroyed);
    for (size_t i = 0; pipeline && i < GG_OVERRIDES; i++) {
        if (pipeline->variants[i])
            overrides->device->vk.DestroyPipeline(handle, pipeline->variants[i], NULL);
    }
    free(pipeline);
    overrides->next.DestroyPipeline(handle, destroyed, allocator);
}

const struct gg_vulkan_hook gg_override_pipeline_hooks[] = {
    GG_HOOK(CreateGraphicsPipelines, create_pipelines),
    GG_HOOK(DestroyPipeline, destroy_pipeline),
    {0},
};

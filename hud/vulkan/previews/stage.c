#include "hud/vulkan/previews/stage.h"

#include <stdlib.h>

static void read_features(struct gg_preview_stage *stage, const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceVulkan12Features *core =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    stage->has_separate_depth_layouts =
        core ? core->separateDepthStencilLayouts
             : gg_has_first_feature(
                   info->pNext,
                   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SEPARATE_DEPTH_STENCIL_LAYOUTS_FEATURES);
    stage->has_slice_layouts = gg_has_first_feature(
        info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_9_FEATURES_KHR);
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *queues = &info->pQueueCreateInfos[i];
        if (queues->queueFamilyIndex >= GG_MAX_QUEUE_FAMILIES ||
            stage->device->physical.families[queues->queueFamilyIndex].queueFlags &
                VK_QUEUE_GRAPHICS_BIT)
            stage->graphics_queues += queues->queueCount;
    }
}

static bool enable_dynamic_rendering(const struct gg_physical *physical,
                                     struct gg_create_info *create_info)
{
    /* Each depends on those before it. */
    static const struct {
        const char *name;
        uint32_t core_since;
    } extensions[] = {
        {VK_KHR_MULTIVIEW_EXTENSION_NAME, VK_API_VERSION_1_1},
        {VK_KHR_MAINTENANCE_2_EXTENSION_NAME, VK_API_VERSION_1_1},
        {VK_KHR_CREATE_RENDERPASS_2_EXTENSION_NAME, VK_API_VERSION_1_2},
        {VK_KHR_DEPTH_STENCIL_RESOLVE_EXTENSION_NAME, VK_API_VERSION_1_2},
        {VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME, VK_API_VERSION_1_3},
    };
    if (physical->api_version < VK_API_VERSION_1_3 &&
        !gg_physical_has_extension(physical, VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME))
        return false;
    for (size_t i = 0; i < GG_COUNT(extensions); i++) {
        if (physical->api_version < extensions[i].core_since &&
            !gg_create_info_enable_extension(create_info, extensions[i].name))
            return false;
    }
    return gg_create_info_enable_dynamic_rendering(create_info);
}

#define MAPS(stage)                                                                                \
    {                                                                                              \
        &(stage)->images, &(stage)->views, &(stage)->render_passes, &(stage)->framebuffers,        \
            &(stage)->command_buffers                                                              \
    }

static void *create(struct gg_device_state *device, struct gg_create_info *create_info)
{
    struct gg_preview_stage *stage = device->queries ? calloc(1, sizeof *stage) : NULL;
    if (!stage)
        return NULL;
    stage->device = device;
    struct gg_map *maps[] = MAPS(stage);
    for (size_t i = 0; i < GG_COUNT(maps); i++)
        gg_map_init(maps[i]);
    pthread_mutex_init(&stage->lock, NULL);
    read_features(stage, &create_info->info);
    stage->enables_rendering = enable_dynamic_rendering(&device->physical, create_info);
    return stage;
}

static void start(void *state, bool has_additions)
{
    struct gg_preview_stage *stage = state;
    const struct gg_device_state *device = stage->device;
#define LOAD_NEXT(name)                                                                            \
    stage->next.name = (PFN_vk##name)gg_stage_find_next(device, GG_STAGE_PREVIEWS, "vk" #name);
#define LOAD_OWN(name)                                                                             \
    stage->own.name = (PFN_vk##name)device->vk.GetDeviceProcAddr(device->handle, "vk" #name);
    GG_PREVIEW_NEXT_CALLS(LOAD_NEXT)
    GG_PREVIEW_OWN_CALLS(LOAD_OWN)
    if (!stage->enables_rendering || !has_additions)
        return;
    const bool core = device->physical.api_version >= VK_API_VERSION_1_3;
    stage->own.CmdBeginRendering =
        core ? device->vk.CmdBeginRendering : device->vk.CmdBeginRenderingKHR;
    stage->own.CmdEndRendering = core ? device->vk.CmdEndRendering : device->vk.CmdEndRenderingKHR;
}

static PFN_vkVoidFunction find_hook(void *state, const char *name, PFN_vkVoidFunction next)
{
    (void)state, (void)next;
    PFN_vkVoidFunction hook = gg_find_hook(gg_preview_image_hooks, name);
    hook = hook ? hook : gg_find_hook(gg_preview_render_pass_hooks, name);
    return hook ? hook : gg_find_hook(gg_preview_command_hooks, name);
}

/* The resources have gone with the recordings that used them. */
static void destroy(void *state)
{
    struct gg_preview_stage *stage = state;
    struct gg_map *maps[] = MAPS(stage);
    for (size_t i = 0; i < GG_COUNT(maps); i++)
        gg_map_finish(maps[i], free);
    pthread_mutex_destroy(&stage->lock);
    free(stage);
}

const struct gg_stage_type gg_previews_stage = {.features = GG_FEATURE_CAPTURE,
                                                .create = create,
                                                .start = start,
                                                .find_hook = find_hook,
                                                .destroy = destroy};

#include "hud/vulkan/overrides/recording.h"

#include <stdlib.h>

static bool enable_line_mode(const struct gg_physical *physical, struct gg_create_info *create_info)
{
    VkPhysicalDeviceFeatures features;
    physical->instance->vk.GetPhysicalDeviceFeatures(physical->handle, &features);
    return features.fillModeNonSolid &&
           gg_create_info_enable_core_feature(create_info,
                                              offsetof(VkPhysicalDeviceFeatures, fillModeNonSolid));
}

static void *create(struct gg_device_state *device, struct gg_create_info *create_info)
{
    struct gg_overrides *overrides = calloc(1, sizeof *overrides);
    if (!overrides)
        return NULL;
    overrides->device = device;
    overrides->has_line_mode = enable_line_mode(&device->physical, create_info);
    overrides->has_line_options =
        gg_extension_list_has(&create_info->extensions, "VK_EXT_line_rasterization") ||
        gg_extension_list_has(&create_info->extensions, "VK_KHR_line_rasterization");
    gg_map_init(&overrides->modules);
    gg_map_init(&overrides->shaders);
    gg_map_init(&overrides->pipelines);
    gg_map_init(&overrides->pools);
    gg_map_init(&overrides->buffers);
    gg_map_init(&overrides->views);
    gg_map_init(&overrides->framebuffers);
    gg_map_init(&overrides->render_passes);
    pthread_mutex_init(&overrides->targets_lock, NULL);
    return overrides;
}

static void start(void *state, bool has_additions)
{
    struct gg_overrides *overrides = state;
    const struct gg_device_state *device = overrides->device;
    overrides->has_line_mode &= has_additions;
#define LOAD(name)                                                                                 \
    overrides->next.name = (PFN_vk##name)gg_stage_find_next(device, GG_STAGE_OVERRIDES, "vk" #name);
    GG_OVERRIDE_CALLS(LOAD)
    for (size_t i = 0; gg_override_draw_hooks[i].name; i++)
        overrides->next.draws[i] =
            gg_stage_find_next(device, GG_STAGE_OVERRIDES, gg_override_draw_hooks[i].name);
    overrides->destroy_own_shader =
        (PFN_vkDestroyShaderEXT)device->vk.GetDeviceProcAddr(device->handle, "vkDestroyShaderEXT");
}

static PFN_vkVoidFunction find_hook(void *state, const char *name, PFN_vkVoidFunction next)
{
    (void)state, (void)next;
    static const struct gg_vulkan_hook *const tables[] = {
        gg_override_shader_hooks, gg_override_pipeline_hooks, gg_override_buffer_hooks,
        gg_override_state_hooks,  gg_override_draw_hooks,     gg_override_generated_hooks,
        gg_override_target_hooks, gg_override_pass_hooks};
    PFN_vkVoidFunction hook = NULL;
    for (size_t i = 0; !hook && i < GG_COUNT(tables); i++)
        hook = gg_find_hook(tables[i], name);
    return hook;
}

/* The variants of objects that the game has leaked go with the device, as those objects do. */
static void destroy(void *state)
{
    struct gg_overrides *overrides = state;
    gg_map_finish(&overrides->modules, free);
    gg_map_finish(&overrides->shaders, free);
    gg_map_finish(&overrides->pipelines, free);
    gg_map_finish(&overrides->pools, free);
    gg_map_finish(&overrides->buffers, gg_override_recording_free);
    gg_map_finish(&overrides->views, free);
    gg_map_finish(&overrides->framebuffers, free);
    gg_map_finish(&overrides->render_passes, free);
    pthread_mutex_destroy(&overrides->targets_lock);
    free(overrides);
}

const struct gg_stage_type gg_overrides_stage = {.features = GG_FEATURE_OVERRIDES,
                                                 .create = create,
                                                 .start = start,
                                                 .find_hook = find_hook,
                                                 .destroy = destroy};

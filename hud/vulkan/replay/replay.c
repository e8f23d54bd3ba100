#include "hud/vulkan/replay/replay.h"

#include "hud/vulkan/replay/commands.h"
#include "hud/vulkan/replay/labels.h"
#include "hud/vulkan/replay/submit.h"
#include "hud/vulkan/replay/substitutes.h"
#include "hud/vulkan/replay/templates.h"
#include "hud/vulkan/replay/unknown.h"

#include <stdlib.h>
#include <string.h>

static void *create(struct gg_device_state *device, struct gg_create_info *create_info)
{
    (void)create_info;
    struct gg_replay *replay = calloc(1, sizeof *replay);
    if (!replay)
        return NULL;
    replay->device = device;
    gg_map_init(&replay->pools);
    gg_map_init(&replay->buffers);
    gg_map_init(&replay->templates);
    gg_held_objects_init(&replay->held, replay);
    pthread_mutex_init(&replay->lock, NULL);
    return replay;
}

/* Before the version of Vulkan that took a function in, a device has only the extension's name. */
static PFN_vkVoidFunction find_next(const struct gg_replay *replay, const char *name,
                                    const char *extension_name)
{
    PFN_vkVoidFunction next = gg_stage_find_next(replay->device, GG_STAGE_REPLAY, extension_name);
    return next ? next : gg_stage_find_next(replay->device, GG_STAGE_REPLAY, name);
}

static void start(void *state, bool has_additions)
{
    (void)has_additions;
    struct gg_replay *replay = state;
#define LOAD(name)                                                                                 \
    replay->next.name = (PFN_vk##name)find_next(replay, "vk" #name, "vk" #name "KHR");
    GG_REPLAY_CALLS(LOAD)
    gg_labels_start(replay);
}

/* Our objects go through the stages below, whose hooks no longer find the device at `stop`. */
static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle,
                                                 const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    struct gg_replay *replay = gg_replay_of(handle);
    replay->device->vk.DeviceWaitIdle(handle);
    gg_flights_finish(replay);
    gg_buffers_finish(replay);
    gg_substitutes_finish(replay);
    replay->next.DestroyDevice(handle, allocator);
}

static PFN_vkVoidFunction find_hook(void *state, const char *name, PFN_vkVoidFunction next)
{
    static const struct gg_vulkan_hook own_hooks[] = {GG_HOOK(DestroyDevice, destroy_device), {0}};
    static const struct gg_vulkan_hook *const tables[] = {
        own_hooks,     gg_buffer_hooks,   gg_secondary_hooks,
        gg_held_hooks, gg_template_hooks, gg_replay_submit_hooks,
    };
    PFN_vkVoidFunction hook = NULL;
    for (size_t i = 0; !hook && i < GG_COUNT(tables); i++)
        hook = gg_find_hook(tables[i], name);
    if (hook || strncmp(name, "vkCmd", strlen("vkCmd")) != 0)
        return hook;
    hook = gg_hook_known_command(state, name, next);
    return hook ? hook : gg_hook_unknown_command(state, name, next);
}

static void destroy(void *state)
{
    struct gg_replay *replay = state;
    gg_map_finish(&replay->pools, free);
    gg_map_finish(&replay->buffers, free);
    gg_map_finish(&replay->templates, free);
    gg_held_objects_finish(&replay->held);
    for (size_t i = 0; i < GG_COUNT(replay->unknown_commands); i++)
        free(replay->unknown_commands[i].name);
    pthread_mutex_destroy(&replay->lock);
    free(replay);
}

const struct gg_stage_type gg_replay_stage = {
    .features = GG_FEATURE_CAPTURE | GG_FEATURE_OVERRIDES,
    .create = create,
    .start = start,
    .find_hook = find_hook,
    .destroy = destroy,
};

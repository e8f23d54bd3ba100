#include "hud/vulkan/replay/held.h"

#include "hud/vulkan/replay/replay.h"
#include "hud/vulkan/replay/templates.h"

#include <stdlib.h>

void gg_held_objects_init(struct gg_held_objects *objects, struct gg_replay *replay)
{
    objects->replay = replay;
    pthread_mutex_init(&objects->lock, NULL);
    for (size_t i = 0; i < GG_HELD_TYPES; i++)
        gg_map_init(&objects->maps[i]);
}

void gg_held_objects_finish(struct gg_held_objects *objects)
{
    for (size_t i = 0; i < GG_HELD_TYPES; i++)
        gg_map_finish(&objects->maps[i], free);
    pthread_mutex_destroy(&objects->lock);
}

struct gg_held *gg_held_acquire(struct gg_held_objects *objects, enum gg_held_type type,
                                uint64_t handle)
{
    pthread_mutex_lock(&objects->lock);
    struct gg_held *object = gg_map_find(&objects->maps[type], handle);
    if (!object && (object = calloc(1, sizeof *object))) {
        object->type = type;
        gg_map_add(&objects->maps[type], &object->entry, handle);
    }
    if (object)
        object->holders++;
    pthread_mutex_unlock(&objects->lock);
    return object;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): handles are pointers only on 64-bit systems */
static void destroy(struct gg_replay *replay, enum gg_held_type type, uint64_t handle,
                    const VkAllocationCallbacks *allocator)
{
    VkDevice device = replay->device->handle;
    if (type == GG_HELD_LAYOUT)
        replay->next.DestroyPipelineLayout(device, (VkPipelineLayout)handle, allocator);
    else if (type == GG_HELD_RENDER_PASS)
        replay->next.DestroyRenderPass(device, (VkRenderPass)handle, allocator);
    else
        gg_template_destroy(replay, (VkDescriptorUpdateTemplate)handle, allocator);
}
/* NOLINTEND(performance-no-int-to-ptr) */

void gg_held_release(struct gg_held_objects *objects, struct gg_held *object)
{
    pthread_mutex_lock(&objects->lock);
    const bool is_last = --object->holders == 0;
    if (is_last && !object->is_gone)
        gg_map_remove(&objects->maps[object->type], object->entry.key);
    pthread_mutex_unlock(&objects->lock);
    if (!is_last)
        return;
    for (uint32_t i = 0; i < object->owed_destructions; i++)
        destroy(objects->replay, object->type, object->entry.key, NULL);
    free(object);
}

/* The game's allocator may not outlive this call, so an object that has one goes at once. The
 * replay's lock keeps that from happening in the middle of a playback. */
static void destroy_when_free(VkDevice device, enum gg_held_type type, uint64_t handle,
                              const VkAllocationCallbacks *allocator)
{
    struct gg_replay *replay = gg_replay_of(device);
    struct gg_held_objects *objects = &replay->held;
    if (allocator)
        pthread_mutex_lock(&replay->lock);
    pthread_mutex_lock(&objects->lock);
    struct gg_held *object = allocator ? gg_map_remove(&objects->maps[type], handle)
                                       : gg_map_find(&objects->maps[type], handle);
    if (object && allocator)
        object->is_gone = true;
    else if (object)
        object->owed_destructions++;
    pthread_mutex_unlock(&objects->lock);
    if (allocator)
        pthread_mutex_unlock(&replay->lock);
    if (allocator || !object)
        destroy(replay, type, handle, allocator);
}

#define DESTROY_HOOK(Object, type)                                                                 \
    static VKAPI_ATTR void VKAPI_CALL destroy_##Object(VkDevice device, Vk##Object handle,         \
                                                       const VkAllocationCallbacks *allocator)     \
    {                                                                                              \
        destroy_when_free(device, type, (uint64_t)handle, allocator);                              \
    }

DESTROY_HOOK(PipelineLayout, GG_HELD_LAYOUT)
DESTROY_HOOK(RenderPass, GG_HELD_RENDER_PASS)
DESTROY_HOOK(DescriptorUpdateTemplate, GG_HELD_TEMPLATE)

const struct gg_vulkan_hook gg_held_hooks[] = {
    GG_HOOK(DestroyPipelineLayout, destroy_PipelineLayout),
    GG_HOOK(DestroyRenderPass, destroy_RenderPass),
    GG_HOOK(DestroyDescriptorUpdateTemplate, destroy_DescriptorUpdateTemplate),
    GG_HOOK(DestroyDescriptorUpdateTemplateKHR, destroy_DescriptorUpdateTemplate),
    {0},
};

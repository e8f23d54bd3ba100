/* Tracks the game's command pools and buffers. */
#include "hud/vulkan/queries/recording.h"

#include "hud/common/capture.h"
#include "hud/common/frame.h"
#include "hud/vulkan/hooks.h"
#include "hud/vulkan/objects.h"
#include "hud/vulkan/queries/counting.h"
#include "hud/vulkan/record-mode.h"

#include <stdlib.h>
#include <string.h>

/* Needs no lock: Vulkan makes the game synchronize a command pool and its buffers. */
struct command_pool {
    struct gg_map_entry entry;
    uint32_t family;
    struct gg_command_recording *recordings;
};

struct gg_command_recording *gg_command_recording_find(struct gg_queries *queries,
                                                       VkCommandBuffer commands)
{
    return queries ? gg_map_find(&queries->recordings, (uintptr_t)commands) : NULL;
}

static void end_lease(struct gg_command_recording *recording)
{
    gg_counters_end_lease(&recording->queries->counters, &recording->lease);
}

static void clear(struct gg_command_recording *recording)
{
    gg_node_list_clear(&recording->state.nodes);
    gg_query_list_clear(&recording->state.timestamps, recording->queries);
    gg_query_list_clear(&recording->state.statistics, recording->queries);
    memset(&recording->state, 0, sizeof recording->state);
}

void gg_command_recording_destroy(void *object)
{
    struct gg_command_recording *recording = object;
    clear(recording);
    end_lease(recording);
    *recording->link = recording->next;
    if (recording->next)
        recording->next->link = recording->link;
    free(recording);
}

static bool can_measure(const struct gg_device_state *device, const VkCommandPoolCreateInfo *info)
{
    if (info->queueFamilyIndex >= GG_MAX_QUEUE_FAMILIES ||
        (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT))
        return false;
    const VkQueueFamilyProperties *family = &device->physical.families[info->queueFamilyIndex];
    return family->timestampValidBits && (family->queueFlags & GG_SHADER_QUEUES);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice handle,
                                                  const VkCommandPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkCommandPool *created)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const VkResult result = device->vk.CreateCommandPool(handle, info, allocator, created);
    struct command_pool *pool =
        result == VK_SUCCESS && can_measure(device, info) ? calloc(1, sizeof *pool) : NULL;
    if (pool) {
        pool->family = info->queueFamilyIndex;
        gg_map_add(&device->queries->pools, &pool->entry, (uint64_t)*created);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice handle, VkCommandPool object,
                                               const VkAllocationCallbacks *allocator)
{
    const struct gg_device_state *device = gg_device_of(handle);
    struct command_pool *pool = gg_map_remove(&device->queries->pools, (uint64_t)object);
    for (struct gg_command_recording *recording = pool ? pool->recordings : NULL, *next; recording;
         recording = next) {
        next = recording->next;
        gg_map_remove(&device->queries->recordings, recording->entry.key);
        gg_command_recording_destroy(recording);
    }
    free(pool);
    device->vk.DestroyCommandPool(handle, object, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_buffers(VkDevice handle,
                                                       const VkCommandBufferAllocateInfo *info,
                                                       VkCommandBuffer *created)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const VkResult result = device->vk.AllocateCommandBuffers(handle, info, created);
    struct command_pool *pool = gg_map_find(&device->queries->pools, (uint64_t)info->commandPool);
    if (result != VK_SUCCESS || !pool)
        return result;
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        struct gg_command_recording *recording = malloc(sizeof *recording);
        if (!recording)
            break;
        *recording = (struct gg_command_recording){
            .next = pool->recordings,
            .link = &pool->recordings,
            .queries = device->queries,
            .handle = created[i],
            .pool = info->commandPool,
            .family = pool->family,
            .is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY};
        if (recording->next)
            recording->next->link = &recording->next;
        pool->recordings = recording;
        gg_map_add(&device->queries->recordings, &recording->entry, (uintptr_t)created[i]);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                               const VkCommandBuffer *object)
{
    const struct gg_device_state *device = gg_device_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        struct gg_command_recording *recording =
            gg_map_remove(&device->queries->recordings, (uintptr_t)object[i]);
        if (recording && recording->reset)
            device->vk.FreeCommandBuffers(handle, pool, 1, &recording->reset);
        if (recording)
            gg_command_recording_destroy(recording);
    }
    device->vk.FreeCommandBuffers(handle, pool, count, object);
}

/* A reset buffer may lie unused for long, and must not keep the profiling lock held. */
static VKAPI_ATTR VkResult VKAPI_CALL reset_pool(VkDevice handle, VkCommandPool object,
                                                 VkCommandPoolResetFlags flags)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const struct command_pool *pool = gg_map_find(&device->queries->pools, (uint64_t)object);
    for (struct gg_command_recording *recording = pool ? pool->recordings : NULL; recording;
         recording = recording->next)
        end_lease(recording);
    return device->vk.ResetCommandPool(handle, object, flags);
}

static VKAPI_ATTR VkResult VKAPI_CALL reset_buffer(VkCommandBuffer commands,
                                                   VkCommandBufferResetFlags flags)
{
    const struct gg_device_state *device = gg_device_of(commands);
    struct gg_command_recording *recording = gg_command_recording_find(device->queries, commands);
    if (recording)
        end_lease(recording);
    return device->vk.ResetCommandBuffer(commands, flags);
}

static bool record_reset(struct gg_command_recording *recording)
{
    const struct gg_device_state *device = recording->queries->device;
    const struct gg_recorded_state *state = &recording->state;
    if (!recording->reset)
        recording->reset = gg_allocate_commands(device, recording->pool);
    if (!gg_begin_commands(device, recording->reset,
                           state->simultaneous ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0))
        return false;
    gg_query_list_record_resets(&state->timestamps, &device->vk, recording->reset);
    gg_query_list_record_resets(&state->statistics, &device->vk, recording->reset);
    return device->vk.EndCommandBuffer(recording->reset) == VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL end_buffer(VkCommandBuffer commands)
{
    const struct gg_device_state *device = gg_device_of(commands);
    struct gg_command_recording *recording = gg_command_recording_find(device->queries, commands);
    if (!recording)
        return device->vk.EndCommandBuffer(commands);
    gg_counting_end(recording);
    const VkResult result = device->vk.EndCommandBuffer(commands);
    /* A buffer without queries, such as an upload's, must not keep the profiling lock held. */
    if (!recording->lease.count)
        end_lease(recording);
    if (result != VK_SUCCESS)
        return result;
    /* Queries that are not reset may hang the GPU, so such a buffer must not be submitted. */
    const bool needs_reset =
        !recording->is_secondary && gg_command_recording_has_queries(recording);
    if (recording->state.lacks_resets || (needs_reset && !record_reset(recording)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    return VK_SUCCESS;
}

static bool is_feature_wanted(const struct gg_queries *queries, uint32_t feature)
{
    return (queries->features & feature) && gg_link_wants(feature);
}

static bool has_several_queues(const struct gg_device_state *device, uint32_t family)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < device->queue_count; i++)
        count += device->queues[i].family == family;
    return count > 1;
}

static enum gg_query_problem lease_counters(struct gg_command_recording *recording)
{
    struct gg_counters *counters = &recording->queries->counters;
    struct gg_recorded_state *state = &recording->state;
    const bool for_frames = is_feature_wanted(recording->queries, GG_FEATURE_COUNTERS);
    if (counters->problem)
        return counters->problem;
    if (recording->family != counters->selection.family)
        return GG_QUERY_OTHER_QUEUE;
    if (recording->is_secondary)
        return GG_QUERY_SECONDARY;
    if (state->no_queries)
        return state->no_queries;
    /* Without previews, the buffer may last for the whole game, and its lease would too. */
    state->counts_draws = state->level == GG_LEVEL_DRAWS && gg_record_mode().previews &&
                          is_feature_wanted(recording->queries, GG_FEATURE_CAPTURE_COUNTERS);
    if (!for_frames && !state->counts_draws)
        return GG_QUERY_RECORDED_BEFORE;
    /* DXVK keeps a buffer begun on every device. On a spare one, that would hold the lock for good,
     * and keep it from the device that draws. */
    const struct gg_device_state *device = recording->queries->device;
    if (device->description.translator && !device->had_swapchain)
        return GG_QUERY_NO_WINDOW;
    return gg_counters_begin_lease(counters, &recording->lease,
                                   for_frames ? GG_LEASE_FRAMES : GG_LEASE_CAPTURES);
}

/* A query may run only once between two resets. A simultaneous-use buffer may run on two queues at
 * once, and a secondary one may even run twice in one pass. */
static bool may_run_without_reset(const struct gg_command_recording *recording)
{
    return recording->state.simultaneous &&
           ((recording->is_secondary && !gg_record_mode().is_private) ||
            has_several_queues(recording->queries->device, recording->family));
}

static void begin_recording(struct gg_command_recording *recording, VkCommandBufferUsageFlags usage)
{
    const struct gg_queries *queries = recording->queries;
    struct gg_recorded_state *state = &recording->state;
    clear(recording);
    end_lease(recording);
    state->view_count = 1;
    state->simultaneous = usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    if (may_run_without_reset(recording))
        state->no_queries = GG_QUERY_SIMULTANEOUS;
    if (is_feature_wanted(queries, GG_FEATURE_CAPTURE))
        state->level = gg_record_mode().level;
    if (state->level == GG_LEVEL_DRAWS)
        gg_frame_add_flags(GG_PRESENT_CAPTURE);
    state->no_counters = (uint8_t)lease_counters(recording);
    if (!queries->has_statistics)
        state->no_statistics = GG_QUERY_UNSUPPORTED;
    else if (state->level != GG_LEVEL_DRAWS && !is_feature_wanted(queries, GG_FEATURE_STATISTICS))
        state->no_statistics = GG_QUERY_RECORDED_BEFORE;
}

static void inherit(struct gg_command_recording *recording, const VkCommandBufferBeginInfo *info)
{
    const VkCommandBufferInheritanceInfo *inherited = info->pInheritanceInfo;
    /* It may then run inside a statistics query of the game's, where it must not begin one. */
    if (inherited->pipelineStatistics)
        gg_keep_first_problem(&recording->state.no_statistics, GG_QUERY_OWN_QUERIES);
    if (!(info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT))
        return;
    const VkCommandBufferInheritanceRenderingInfo *rendering = gg_find_in_chain(
        inherited->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    gg_scope_continue_pass(recording,
                           (struct gg_pass_info){.handle = inherited->renderPass,
                                                 .view_mask = rendering ? rendering->viewMask : 0,
                                                 .subpass = inherited->subpass});
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer commands,
                                                   const VkCommandBufferBeginInfo *info)
{
    const struct gg_device_state *device = gg_device_of(commands);
    struct gg_command_recording *recording = gg_command_recording_find(device->queries, commands);
    if (recording)
        begin_recording(recording, info->flags);
    const VkResult result = device->vk.BeginCommandBuffer(commands, info);
    if (result == VK_SUCCESS && recording && recording->is_secondary && info->pInheritanceInfo)
        inherit(recording, info);
    return result;
}

const struct gg_vulkan_hook gg_lifetime_hooks[] = {
    GG_HOOK(CreateCommandPool, create_pool),
    GG_HOOK(DestroyCommandPool, destroy_pool),
    GG_HOOK(AllocateCommandBuffers, allocate_buffers),
    GG_HOOK(FreeCommandBuffers, free_buffers),
    GG_HOOK(ResetCommandPool, reset_pool),
    GG_HOOK(ResetCommandBuffer, reset_buffer),
    GG_HOOK(BeginCommandBuffer, begin_buffer),
    GG_HOOK(EndCommandBuffer, end_buffer),
    {0},
};

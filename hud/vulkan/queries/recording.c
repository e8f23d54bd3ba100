/* Tracks the game's command buffers, and the passes and query pools that restrict our queries. */
#include "hud/vulkan/queries/recording.h"

#include "hud/common/frame.h"
#include "hud/vulkan/capture/capture.h"
#include "hud/vulkan/hooks.h"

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

struct gg_command_recording *
gg_command_recording_at(struct gg_queries *queries, struct gg_batch_buffers buffers, uint32_t index)
{
    const char *item = buffers.items + index * buffers.stride;
    return gg_command_recording_find(queries, *(const VkCommandBuffer *)(item + buffers.offset));
}

VkCommandBuffer gg_command_recording_reset(const struct gg_command_recording *recording)
{
    return recording && recording->state.repeats ? recording->lease.reset : NULL;
}

/* The validation layer takes a reset anywhere in a submit call for one in the same command buffer,
 * which is forbidden. So the reset is a submit of its own unless the buffer repeats. */
static void submit_reset(const struct gg_command_recording *recording, VkQueue queue)
{
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &recording->lease.reset};
    if (recording->lease.reset && !recording->state.repeats)
        recording->queries->device->vk.QueueSubmit(queue, 1, &batch, VK_NULL_HANDLE);
}

bool gg_command_recordings_prepare(struct gg_queries *queries, VkQueue queue, uint64_t submit,
                                   struct gg_batch_buffers buffers)
{
    bool needs_reset = false;
    for (uint32_t i = 0; i < buffers.count; i++) {
        struct gg_command_recording *recording = gg_command_recording_at(queries, buffers, i);
        if (!recording)
            continue;
        if (recording->state.node_count)
            queries->reuse_balance += recording->state.submits ? 1 : -1;
        recording->state.submits++;
        gg_counters_prepare_submit(&queries->counters, &recording->lease,
                                   recording->state.simultaneous);
        if (!recording->lease.reset)
            continue;
        recording->state.repeats |= recording->state.last_submit == submit;
        recording->state.last_submit = submit;
        submit_reset(recording, queue);
        needs_reset |= recording->state.repeats;
    }
    return needs_reset;
}

bool gg_command_recordings_have_requested_capture(struct gg_queries *queries,
                                                  struct gg_batch_buffers buffers)
{
    for (uint32_t i = 0; (queries->features & GG_FEATURE_CAPTURE) && i < buffers.count; i++) {
        const struct gg_command_recording *recording = gg_command_recording_at(queries, buffers, i);
        /* Flag only the first submit. After that the buffer counts as reusable, and reusable
         * buffers always carry timestamps. */
        if (recording && recording->state.capturing_on_request && recording->state.submits == 1)
            return true;
        if (recording && recording->state.counts_draws && recording->lease.count)
            return true;
    }
    return false;
}

static void end_lease(struct gg_command_recording *recording)
{
    gg_counters_end_lease(&recording->queries->counters, &recording->lease);
}

static void clear(struct gg_command_recording *recording)
{
    gg_queries_return_chunks(recording->queries, recording->state.timestamps);
    gg_queries_return_chunks(recording->queries, recording->state.statistics);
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
    free(recording->pending_nodes);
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
    if (result != VK_SUCCESS || !pool || info->level != VK_COMMAND_BUFFER_LEVEL_PRIMARY)
        return result;
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        struct gg_command_recording *recording = malloc(sizeof *recording);
        if (!recording)
            break;
        *recording = (struct gg_command_recording){.next = pool->recordings,
                                                   .link = &pool->recordings,
                                                   .queries = device->queries,
                                                   .handle = created[i],
                                                   .family = pool->family};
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
        void *recording = gg_map_remove(&device->queries->recordings, (uintptr_t)object[i]);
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

/* Nor must a buffer without queries, such as an upload's. */
static VKAPI_ATTR VkResult VKAPI_CALL end_buffer(VkCommandBuffer commands)
{
    const struct gg_device_state *device = gg_device_of(commands);
    struct gg_command_recording *recording = gg_command_recording_find(device->queries, commands);
    const VkResult result = device->vk.EndCommandBuffer(commands);
    if (recording && !recording->lease.count)
        end_lease(recording);
    return result;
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

/* Counters for each draw slow every run of a buffer. So ahead of a capture they go only into the
 * buffers of a game that mostly reuses them, or that is still loading and so may. vkd3d allows
 * reuse in every buffer, but Direct3D games seldom make use of it. */
static bool should_count_draws(const struct gg_command_recording *recording)
{
    const struct gg_queries *queries = recording->queries;
    const bool is_loading = gg_frame_number() == 0 && !queries->device->description.translator;
    return recording->state.capturing && is_feature_wanted(queries, GG_FEATURE_CAPTURE_COUNTERS) &&
           (gg_capture_near_request() || is_loading || queries->reuse_balance > 0);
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
    state->counts_draws = should_count_draws(recording);
    if (!for_frames && !state->counts_draws)
        return GG_QUERY_RECORDED_BEFORE;
    /* DXVK keeps a buffer begun on every device. On a spare one, that would hold the lock for good,
     * and keep it from the device that draws. */
    const struct gg_device_state *device = recording->queries->device;
    if (device->description.translator && !device->had_swapchain)
        return GG_QUERY_NO_WINDOW;
    state->awaits_pass = !for_frames && !gg_capture_near_request() && gg_frame_number() == 0;
    return gg_counters_begin_lease(counters, &recording->lease,
                                   for_frames ? GG_LEASE_FRAMES : GG_LEASE_CAPTURES);
}

static void begin_recording(struct gg_command_recording *recording, VkCommandBufferUsageFlags usage)
{
    const struct gg_queries *queries = recording->queries;
    struct gg_recorded_state *state = &recording->state;
    /* A buffer that may be resubmitted must be ready for a capture at any time. If its previous
     * recording was submitted exactly once, we assume that this one will be too. */
    const bool reusable =
        !(usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) && state->submits != 1;
    clear(recording);
    end_lease(recording);
    state->simultaneous = usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    if (state->simultaneous && has_several_queues(queries->device, recording->family)) {
        state->no_statistics = GG_QUERY_SIMULTANEOUS;
        state->no_counters = recording->family == queries->counters.selection.family
                                 ? GG_QUERY_SIMULTANEOUS
                                 : GG_QUERY_OTHER_QUEUE;
        return;
    }
    state->capturing =
        is_feature_wanted(queries, GG_FEATURE_CAPTURE) && (reusable || gg_capture_near_request());
    state->capturing_on_request = state->capturing && !reusable;
    if (state->capturing_on_request)
        gg_frame_add_flags(GG_PRESENT_CAPTURE);
    state->no_counters = lease_counters(recording);
    if (!queries->has_statistics)
        state->no_statistics = GG_QUERY_UNSUPPORTED;
    else if (!state->capturing && !is_feature_wanted(queries, GG_FEATURE_STATISTICS))
        state->no_statistics = GG_QUERY_RECORDED_BEFORE;
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer commands,
                                                   const VkCommandBufferBeginInfo *info)
{
    const struct gg_device_state *device = gg_device_of(commands);
    struct gg_command_recording *recording = gg_command_recording_find(device->queries, commands);
    if (recording)
        begin_recording(recording, info->flags);
    return device->vk.BeginCommandBuffer(commands, info);
}

/* Adds the handle to `set`, or removes it. Called for every new object, so that a reused handle
 * never keeps a destroyed object's entry. */
static void set_membership(struct gg_queries *queries, struct gg_map *set, uint64_t handle,
                           bool is_member)
{
    free(gg_map_remove(set, handle));
    struct gg_map_entry *entry = is_member ? malloc(sizeof *entry) : NULL;
    if (entry)
        gg_map_add(set, entry, handle);
    else if (is_member)
        queries->tracking_failed = true;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_query_pool(VkDevice handle,
                                                        const VkQueryPoolCreateInfo *info,
                                                        const VkAllocationCallbacks *allocator,
                                                        VkQueryPool *created)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const VkResult result = device->vk.CreateQueryPool(handle, info, allocator, created);
    if (result == VK_SUCCESS)
        set_membership(device->queries, &device->queries->statistics_pools, (uint64_t)*created,
                       info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS);
    return result;
}

static bool has_views(const VkRenderPassCreateInfo *info)
{
    const VkRenderPassMultiviewCreateInfo *views =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    return views && views->subpassCount && views->pViewMasks[0];
}

static bool has_views2(const VkRenderPassCreateInfo2 *info)
{
    return info->pSubpasses[0].viewMask;
}

#define PASS_HOOK(name, Info, is_multiview)                                                        \
    static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(VkDevice handle, const Info *info,           \
                                                      const VkAllocationCallbacks *allocator,      \
                                                      VkRenderPass *created)                       \
    {                                                                                              \
        const struct gg_device_state *device = gg_device_of(handle);                               \
        const VkResult result = device->vk.name(handle, info, allocator, created);                 \
        if (result == VK_SUCCESS)                                                                  \
            set_membership(device->queries, &device->queries->multiview_passes,                    \
                           (uint64_t)*created, is_multiview(info));                                \
        return result;                                                                             \
    }

PASS_HOOK(CreateRenderPass, VkRenderPassCreateInfo, has_views)
PASS_HOOK(CreateRenderPass2, VkRenderPassCreateInfo2, has_views2)
PASS_HOOK(CreateRenderPass2KHR, VkRenderPassCreateInfo2, has_views2)

const struct gg_vulkan_hook gg_lifetime_hooks[] = {
    GG_HOOK(CreateCommandPool, create_pool),
    GG_HOOK(DestroyCommandPool, destroy_pool),
    GG_HOOK(AllocateCommandBuffers, allocate_buffers),
    GG_HOOK(FreeCommandBuffers, free_buffers),
    GG_HOOK(ResetCommandPool, reset_pool),
    GG_HOOK(ResetCommandBuffer, reset_buffer),
    GG_HOOK(BeginCommandBuffer, begin_buffer),
    GG_HOOK(EndCommandBuffer, end_buffer),
    GG_HOOK(CreateQueryPool, create_query_pool),
    GG_HOOK(CreateRenderPass, hook_CreateRenderPass),
    GG_HOOK(CreateRenderPass2, hook_CreateRenderPass2),
    GG_HOOK(CreateRenderPass2KHR, hook_CreateRenderPass2KHR),
    {0},
};

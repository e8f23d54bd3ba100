#include "hud/vulkan/queries/counters.h"

#include "hud/common/capture.h"
#include "hud/common/link.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/objects.h"

#include <stdlib.h>

/* Taking and releasing RADV's lock switches the GPU's power state, on the game's thread. */
#define IDLE_TIMEOUT_NS (3 * GG_SECOND)
#define PASS_QUERIES 4096u
/* A query takes 1 to 5 KiB of mapped memory, which a 32-bit game has little room for. */
#define DRAW_QUERIES (sizeof(void *) > 4 ? 32768u : 8192u)

void gg_counters_init(struct gg_counters *counters, const struct gg_device_state *device)
{
    counters->device = device;
    counters->problem = GG_QUERY_UNSUPPORTED;
    pthread_mutex_init(&counters->lock, NULL);
}

static void free_query(struct gg_counters *counters, uint32_t query)
{
    counters->next[query] = counters->first_free;
    counters->first_free = query + 1;
    counters->free_count++;
}

static bool create_free_list(struct gg_counters *counters, uint32_t size)
{
    counters->size = size;
    counters->next = calloc(size, sizeof *counters->next);
    for (uint32_t query = size; counters->next && query-- > 0;)
        free_query(counters, query);
    return counters->next;
}

static bool find_graphics_family(const struct gg_physical *physical, const VkDeviceCreateInfo *info,
                                 uint32_t *family)
{
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        *family = info->pQueueCreateInfos[i].queueFamilyIndex;
        if (*family < GG_MAX_QUEUE_FAMILIES &&
            (physical->families[*family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
            return true;
    }
    return false;
}

void gg_counters_enable(struct gg_counters *counters, struct gg_create_info *create_info,
                        const struct gg_counter_request *requests, bool per_draw)
{
    const struct gg_physical *physical = &counters->device->physical;
    if (gg_extension_list_has(&create_info->extensions, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME)) {
        counters->problem = GG_QUERY_OWN_QUERIES;
        return;
    }
    VkPhysicalDevicePerformanceQueryFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR};
    if (gg_physical_has_extension(physical, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME))
        gg_physical_get_features(physical, &features);
    uint32_t family;
    if (!features.performanceCounterQueryPools ||
        !find_graphics_family(physical, &create_info->info, &family))
        return;
    gg_selection_init(&counters->selection, &physical->instance->vk, physical->handle, family,
                      &requests[gg_counter_list_of(physical->properties.vendorID)]);
    if (!counters->selection.count)
        counters->problem = GG_QUERY_NO_SUCH_COUNTER;
    else if (!create_free_list(counters, per_draw ? DRAW_QUERIES : PASS_QUERIES))
        counters->problem = GG_QUERY_RESOURCES;
    else if (gg_create_info_enable_performance_query(create_info))
        counters->problem = GG_QUERY_FINE;
}

void gg_counters_release_objects(struct gg_counters *counters)
{
    const struct gg_device_state *device = counters->device;
    gg_profiling_lock_release(&counters->profiling, device);
    device->vk.DestroyCommandPool(device->handle, counters->reset_pool, NULL);
    device->vk.DestroyQueryPool(device->handle, counters->pool, NULL);
}

void gg_counters_finish(struct gg_counters *counters)
{
    pthread_mutex_destroy(&counters->lock);
    free(counters->next);
}

/* Ends the lease's debt to its reader. With a `problem`, the reader's sums are unknown. */
static void drop_reader(struct gg_counters *counters, struct gg_counter_lease *lease,
                        enum gg_query_problem problem)
{
    if (problem)
        lease->reader->problem = problem;
    struct gg_counter_lease **link = &counters->unread;
    while (*link != lease)
        link = &(*link)->next_unread;
    *link = lease->next_unread;
    lease->reader = NULL;
}

/* Gives the lease's unread results to its reader. The command buffer must not be pending. */
static void read_lease(struct gg_counters *counters, struct gg_counter_lease *lease)
{
    const struct gg_device_state *device = counters->device;
    struct gg_counter_reader *reader = lease->reader;
    if (!reader)
        return;
    VkPerformanceCounterResultKHR raw[GG_COUNTER_LIMIT];
    const size_t size = counters->selection.count * sizeof *raw;
    enum gg_query_problem problem = GG_QUERY_FINE;
    uint32_t position = lease->first_result + lease->count;
    for (uint32_t link = lease->newest; link && !problem; link = counters->next[link - 1]) {
        if (device->vk.GetQueryPoolResults(device->handle, counters->pool, link - 1, 1, size, raw,
                                           size, 0) != VK_SUCCESS) {
            problem = GG_QUERY_RESOURCES;
            continue;
        }
        const struct gg_counter_values values = gg_selection_decode(&counters->selection, raw);
        gg_counter_values_add(&reader->sums, &values);
        if (reader->results)
            reader->results[--position] = values;
    }
    drop_reader(counters, lease, problem);
}

/* For a command buffer that may be pending. Only a fence proves that results may be read. */
static void read_lease_if_finished(struct gg_counters *counters, struct gg_counter_lease *lease,
                                   enum gg_query_problem otherwise)
{
    const struct gg_device_state *device = counters->device;
    if (!lease->reader)
        return;
    if (device->vk.GetFenceStatus(device->handle, lease->reader->fence) == VK_SUCCESS)
        read_lease(counters, lease);
    else
        drop_reader(counters, lease, otherwise);
}

static enum gg_query_problem start_profiling(struct gg_counters *counters)
{
    const struct gg_device_state *device = counters->device;
    const VkQueryPoolPerformanceCreateInfoKHR chosen = gg_selection_describe(&counters->selection);
    VkQueryPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .pNext = &chosen,
                                  .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                  .queryCount = counters->size};
    /* A new capture deserves a new attempt. */
    const struct gg_capture *shared = gg_link_capture();
    const uint32_t capture =
        shared && gg_capture_level_ahead() == GG_LEVEL_DRAWS ? shared->accepted : 0;
    if (capture && capture != counters->last_capture) {
        counters->last_capture = capture;
        counters->profiling.retry_ns = 0;
    }
    if (!counters->pool && !GG_CREATE(device, CreateQueryPool, &pool, &counters->pool))
        return GG_QUERY_RESOURCES;
    return gg_profiling_lock_acquire(&counters->profiling, device);
}

static void release_if_idle(struct gg_counters *counters)
{
    if (counters->leases || !counters->profiling.held)
        return;
    const uint64_t now_ns = gg_clock_ns();
    const bool is_wanted = gg_link_wants(GG_FEATURE_COUNTERS | GG_FEATURE_CAPTURE_COUNTERS);
    if (is_wanted &&
        (now_ns < counters->keep_until_ns || gg_capture_level_ahead() == GG_LEVEL_DRAWS))
        return;
    gg_profiling_lock_release(&counters->profiling, counters->device);
    counters->keep_until_ns = counters->profiling.held ? now_ns + IDLE_TIMEOUT_NS : 0;
}

void gg_counters_end_lease(struct gg_counters *counters, struct gg_counter_lease *lease)
{
    const struct gg_device_state *device = counters->device;
    if (!lease->purpose)
        return;
    pthread_mutex_lock(&counters->lock);
    read_lease(counters, lease);
    for (uint32_t link; (link = lease->newest);) {
        lease->newest = counters->next[link - 1];
        free_query(counters, link - 1);
    }
    if (lease->reset)
        device->vk.FreeCommandBuffers(device->handle, counters->reset_pool, 1, &lease->reset);
    if (lease->purpose == GG_LEASE_FRAMES)
        counters->keep_until_ns = gg_clock_ns() + IDLE_TIMEOUT_NS;
    counters->leases--;
    *lease = (struct gg_counter_lease){0};
    pthread_mutex_unlock(&counters->lock);
}

enum gg_query_problem gg_counters_begin_lease(struct gg_counters *counters,
                                              struct gg_counter_lease *lease,
                                              enum gg_lease_purpose purpose)
{
    pthread_mutex_lock(&counters->lock);
    const enum gg_query_problem problem = start_profiling(counters);
    if (!problem) {
        lease->purpose = purpose;
        counters->leases++;
    }
    pthread_mutex_unlock(&counters->lock);
    return problem;
}

bool gg_counters_poll(struct gg_counters *counters)
{
    const bool was_held = counters->profiling.held;
    if (was_held && pthread_mutex_trylock(&counters->lock) == 0) {
        release_if_idle(counters);
        pthread_mutex_unlock(&counters->lock);
    }
    return was_held;
}

bool gg_counters_take_query(struct gg_counters *counters, struct gg_counter_lease *lease,
                            uint32_t keep_free, uint32_t *query)
{
    pthread_mutex_lock(&counters->lock);
    const bool has_query = counters->free_count > keep_free;
    if (has_query) {
        *query = counters->first_free - 1;
        counters->first_free = counters->next[*query];
        counters->free_count--;
        counters->next[*query] = lease->newest;
        lease->newest = *query + 1;
        lease->count++;
    }
    pthread_mutex_unlock(&counters->lock);
    return has_query;
}

/* Vulkan forbids resetting a performance query in the command buffer that begins it. */
static VkCommandBuffer record_reset(struct gg_counters *counters,
                                    const struct gg_counter_lease *lease)
{
    const struct gg_device_state *device = counters->device;
    if (!counters->reset_pool)
        counters->reset_pool = gg_create_command_pool(device, counters->selection.family, 0);
    VkCommandBuffer commands = gg_start_commands(device, counters->reset_pool,
                                                 VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    for (uint32_t link = lease->newest; commands && link; link = counters->next[link - 1])
        device->vk.CmdResetQueryPool(commands, counters->pool, link - 1, 1);
    return commands && device->vk.EndCommandBuffer(commands) == VK_SUCCESS ? commands : NULL;
}

void gg_counters_prepare_submit(struct gg_counters *counters, struct gg_counter_lease *lease,
                                bool simultaneous)
{
    const struct gg_device_state *device = counters->device;
    if (!lease->count)
        return;
    pthread_mutex_lock(&counters->lock);
    if (simultaneous) {
        read_lease_if_finished(counters, lease, GG_QUERY_OVERLAPPED);
        if (!lease->reset)
            lease->reset = record_reset(counters, lease);
    } else {
        read_lease(counters, lease);
        for (uint32_t link = lease->newest; link; link = counters->next[link - 1])
            device->vk.ResetQueryPool(device->handle, counters->pool, link - 1, 1);
    }
    pthread_mutex_unlock(&counters->lock);
}

void gg_counters_set_reader(struct gg_counters *counters, struct gg_counter_lease *lease,
                            struct gg_counter_reader *reader, uint32_t first_result)
{
    pthread_mutex_lock(&counters->lock);
    if (lease->reader) /* the buffer occurs twice in one submit */
        drop_reader(counters, lease, GG_QUERY_SIMULTANEOUS);
    lease->reader = reader;
    lease->first_result = first_result;
    lease->next_unread = counters->unread;
    counters->unread = lease;
    pthread_mutex_unlock(&counters->lock);
}

void gg_counters_read(struct gg_counters *counters, const struct gg_counter_reader *reader)
{
    pthread_mutex_lock(&counters->lock);
    for (struct gg_counter_lease *lease = counters->unread, *next; lease; lease = next) {
        next = lease->next_unread;
        if (lease->reader == reader)
            read_lease_if_finished(counters, lease, GG_QUERY_RESOURCES);
    }
    pthread_mutex_unlock(&counters->lock);
}

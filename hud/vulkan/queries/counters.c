#include "hud/vulkan/queries/counters.h"

#include "hud/common/link.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/objects.h"

#define LOCK_RETRY_NS GG_SECOND

void gg_counters_init(struct gg_counters *counters, const struct gg_device_state *device)
{
    counters->device = device;
    counters->problem = GG_QUERY_UNSUPPORTED;
    pthread_mutex_init(&counters->lock, NULL);
    for (uint32_t query = GG_COUNTER_QUERIES; query-- > 0;) {
        counters->next[query] = counters->first_free;
        counters->first_free = query + 1;
    }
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
                        const struct gg_counter_request *request)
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
                      request);
    if (!counters->selection.count)
        counters->problem = GG_QUERY_NO_SUCH_COUNTER;
    else if (gg_create_info_enable_performance_query(create_info))
        counters->problem = GG_QUERY_FINE;
}

void gg_counters_release_objects(struct gg_counters *counters)
{
    counters->device->vk.DestroyQueryPool(counters->device->handle, counters->pool, NULL);
}

/* Adds the lease's unread results to its reader. The command buffer is not pending, so they are
 * available unless it never ran. */
static void read_lease(struct gg_counters *counters, struct gg_counter_lease *lease)
{
    const struct gg_device_state *device = counters->device;
    if (!lease->reader)
        return;
    VkPerformanceCounterResultKHR results[GG_COUNTER_LIMIT];
    const size_t size = counters->selection.count * sizeof *results;
    for (uint32_t link = lease->first; link; link = counters->next[link - 1]) {
        if (device->vk.GetQueryPoolResults(device->handle, counters->pool, link - 1, 1, size,
                                           results, size, 0) == VK_SUCCESS)
            gg_selection_add(&counters->selection, results, lease->reader->values);
        else
            lease->reader->problem = GG_QUERY_RESOURCES;
    }
    struct gg_counter_lease **link = &counters->unread;
    while (*link != lease)
        link = &(*link)->next_unread;
    *link = lease->next_unread;
    lease->reader = NULL;
}

static enum gg_query_problem start_profiling(struct gg_counters *counters)
{
    const struct gg_device_state *device = counters->device;
    const VkQueryPoolPerformanceCreateInfoKHR chosen = gg_selection_describe(&counters->selection);
    VkQueryPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .pNext = &chosen,
                                  .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                  .queryCount = GG_COUNTER_QUERIES};
    if (!counters->pool && !GG_CREATE(device, CreateQueryPool, &pool, &counters->pool))
        return GG_QUERY_RESOURCES;
    const uint64_t now_ns = gg_clock_ns();
    if (counters->refused_ns && now_ns - counters->refused_ns < LOCK_RETRY_NS)
        return GG_QUERY_LOCKED;
    VkAcquireProfilingLockInfoKHR no_wait = {.sType =
                                                 VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
    if (device->vk.AcquireProfilingLockKHR(device->handle, &no_wait) == VK_SUCCESS)
        return GG_QUERY_FINE;
    counters->refused_ns = now_ns;
    return GG_QUERY_LOCKED;
}

enum gg_query_problem gg_counters_lease(struct gg_counters *counters,
                                        struct gg_counter_lease *lease, bool renew)
{
    if (!lease->held && !renew)
        return GG_QUERY_FINE;
    pthread_mutex_lock(&counters->lock);
    read_lease(counters, lease);
    for (uint32_t link; (link = lease->first);) {
        lease->first = counters->next[link - 1];
        counters->next[link - 1] = counters->first_free;
        counters->first_free = link;
    }
    const enum gg_query_problem problem =
        counters->leases ? GG_QUERY_FINE : start_profiling(counters);
    const bool was_held = lease->held;
    lease->held = renew && !problem;
    counters->leases = counters->leases - was_held + lease->held;
    if (was_held && !counters->leases)
        counters->device->vk.ReleaseProfilingLockKHR(counters->device->handle);
    pthread_mutex_unlock(&counters->lock);
    return problem;
}

bool gg_counters_take_query(struct gg_counters *counters, struct gg_counter_lease *lease,
                            uint32_t *query)
{
    pthread_mutex_lock(&counters->lock);
    const uint32_t link = counters->first_free;
    if (link) {
        *query = link - 1;
        counters->first_free = counters->next[*query];
        counters->next[*query] = lease->first;
        lease->first = link;
    }
    pthread_mutex_unlock(&counters->lock);
    return link;
}

void gg_counters_reset_queries(struct gg_counters *counters, struct gg_counter_lease *lease)
{
    const struct gg_device_state *device = counters->device;
    if (!lease->first)
        return;
    pthread_mutex_lock(&counters->lock);
    read_lease(counters, lease);
    for (uint32_t link = lease->first; link; link = counters->next[link - 1])
        device->vk.ResetQueryPool(device->handle, counters->pool, link - 1, 1);
    pthread_mutex_unlock(&counters->lock);
}

void gg_counters_set_reader(struct gg_counters *counters, struct gg_counter_lease *lease,
                            struct gg_counter_sums *reader)
{
    if (!lease->first)
        return;
    pthread_mutex_lock(&counters->lock);
    if (!lease->reader) {
        lease->reader = reader;
        lease->next_unread = counters->unread;
        counters->unread = lease;
    }
    pthread_mutex_unlock(&counters->lock);
}

void gg_counters_read(struct gg_counters *counters, const struct gg_counter_sums *reader)
{
    pthread_mutex_lock(&counters->lock);
    for (struct gg_counter_lease *lease = counters->unread, *next; lease; lease = next) {
        next = lease->next_unread;
        if (lease->reader == reader)
            read_lease(counters, lease);
    }
    pthread_mutex_unlock(&counters->lock);
}

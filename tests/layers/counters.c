/* VK_KHR_performance_query, held to the specification's rules. The Nth query of a command buffer,
 * from 1, counts 100 N cycles, 7 waves and 10 N percent of VALU time. Its L2 hit ratio is 40 N,
 * except for the first, which has none. The bytes read and written do not fit in one pass. */
#include "tests/layers/disguise.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum counter {
    WAVES,
    CYCLES,
    VALU_BUSY,
    L2_HITS,
    READ,
    WRITTEN,
    COUNTERS
};

static const char *const names[COUNTERS] = {"Waves",          "GPU active cycles",
                                            "VALU Busy",      "L2 cache hit ratio",
                                            "VRAM read size", "VRAM write size"};

static struct query {
    VkCommandBuffer commands, reset_by;
    unsigned ordinal;
    bool active, reset, done;
} queries[4096];

#define POOL ((VkQueryPool)queries)

static uint32_t chosen[COUNTERS], chosen_count;
static bool locked;
/* The command buffers that were begun since the lock was last taken. */
static VkCommandBuffer begun[4096];
static size_t begun_count;

static bool was_begun_under_lock(VkCommandBuffer commands)
{
    for (size_t i = 0; locked && i < begun_count; i++) {
        if (begun[i] == commands)
            return true;
    }
    return false;
}

static VkResult list_counters(VkPhysicalDevice physical, uint32_t family, uint32_t *count,
                              VkPerformanceCounterKHR *counters,
                              VkPerformanceCounterDescriptionKHR *descriptions)
{
    (void)physical, (void)family;
    *count = COUNTERS;
    for (size_t i = 0; counters && i < COUNTERS; i++) {
        counters[i].scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR;
        counters[i].storage = i == WAVES ? VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR
                                         : VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR;
        snprintf(descriptions[i].name, sizeof descriptions[i].name, "%s", names[i]);
    }
    return VK_SUCCESS;
}

static void count_passes(VkPhysicalDevice physical, const VkQueryPoolPerformanceCreateInfoKHR *info,
                         uint32_t *passes)
{
    (void)physical;
    uint32_t traffic = 0;
    for (uint32_t i = 0; i < info->counterIndexCount; i++)
        traffic += info->pCounterIndices[i] >= READ;
    *passes = GG_MAX(traffic, 1);
}

static VkResult lock(VkDevice device, const VkAcquireProfilingLockInfoKHR *info)
{
    (void)device;
    if (locked || info->timeout)
        refuse("waiting for the profiling lock");
    locked = !disguised_as("counters-busy");
    if (locked)
        printf("locked\n");
    begun_count = 0;
    return locked ? VK_SUCCESS : VK_ERROR_UNKNOWN; /* as RADV fails */
}

static void unlock(VkDevice device)
{
    (void)device;
    if (!locked)
        refuse("releasing a lock that is not held");
    locked = false;
    printf("released\n");
    fflush(stdout);
}

static VkResult create_pool(VkDevice device, const VkQueryPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkQueryPool *made)
{
    if (info->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
        return DEVICE_CALL(CreateQueryPool)(device, info, allocator, made);
    const VkQueryPoolPerformanceCreateInfoKHR *counters = info->pNext;
    uint32_t passes;
    count_passes(NULL, counters, &passes);
    if (passes > 1 || chosen_count)
        refuse("that pool of counters");
    chosen_count = counters->counterIndexCount;
    memcpy(chosen, counters->pCounterIndices, chosen_count * sizeof *chosen);
    *made = POOL;
    return VK_SUCCESS;
}

static void destroy_pool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks *allocator)
{
    if (pool != POOL)
        DEVICE_CALL(DestroyQueryPool)(device, pool, allocator);
}

static void reset(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count)
{
    (void)device;
    if (pool != POOL)
        refuse("resetting other queries from the host");
    for (struct query *query = queries + first; count--; query++) {
        query->reset = true;
        query->done = false;
    }
}

#define FOR_EACH_QUERY_IN(buffer)                                                                  \
    for (struct query *query = queries; query < queries + GG_COUNT(queries); query++)              \
        if (query->commands == (buffer))

static VkResult begin_buffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    FOR_EACH_QUERY_IN(commands) query->commands = NULL;
    if (locked && !was_begun_under_lock(commands) && begun_count < GG_COUNT(begun))
        begun[begun_count++] = commands;
    return DEVICE_CALL(BeginCommandBuffer)(commands, info);
}

static unsigned count_ended(VkCommandBuffer commands)
{
    unsigned count = 0;
    FOR_EACH_QUERY_IN(commands)
    {
        if (query->active)
            refuse("that command while counters are active");
        count++;
    }
    return count;
}

static void begin_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t index,
                        VkQueryControlFlags flags)
{
    if (pool != POOL) {
        DEVICE_CALL(CmdBeginQuery)(commands, pool, index, flags);
        return;
    }
    if (!was_begun_under_lock(commands))
        refuse("counting without the profiling lock");
    if (index >= GG_COUNT(queries))
        refuse("so many queries");
    queries[index].commands = NULL;
    queries[index] = (struct query){commands, NULL, count_ended(commands) + 1, .active = true};
}

static void end_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t index)
{
    if (pool == POOL)
        queries[index].active = false;
    else
        DEVICE_CALL(CmdEndQuery)(commands, pool, index);
}

static void record_reset(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count)
{
    if (pool != POOL) {
        DEVICE_CALL(CmdResetQueryPool)(commands, pool, first, count);
        return;
    }
    for (struct query *query = queries + first; count--; query++) {
        if (query->commands == commands)
            refuse("resetting a query in its own command buffer");
        query->reset_by = commands;
    }
}

static void execute(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer *secondaries)
{
    count_ended(commands);
    DEVICE_CALL(CmdExecuteCommands)(commands, count, secondaries);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batch, VkFence fence)
{
    for (uint32_t i = 0; count && i < batch->commandBufferCount; i++) {
        for (struct query *query = queries; query < queries + GG_COUNT(queries); query++)
            query->reset |= query->reset_by == batch->pCommandBuffers[i];
        FOR_EACH_QUERY_IN(batch->pCommandBuffers[i])
        {
            if (query->active || !query->reset || !was_begun_under_lock(query->commands))
                refuse("a query that is open, was not reset, or has lost the lock");
            query->reset = false;
            query->done = true;
        }
    }
    return DEVICE_CALL(QueueSubmit)(queue, count, batch, fence);
}

static VkResult get_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                            size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
    if (pool != POOL)
        return DEVICE_CALL(GetQueryPoolResults)(device, pool, first, count, size, data, stride,
                                                flags);
    VkPerformanceCounterResultKHR *results = data;
    if (flags || count != 1 || size < chosen_count * sizeof *results)
        refuse("reading counters that way");
    const double ordinal = queries[first].ordinal;
    const double values[COUNTERS] = {[CYCLES] = 100 * ordinal,
                                     [VALU_BUSY] = 10 * ordinal,
                                     [L2_HITS] = ordinal > 1 ? 40 * ordinal : NAN,
                                     [READ] = 1 << 20,
                                     [WRITTEN] = 1 << 19};
    for (uint32_t i = 0; i < chosen_count; i++) {
        results[i].float64 = values[chosen[i]];
        if (chosen[i] == WAVES)
            results[i].uint32 = 7;
    }
    return queries[first].done ? VK_SUCCESS : VK_NOT_READY;
}

const struct gg_vulkan_hook counter_hooks[] = {
    GG_HOOK(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, list_counters),
    GG_HOOK(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR, count_passes),
    GG_HOOK(AcquireProfilingLockKHR, lock),
    GG_HOOK(ReleaseProfilingLockKHR, unlock),
    GG_HOOK(CreateQueryPool, create_pool),
    GG_HOOK(DestroyQueryPool, destroy_pool),
    GG_HOOK(ResetQueryPool, reset),
    GG_HOOK(ResetQueryPoolEXT, reset),
    GG_HOOK(BeginCommandBuffer, begin_buffer),
    GG_HOOK(CmdBeginQuery, begin_query),
    GG_HOOK(CmdEndQuery, end_query),
    GG_HOOK(CmdResetQueryPool, record_reset),
    GG_HOOK(CmdExecuteCommands, execute),
    GG_HOOK(QueueSubmit, submit),
    GG_HOOK(GetQueryPoolResults, get_results),
    {0},
};

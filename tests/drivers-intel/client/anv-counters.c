/* Uses VK_KHR_performance_query with no help from gpugauge, to show what ANV itself does.
 * Usage: anv-counters NAME... It counts a draw of 6 vertices and a dispatch of 64 work groups, and
 * prints a CSV row for each. On standard error it says what the profiling lock did. */
#include "tests/games/vk/canvas.h"
#include "tests/games/vk/heavy.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CALL(gpu, name) ((PFN_##name)vkGetInstanceProcAddr((gpu)->instance, #name))

enum {
    MAX_COUNTERS = 2048,
    MAX_CHOSEN = 32,
    QUERY_COUNT = 2,
};

static VkPerformanceCounterKHR counters[MAX_COUNTERS];
static VkPerformanceCounterDescriptionKHR descriptions[MAX_COUNTERS];
static uint32_t chosen[MAX_CHOSEN], chosen_count;

static void choose_counters(const struct gpu *gpu, char **names)
{
    uint32_t count = MAX_COUNTERS;
    for (size_t i = 0; i < count; i++) {
        counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        descriptions[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    MUST(CALL(gpu, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(
        gpu->physical, gpu->family, &count, counters, descriptions));
    for (; *names && chosen_count < MAX_CHOSEN; names++) {
        uint32_t index = 0;
        while (index < count && strcmp(descriptions[index].name, *names) != 0)
            index++;
        if (index == count)
            fail("there is no counter \"%s\"", *names);
        chosen[chosen_count++] = index;
    }
}

static VkQueryPool create_pool(const struct gpu *gpu)
{
    const VkQueryPoolPerformanceCreateInfoKHR list = {
        VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL, gpu->family, chosen_count,
        chosen};
    const VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, &list,
                                        .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                        .queryCount = QUERY_COUNT};
    uint32_t passes;
    CALL(gpu, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)
    (gpu->physical, &list, &passes);
    if (passes != 1)
        fail("these counters need %u passes", passes);
    VkQueryPool pool;
    MUST(vkCreateQueryPool(gpu->device, &info, NULL, &pool));
    return pool;
}

static size_t count_streams(void)
{
    size_t count = 0;
    glob_t files;
    glob("/proc/self/fd/*", 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char target[64] = "";
        count += readlink(files.gl_pathv[i], target, sizeof target - 1) > 0 &&
                 strcmp(target, "anon_inode:[i915_perf]") == 0;
    }
    globfree(&files);
    return count;
}

static VkCommandBuffer record(const struct canvas *canvas, const struct heavy *heavy,
                              VkQueryPool pool)
{
    VkCommandBuffer commands = gpu_allocate_commands(canvas->gpu, canvas->gpu->pool);
    commands_begin(commands, 0);
    canvas_begin(canvas, commands, 0);
    vkCmdBeginQuery(commands, pool, 0, 0);
    canvas_draw(canvas, commands, 2, 0);
    vkCmdEndQuery(commands, pool, 0);
    canvas_end(canvas, commands);
    vkCmdBeginQuery(commands, pool, 1, 0);
    heavy_record(heavy, commands, 0);
    vkCmdEndQuery(commands, pool, 1);
    MUST(vkEndCommandBuffer(commands));
    return commands;
}

static void print_results(const struct gpu *gpu, VkQueryPool pool)
{
    VkPerformanceCounterResultKHR results[QUERY_COUNT][MAX_CHOSEN];
    MUST(vkGetQueryPoolResults(gpu->device, pool, 0, QUERY_COUNT, sizeof results, results,
                               sizeof *results, 0));
    printf("work");
    for (size_t i = 0; i < chosen_count; i++)
        printf(",%s", descriptions[chosen[i]].name);
    for (size_t query = 0; query < QUERY_COUNT; query++) {
        printf("\n%s", query ? "dispatch" : "draw");
        for (size_t i = 0; i < chosen_count; i++) {
            if (counters[chosen[i]].storage == VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR)
                printf(",%g", results[query][i].float32);
            else
                printf(",%" PRIu64, results[query][i].uint64);
        }
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    static VkPhysicalDevicePerformanceQueryFeaturesKHR features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
        .performanceCounterQueryPools = true};
    static const char *const extensions[] = {VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, NULL};
    static struct gpu gpu = {
        .api_version = VK_API_VERSION_1_1, .extensions = extensions, .features = &features};
    static struct canvas canvas;
    static struct heavy heavy;
    if (argc < 2)
        fail("usage: anv-counters NAME...");
    gpu_init(&gpu);
    canvas_init(&canvas, &gpu, false);
    heavy_init(&heavy, &gpu);
    choose_counters(&gpu, argv + 1);
    VkQueryPool pool = create_pool(&gpu);

    VkCommandBuffer reset = gpu_allocate_commands(&gpu, gpu.pool);
    commands_begin(reset, 0);
    vkCmdResetQueryPool(reset, pool, 0, QUERY_COUNT);
    MUST(vkEndCommandBuffer(reset));
    gpu_submit_commands(&gpu, reset, VK_NULL_HANDLE);

    const VkAcquireProfilingLockInfoKHR lock = {
        .sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
    const VkResult locked = CALL(&gpu, vkAcquireProfilingLockKHR)(gpu.device, &lock);
    fprintf(stderr, "the lock gave %d and opened %zu streams\n", locked, count_streams());
    MUST(locked);
    gpu_submit_commands(&gpu, record(&canvas, &heavy, pool), VK_NULL_HANDLE);
    gpu_wait_idle(&gpu);
    CALL(&gpu, vkReleaseProfilingLockKHR)(gpu.device);
    print_results(&gpu, pool);
    return 0;
}

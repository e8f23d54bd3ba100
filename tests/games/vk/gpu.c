#include "tests/games/vk/gpu.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

void must_succeed(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        fail("%s returned %d", call, result);
}

static void create_instance(struct gpu *gpu)
{
    if (!gpu->api_version)
        gpu->api_version = gpu->submit2     ? VK_API_VERSION_1_3
                           : gpu->timelines ? VK_API_VERSION_1_2
                                            : VK_API_VERSION_1_0;
    const char *extensions[] = {"VK_KHR_surface", "VK_KHR_xcb_surface", "VK_EXT_debug_utils",
                                "VK_KHR_get_surface_capabilities2"};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = program_invocation_short_name,
                                     .pEngineName = gpu->engine,
                                     .apiVersion = gpu->api_version};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application,
                                 .enabledExtensionCount =
                                     gpu->extensions || gpu->surface_info ? 4 : 3,
                                 .ppEnabledExtensionNames = extensions};
    MUST(vkCreateInstance(&info, NULL, &gpu->instance));
}

static void choose_queue(struct gpu *gpu)
{
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical) < 0 || count == 0)
        fail("there is no Vulkan device");
    VkQueueFamilyProperties families[MAX_FAMILIES];
    count = GG_COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    gpu->family_count = gpu->all_families ? count : 1;
    for (gpu->family = 0; gpu->family < count; gpu->family++) {
        if (families[gpu->family].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            return;
    }
    fail("the device has no graphics queue");
}

static void create_device(struct gpu *gpu)
{
    const char *extensions[8] = {VK_KHR_SWAPCHAIN_EXTENSION_NAME};
    uint32_t extension_count = 1;
    for (const char *const *name = gpu->extensions; name && *name; name++)
        extensions[extension_count++] = *name;
    const float priority = 1;
    VkDeviceQueueCreateInfo queues[MAX_FAMILIES];
    for (uint32_t i = 0; i < gpu->family_count; i++)
        queues[i] =
            (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = gpu->all_families ? i : gpu->family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
    VkPhysicalDeviceVulkan11Features features11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
        .pNext = gpu->features,
        .multiview = gpu->submit2};
    VkPhysicalDeviceVulkan13Features features13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .pNext = &features11,
        .synchronization2 = gpu->submit2,
        .dynamicRendering = gpu->submit2};
    VkPhysicalDeviceVulkan12Features features12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = gpu->api_version >= VK_API_VERSION_1_3 ? &features13 : NULL,
        .imagelessFramebuffer = gpu->imageless,
        .separateDepthStencilLayouts = gpu->imageless,
        .timelineSemaphore = gpu->timelines,
        .bufferDeviceAddress = gpu->addresses};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &features12,
                                          .features.pipelineStatisticsQuery = gpu->statistics};
    struct {
        VkBaseOutStructure base;
        VkBool32 members[64];
    } leading = {.base = {gpu->chained, features.pNext}};
    if (gpu->chained)
        features.pNext = &leading;
    bool chained = gpu->api_version >= VK_API_VERSION_1_2;
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = chained ? &features : gpu->features,
                               .queueCreateInfoCount = gpu->family_count,
                               .pQueueCreateInfos = queues,
                               .enabledExtensionCount = extension_count,
                               .ppEnabledExtensionNames = extensions,
                               .pEnabledFeatures = chained ? NULL : &features.features};
    if (gpu->all_features)
        info.pNext = gpu->all_features;
    MUST(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
    if (features12.hostQueryReset || features.features.pipelineStatisticsQuery != gpu->statistics)
        fail("vkCreateDevice wrote to its constant input");
}

void gpu_init(struct gpu *gpu)
{
    create_instance(gpu);
    choose_queue(gpu);
    create_device(gpu);
    vkGetDeviceQueue(gpu->device, gpu->family, 0, &gpu->queue);
    for (uint32_t i = 0; gpu->all_families && i < gpu->family_count; i++)
        vkGetDeviceQueue(gpu->device, i, 0, &gpu->queues[i]);
    pthread_mutex_init(&gpu->queue_lock, NULL);
    gpu->pool = gpu_create_pool(gpu);
}

void gpu_finish(struct gpu *gpu)
{
    gpu_wait_idle(gpu);
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
    pthread_mutex_destroy(&gpu->queue_lock);
}

static void submit(const struct gpu *gpu, const struct batch *batch, VkFence fence)
{
    VkPipelineStageFlags stages[BATCH_LIMIT];
    uint64_t values[BATCH_LIMIT];
    uint32_t masks[BATCH_LIMIT], indices[BATCH_LIMIT] = {0};
    for (size_t i = 0; i < BATCH_LIMIT; i++) {
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        values[i] = batch->wait_value;
        masks[i] = 1;
    }
    VkDeviceGroupSubmitInfo masked = {.sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                      .waitSemaphoreCount = batch->wait_count,
                                      .pWaitSemaphoreDeviceIndices = indices,
                                      .commandBufferCount = batch->command_count,
                                      .pCommandBufferDeviceMasks = masks,
                                      .signalSemaphoreCount = batch->signal_count,
                                      .pSignalSemaphoreDeviceIndices = indices};
    const void *group = gpu->device_group ? &masked : NULL;
    VkTimelineSemaphoreSubmitInfo timeline = {.sType =
                                                  VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                              .pNext = group,
                                              .waitSemaphoreValueCount = batch->wait_count,
                                              .pWaitSemaphoreValues = values};
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = batch->wait_value ? &timeline : group,
                         .waitSemaphoreCount = batch->wait_count,
                         .pWaitSemaphores = batch->waits,
                         .pWaitDstStageMask = stages,
                         .commandBufferCount = batch->command_count,
                         .pCommandBuffers = batch->commands,
                         .signalSemaphoreCount = batch->signal_count,
                         .pSignalSemaphores = batch->signals};
    MUST(vkQueueSubmit(gpu->queue, 1, &info, fence));
}

static VkSemaphoreSubmitInfo describe_semaphore(VkSemaphore semaphore, uint64_t value)
{
    return (VkSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                   .semaphore = semaphore,
                                   .value = value,
                                   .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

static void submit2(const struct gpu *gpu, const struct batch *batch, VkFence fence)
{
    VkSemaphoreSubmitInfo waits[BATCH_LIMIT], signals[BATCH_LIMIT];
    VkCommandBufferSubmitInfo commands[BATCH_LIMIT];
    for (size_t i = 0; i < BATCH_LIMIT; i++) {
        waits[i] = describe_semaphore(batch->waits[i], batch->wait_value);
        signals[i] = describe_semaphore(batch->signals[i], 0);
        commands[i] =
            (VkCommandBufferSubmitInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                        .commandBuffer = batch->commands[i]};
    }
    VkSubmitInfo2 info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                          .waitSemaphoreInfoCount = batch->wait_count,
                          .pWaitSemaphoreInfos = waits,
                          .commandBufferInfoCount = batch->command_count,
                          .pCommandBufferInfos = commands,
                          .signalSemaphoreInfoCount = batch->signal_count,
                          .pSignalSemaphoreInfos = signals};
    MUST(vkQueueSubmit2(gpu->queue, 1, &info, fence));
}

void gpu_submit(struct gpu *gpu, const struct batch *batch, VkFence fence)
{
    pthread_mutex_lock(&gpu->queue_lock);
    (gpu->submit2 ? submit2 : submit)(gpu, batch, fence);
    pthread_mutex_unlock(&gpu->queue_lock);
}

void gpu_submit_commands(struct gpu *gpu, VkCommandBuffer commands, VkFence fence)
{
    gpu_submit(gpu, &(struct batch){.command_count = 1, .commands = {commands}}, fence);
}

void gpu_wait_idle(struct gpu *gpu)
{
    pthread_mutex_lock(&gpu->queue_lock);
    MUST(vkDeviceWaitIdle(gpu->device));
    pthread_mutex_unlock(&gpu->queue_lock);
}

void gpu_wait_and_reset(const struct gpu *gpu, VkFence fence)
{
    MUST(vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, UINT64_MAX));
    MUST(vkResetFences(gpu->device, 1, &fence));
}

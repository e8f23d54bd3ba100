#include "hud/vulkan/device.h"

#include "hud/common/link.h"
#include "hud/vulkan/capture/capture.h"
#include "hud/vulkan/create-info.h"
#include "hud/vulkan/queries/queries.h"
#include "hud/vulkan/registry.h"
#include "hud/vulkan/swapchain/swapchain.h"

#include <stdlib.h>

static struct gg_registry devices = GG_REGISTRY_INIT;

/* The names of the functions that come with what we added; NULL for what we could not. */
struct additions {
    const char *reset_queries;
    const char *get_timestamps;
};

struct gg_device_state *gg_device_of(const void *handle)
{
    return gg_registry_find(&devices, handle);
}

struct gg_queue *gg_device_find_queue(const struct gg_device_state *device, VkQueue handle)
{
    for (uint32_t i = 0; i < device->queue_count; i++) {
        if (device->queues[i].handle == handle)
            return &device->queues[i];
    }
    return NULL;
}

static void collect(void *state)
{
    const struct gg_device_state *device = state;
    for (uint32_t i = 0; i < device->queue_count; i++) {
        struct gg_queue *queue = &device->queues[i];
        if (pthread_mutex_trylock(&queue->lock) == 0) {
            gg_stamps_collect(queue);
            pthread_mutex_unlock(&queue->lock);
        }
    }
}

void gg_devices_collect(void)
{
    gg_registry_try_each(&devices, collect);
}

static VkLayerDeviceCreateInfo *find_loader_info(const VkDeviceCreateInfo *info,
                                                 VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *link = (const void *)info;
    do
        link = gg_find_in_chain(link->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (link && link->function != function);
    return (VkLayerDeviceCreateInfo *)link;
}

static const char *add_host_query_reset(const struct gg_physical *physical,
                                        struct gg_amendment *amendment)
{
    const char *extension = VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME;
    const bool core = physical->api_version >= VK_API_VERSION_1_2;
    VkPhysicalDeviceHostQueryResetFeatures features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES};
    if (core || gg_physical_has(physical, extension))
        gg_physical_get_features(physical, &features);
    if (!features.hostQueryReset || (!core && !gg_amend_extension(amendment, extension)) ||
        !gg_amend_host_query_reset(amendment))
        return NULL;
    return core ? "vkResetQueryPool" : "vkResetQueryPoolEXT";
}

static struct additions amend(struct gg_device_state *device, struct gg_amendment *amendment)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        gg_find_in_chain(amendment->info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    device->spans_gpus = group && group->physicalDeviceCount > 1;
    if (device->spans_gpus)
        return (struct additions){0};

    struct additions additions = {add_host_query_reset(&device->physical, amendment), NULL};
    const struct gg_calibration_names *calibration = gg_clock_find_calibration(&device->physical);
    if (calibration && gg_amend_extension(amendment, calibration->extension))
        additions.get_timestamps = calibration->get_timestamps;
    device->queries = gg_queries_create(device, amendment, additions.reset_queries);
    return additions;
}

static void load_calls(struct gg_device_state *device, const struct gg_instance *instance,
                       struct additions additions)
{
    struct gg_device_calls *vk = &device->vk;
#define LOAD(name) vk->name = (PFN_vk##name)vk->GetDeviceProcAddr(device->handle, "vk" #name);
    GG_DEVICE_CALLS(LOAD)
    if (!vk->CmdBeginDebugUtilsLabelEXT) {
        vk->CmdBeginDebugUtilsLabelEXT = instance->vk.CmdBeginDebugUtilsLabelEXT;
        vk->CmdEndDebugUtilsLabelEXT = instance->vk.CmdEndDebugUtilsLabelEXT;
    }
    if (additions.reset_queries)
        vk->ResetQueryPool =
            (PFN_vkResetQueryPool)vk->GetDeviceProcAddr(device->handle, additions.reset_queries);
    if (additions.get_timestamps)
        vk->GetCalibratedTimestamps = (PFN_vkGetCalibratedTimestampsEXT)vk->GetDeviceProcAddr(
            device->handle, additions.get_timestamps);
}

static void add_queue(struct gg_device_state *device, const VkDeviceQueueCreateInfo *info,
                      uint32_t index)
{
    struct gg_queue *queue = &device->queues[device->queue_count++];
    *queue = (struct gg_queue){.device = device, .family = info->queueFamilyIndex, .index = index};
    pthread_mutex_init(&queue->lock, NULL);
    if (queue->family < GG_FAMILY_LIMIT && !device->spans_gpus)
        queue->abilities = device->physical.families[queue->family];
    queue->side = queue->abilities.queueFlags && !(queue->abilities.queueFlags & GG_SHADER_QUEUES);
    VkDeviceQueueInfo2 which = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, NULL, info->flags,
                                queue->family, index};
    if (info->flags)
        device->vk.GetDeviceQueue2(device->handle, &which, &queue->handle);
    else
        device->vk.GetDeviceQueue(device->handle, queue->family, index, &queue->handle);
    device->vk.SetDeviceLoaderData(device->handle, queue->handle);
    gg_stamps_init(queue);
}

static void find_queues(struct gg_device_state *device, const VkDeviceCreateInfo *info)
{
    size_t count = 0;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        count += info->pQueueCreateInfos[i].queueCount;
    device->queues = calloc(count + 1, sizeof *device->queues);
    for (uint32_t i = 0; device->queues && i < info->queueCreateInfoCount; i++) {
        for (uint32_t index = 0; index < info->pQueueCreateInfos[i].queueCount; index++)
            add_queue(device, &info->pQueueCreateInfos[i], index);
    }
}

static void describe(struct gg_device_state *device)
{
    struct gg_device *description = &device->description;
    gg_physical_describe(&device->physical, description);
    for (uint32_t i = 0; i < device->queue_count; i++) {
        if (device->queues[i].stamps.method != GG_STAMPS_NONE && !device->queues[i].side)
            description->flags |= GG_DEVICE_TIMESTAMPS;
    }
    if (device->vk.GetCalibratedTimestamps)
        description->flags |= GG_DEVICE_CALIBRATED;
    description->translator = device->physical.instance->translator;

    /* FNV-1a, so that two devices on one GPU count as one. */
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < sizeof *description; i++)
        hash = (hash ^ ((const uint8_t *)description)[i]) * 16777619u;
    device->description_id = hash | 1;
}

static void release_objects(struct gg_device_state *device)
{
    gg_swapchains_finish(device);
    for (uint32_t i = 0; i < device->queue_count; i++) {
        gg_stamps_finish(&device->queues[i]);
        device->vk.DestroyCommandPool(device->handle, device->queues[i].job_pool, NULL);
        free(device->queues[i].scratch);
        pthread_mutex_destroy(&device->queues[i].lock);
    }
    gg_queries_release_objects(device->queries);
}

static void free_state(struct gg_device_state *device)
{
    gg_queries_destroy(device->queries);
    gg_physical_finish(&device->physical);
    pthread_mutex_destroy(&device->clock.lock);
    pthread_mutex_destroy(&device->lock);
    free(device->queues);
    free(device);
}

/* Creates the device with our additions or, failing that, as the game asked. */
static VkResult create_below(struct gg_device_state *device, VkPhysicalDevice physical,
                             const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                             VkDevice *handle)
{
    VkLayerDeviceCreateInfo *link = find_loader_info(info, VK_LAYER_LINK_INFO);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    const VkLayerDeviceLink next = *link->u.pLayerInfo;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)next.pfnNextGetInstanceProcAddr(
        gg_instance_of(physical)->handle, "vkCreateDevice");
    device->vk.GetDeviceProcAddr = next.pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = next.pNext;

    struct gg_amendment amendment;
    gg_amendment_init(&amendment, info);
    struct additions additions = device->linked ? amend(device, &amendment) : (struct additions){0};
    const VkDevice loader_handle = *handle;
    VkResult result = create(physical, &amendment.info, allocator, handle);
    if (result != VK_SUCCESS && amendment.changed) {
        additions = (struct additions){0};
        gg_queries_do_without_features(device->queries);
        *handle = loader_handle;
        link->u.pLayerInfo = next.pNext;
        result = create(physical, info, allocator, handle);
    }
    gg_amendment_finish(&amendment);
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        load_calls(device, gg_instance_of(physical), additions);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                                    const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkDevice *handle)
{
    struct gg_device_state *device = calloc(1, sizeof *device);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pthread_mutex_init(&device->lock, NULL);
    pthread_mutex_init(&device->clock.lock, NULL);
    const VkLayerDeviceCreateInfo *callback = find_loader_info(info, VK_LOADER_DATA_CALLBACK);
    device->linked = callback && gg_link_open(GG_API_VULKAN, gg_instance_of(physical)->engine);
    if (device->linked) {
        device->vk.SetDeviceLoaderData = callback->u.pfnSetDeviceLoaderData;
        gg_physical_init(&device->physical, physical);
    }

    VkResult result = create_below(device, physical, info, allocator, handle);
    if (result == VK_SUCCESS) {
        if (device->linked) {
            find_queues(device, info);
            describe(device);
            gg_capture_poll();
        }
        if (gg_registry_add(&devices, *handle, device))
            return result;
        release_objects(device);
        device->vk.DestroyDevice(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free_state(device);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle,
                                                 const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    struct gg_device_state *device = gg_device_of(handle);
    gg_registry_remove(&devices, handle);
    /* The game has waited for its own work, but knows nothing of ours. */
    if (device->linked)
        device->vk.DeviceWaitIdle(handle);
    release_objects(device);
    device->vk.DestroyDevice(handle, allocator);
    free_state(device);
}

const struct gg_vulkan_hook gg_device_hooks[] = {
    GG_HOOK(CreateDevice, create_device),
    GG_HOOK(DestroyDevice, destroy_device),
    {0},
};

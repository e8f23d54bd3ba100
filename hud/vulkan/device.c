#include "hud/vulkan/device.h"

#include "hud/common/capture.h"
#include "hud/common/hash.h"
#include "hud/common/link.h"
#include "hud/vulkan/create-info.h"
#include "hud/vulkan/queries/queries.h"
#include "hud/vulkan/registry.h"
#include "hud/vulkan/swapchain/swapchain.h"
#include "hud/vulkan/swapchain/views.h"

#include <stdlib.h>

static struct gg_registry devices = GG_REGISTRY_INIT;

/* The names of the functions that our added features provide; NULL where a feature is missing. */
struct added_functions {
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
            gg_timestamps_collect(queue);
            pthread_mutex_unlock(&queue->lock);
        }
    }
    gg_queries_poll(device->queries);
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
                                        struct gg_create_info *create_info)
{
    const char *extension = VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME;
    const bool core = physical->api_version >= VK_API_VERSION_1_2;
    VkPhysicalDeviceHostQueryResetFeatures features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES};
    if (core || gg_physical_has_extension(physical, extension))
        gg_physical_get_features(physical, &features);
    if (!features.hostQueryReset ||
        (!core && !gg_create_info_enable_extension(create_info, extension)) ||
        !gg_create_info_enable_host_query_reset(create_info))
        return NULL;
    return core ? "vkResetQueryPool" : "vkResetQueryPoolEXT";
}

static struct added_functions add_features(struct gg_device_state *device,
                                           struct gg_create_info *create_info)
{
    const VkDeviceGroupDeviceCreateInfo *group = gg_find_in_chain(
        create_info->info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    device->is_device_group = group && group->physicalDeviceCount > 1;
    if (device->is_device_group)
        return (struct added_functions){0};

    device->has_imageless_framebuffers = gg_enables_imageless_framebuffers(&create_info->info);
    struct added_functions added = {add_host_query_reset(&device->physical, create_info), NULL};
    const struct gg_calibration_names *calibration = gg_clock_find_calibration(&device->physical);
    if (calibration && gg_create_info_enable_extension(create_info, calibration->extension))
        added.get_timestamps = calibration->get_timestamps;
    device->queries = gg_queries_create(device, create_info, added.reset_queries);
    device->display_extensions = gg_display_extensions_add(&device->physical, create_info);
    gg_stages_create(device, create_info);
    return added;
}

static void load_calls(struct gg_device_state *device, const struct gg_instance *instance,
                       struct added_functions added)
{
    struct gg_device_calls *vk = &device->vk;
#define LOAD(name) vk->name = (PFN_vk##name)vk->GetDeviceProcAddr(device->handle, "vk" #name);
    GG_DEVICE_CALLS(LOAD)
#define LOAD_OPAQUE(name, ...)                                                                     \
    vk->name = (void(VKAPI_PTR *)(VkCommandBuffer, __VA_ARGS__))vk->GetDeviceProcAddr(             \
        device->handle, "vk" #name);
    GG_OPAQUE_COMMANDS(LOAD_OPAQUE)
    if (!vk->CmdBeginDebugUtilsLabelEXT) {
        vk->CmdBeginDebugUtilsLabelEXT = instance->vk.CmdBeginDebugUtilsLabelEXT;
        vk->CmdInsertDebugUtilsLabelEXT = instance->vk.CmdInsertDebugUtilsLabelEXT;
        vk->CmdEndDebugUtilsLabelEXT = instance->vk.CmdEndDebugUtilsLabelEXT;
    }
    if (!vk->SetDebugUtilsObjectNameEXT)
        vk->SetDebugUtilsObjectNameEXT = instance->vk.SetDebugUtilsObjectNameEXT;
    if (added.reset_queries)
        vk->ResetQueryPool =
            (PFN_vkResetQueryPool)vk->GetDeviceProcAddr(device->handle, added.reset_queries);
    if (added.get_timestamps)
        vk->GetCalibratedTimestamps = (PFN_vkGetCalibratedTimestampsEXT)vk->GetDeviceProcAddr(
            device->handle, added.get_timestamps);
}

static void add_queue(struct gg_device_state *device, const VkDeviceQueueCreateInfo *info,
                      uint32_t index)
{
    struct gg_queue *queue = &device->queues[device->queue_count++];
    *queue = (struct gg_queue){.device = device, .family = info->queueFamilyIndex, .index = index};
    pthread_mutex_init(&queue->lock, NULL);
    if (queue->family < GG_MAX_QUEUE_FAMILIES && !device->is_device_group)
        queue->properties = device->physical.families[queue->family];
    queue->is_side_queue =
        queue->properties.queueFlags && !(queue->properties.queueFlags & GG_SHADER_QUEUES);
    VkDeviceQueueInfo2 queue_info = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, NULL, info->flags,
                                     queue->family, index};
    if (info->flags)
        device->vk.GetDeviceQueue2(device->handle, &queue_info, &queue->handle);
    else
        device->vk.GetDeviceQueue(device->handle, queue->family, index, &queue->handle);
    device->vk.SetDeviceLoaderData(device->handle, queue->handle);
    gg_timestamps_init(queue);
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
        if (device->queues[i].timestamps.method != GG_TIMESTAMPS_NONE &&
            !device->queues[i].is_side_queue)
            description->flags |= GG_DEVICE_TIMESTAMPS;
    }
    if (device->vk.GetCalibratedTimestamps)
        description->flags |= GG_DEVICE_CALIBRATED;
    description->translator = device->physical.instance->translator;
    /* A hash, so that two logical devices on one GPU get the same id. */
    device->description_id = gg_hash_id(description, sizeof *description);
}

static void release_objects(struct gg_device_state *device)
{
    gg_stages_stop(device);
    gg_swapchains_finish(device);
    for (uint32_t i = 0; i < device->queue_count; i++) {
        gg_timestamps_finish(&device->queues[i]);
        device->vk.DestroyCommandPool(device->handle, device->queues[i].readback_pool, NULL);
        free(device->queues[i].scratch);
        pthread_mutex_destroy(&device->queues[i].lock);
    }
    gg_queries_release_objects(device->queries);
}

static void free_state(struct gg_device_state *device)
{
    gg_stages_destroy(device);
    gg_queries_destroy(device->queries);
    gg_physical_finish(&device->physical);
    pthread_mutex_destroy(&device->clock_lock);
    pthread_mutex_destroy(&device->lock);
    free(device->queues);
    free(device);
}

/* Creates the device with our added features or, if that fails, exactly as the game asked. */
static VkResult create_in_next_layer(struct gg_device_state *device, VkPhysicalDevice physical,
                                     const VkDeviceCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    VkLayerDeviceCreateInfo *link = find_loader_info(info, VK_LAYER_LINK_INFO);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    const VkLayerDeviceLink next = *link->u.pLayerInfo;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)next.pfnNextGetInstanceProcAddr(
        gg_instance_of(physical)->handle, "vkCreateDevice");
    device->vk.GetDeviceProcAddr = next.pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = next.pNext;

    struct gg_create_info create_info;
    gg_create_info_init(&create_info, info);
    struct added_functions added =
        device->linked ? add_features(device, &create_info) : (struct added_functions){0};
    const VkDevice loader_handle = *handle;
    VkResult result = create(physical, &create_info.info, allocator, handle);
    const bool has_additions = result == VK_SUCCESS;
    if (!has_additions && create_info.changed) {
        added = (struct added_functions){0};
        gg_queries_disable_features(device->queries);
        device->display_extensions.usable = 0;
        *handle = loader_handle;
        link->u.pLayerInfo = next.pNext;
        result = create(physical, info, allocator, handle);
    }
    gg_create_info_finish(&create_info);
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        load_calls(device, gg_instance_of(physical), added);
        gg_stages_start(device, has_additions);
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
    pthread_mutex_init(&device->clock_lock, NULL);
    const VkLayerDeviceCreateInfo *callback = find_loader_info(info, VK_LOADER_DATA_CALLBACK);
    device->linked = callback && gg_link_open(GG_API_VULKAN, gg_instance_of(physical)->engine);
    if (device->linked) {
        device->vk.SetDeviceLoaderData = callback->u.pfnSetDeviceLoaderData;
        gg_physical_init(&device->physical, physical);
    }

    VkResult result = create_in_next_layer(device, physical, info, allocator, handle);
    if (result == VK_SUCCESS) {
        if (device->linked) {
            gg_clock_init(device);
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
    /* The game has waited only for its own work, so wait for ours. */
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

/* What the device claims to be. */
#include "tests/layers/disguise.h"

#include <string.h>
#include <unistd.h>

#define ODD_PERIOD_NS 52.083F
#define ODD_BITS 36
#define RESTART_NS (100 * GG_SECOND)
#define WRAP_AFTER_NS (300 * GG_MILLISECOND)

static const struct {
    const char *word, *extension;
    bool present;
} extension_changes[] = {
    {"discrete", VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, true},
    {"discrete", VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME, true},
    {"counters", VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, true},
    {"no-calibration", VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME, false},
    {"no-host-reset", VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME, false},
};

static void *find_output(void *chain, VkStructureType type)
{
    return (void *)gg_find_in_chain(chain, type);
}

static bool is_hidden(const char *extension)
{
    for (size_t i = 0; i < GG_COUNT(extension_changes); i++) {
        if (!extension_changes[i].present && disguised_as(extension_changes[i].word) &&
            strcmp(extension, extension_changes[i].extension) == 0)
            return true;
    }
    return false;
}

static VkResult list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                VkExtensionProperties *listed)
{
    static VkExtensionProperties all[1024];
    uint32_t real_count = GG_COUNT(all) / 2, kept = 0;
    below.EnumerateDeviceExtensionProperties(physical, layer, &real_count, all);
    for (uint32_t i = 0; i < real_count; i++) {
        if (!is_hidden(all[i].extensionName))
            all[kept++] = all[i];
    }
    for (size_t i = 0; i < GG_COUNT(extension_changes); i++) {
        if (extension_changes[i].present && disguised_as(extension_changes[i].word))
            strncpy(all[kept++].extensionName, extension_changes[i].extension,
                    VK_MAX_EXTENSION_NAME_SIZE - 1);
    }
    add_display_extensions(all, &kept);
    *count = listed ? GG_MIN(*count, kept) : kept;
    if (listed)
        memcpy(listed, all, *count * sizeof *all);
    return *count < kept ? VK_INCOMPLETE : VK_SUCCESS;
}

VkResult check_device_request(const VkDeviceCreateInfo *info)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (is_hidden(info->ppEnabledExtensionNames[i]))
            refuse(info->ppEnabledExtensionNames[i]);
    }
    const VkPhysicalDeviceVulkan12Features *core =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (disguised_as("no-host-reset") &&
        ((core && core->hostQueryReset) ||
         gg_find_in_chain(info->pNext,
                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES)))
        refuse("hostQueryReset");
    if (disguised_as("needs-host-reset") && !(core && core->hostQueryReset))
        refuse("a device without hostQueryReset");
    if (disguised_as("no-statistics") && info->pEnabledFeatures &&
        info->pEnabledFeatures->pipelineStatisticsQuery)
        refuse("pipelineStatisticsQuery");
    VkPhysicalDevicePerformanceQueryFeaturesKHR *counters =
        find_output((void *)info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    if (counters && disguised_as("counters"))
        counters->performanceCounterQueryPools = VK_FALSE;
    if (disguised_as("display"))
        take_display_request(info);
    return disguised_as("refuse-additions") && info->enabledExtensionCount > 1
               ? VK_ERROR_EXTENSION_NOT_PRESENT
               : VK_SUCCESS;
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    below.GetPhysicalDeviceProperties(physical, properties);
    if (disguised_as("discrete"))
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if (disguised_as("odd-clock"))
        properties->limits.timestampPeriod = ODD_PERIOD_NS;
    if (disguised_as("display"))
        properties->driverVersion =
            VK_MAKE_API_VERSION(0, 26, disguised_as("mesa-26.2") ? 2 : 1, 0);
}

static void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    below.GetPhysicalDeviceProperties2(physical, properties);
    VkPhysicalDevicePCIBusInfoPropertiesEXT *pci =
        find_output(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);
    VkPhysicalDeviceDrmPropertiesEXT *drm =
        find_output(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT);
    VkPhysicalDeviceDriverProperties *driver =
        find_output(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    if (driver && disguised_as("closed-driver"))
        *driver = (VkPhysicalDeviceDriverProperties){
            driver->sType, driver->pNext, VK_DRIVER_ID_NVIDIA_PROPRIETARY, "NVIDIA", "525.60", {0}};
    if ((pci || drm) && !disguised_as("discrete"))
        refuse("the device's address");
    if (pci)
        *pci = (VkPhysicalDevicePCIBusInfoPropertiesEXT){pci->sType, pci->pNext, 0, 3, 0, 0};
    if (drm)
        *drm = (VkPhysicalDeviceDrmPropertiesEXT){drm->sType, drm->pNext, 1, 1, 226, 1, 226, 129};
}

static void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *features)
{
    below.GetPhysicalDeviceFeatures(physical, features);
    features->pipelineStatisticsQuery &= !disguised_as("no-statistics");
}

static void get_features2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    below.GetPhysicalDeviceFeatures2(physical, features);
    VkPhysicalDeviceHostQueryResetFeatures *reset =
        find_output(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
    VkPhysicalDevicePerformanceQueryFeaturesKHR *counters =
        find_output(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    add_display_features(features);
    if (reset)
        reset->hostQueryReset &= !disguised_as("no-host-reset");
    if (counters)
        counters->performanceCounterQueryPools = disguised_as("counters");
}

static void get_families(VkPhysicalDevice physical, uint32_t *count,
                         VkQueueFamilyProperties *families)
{
    const uint32_t room = families ? *count : 0;
    below.GetPhysicalDeviceQueueFamilyProperties(physical, count, families);
    if (families && disguised_as("odd-clock"))
        families->timestampValidBits = ODD_BITS;
    if (families && disguised_as("no-timestamps"))
        families->timestampValidBits = 0;
    if (disguised_as("queues"))
        add_families(count, room, families);
}

static unsigned batches_read;

static void make_odd(uint64_t *stamp)
{
    static uint64_t first_ns;
    if (disguised_as("clock-restarts") && batches_read >= 20)
        *stamp -= RESTART_NS;
    if (!disguised_as("odd-clock"))
        return;
    first_ns = first_ns ? first_ns : *stamp;
    const int64_t since_wrap_ns = (int64_t)(*stamp - first_ns - WRAP_AFTER_NS);
    *stamp = (uint64_t)(int64_t)((double)since_wrap_ns / ODD_PERIOD_NS) & ((1ULL << ODD_BITS) - 1);
}

static VkResult get_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                            size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
    if (disguised_as("no-timestamps"))
        refuse("a timestamp");
    VkResult result =
        DEVICE_CALL(GetQueryPoolResults)(device, pool, first, count, size, data, stride, flags);
    batches_read += result == VK_SUCCESS;
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        uint64_t *stamp = (uint64_t *)((char *)data + i * stride);
        make_odd(stamp);
        if (disguised_as("clock-restarts") && batches_read == 10)
            *stamp += RESTART_NS;
    }
    return result;
}

static VkResult get_calibration(VkDevice device, uint32_t count,
                                const VkCalibratedTimestampInfoEXT *domains, uint64_t *stamps,
                                uint64_t *deviation)
{
    VkResult result =
        DEVICE_CALL(GetCalibratedTimestampsEXT)(device, count, domains, stamps, deviation);
    for (uint32_t i = 0; i < count; i++) {
        if (domains[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT)
            make_odd(&stamps[i]);
    }
    return result;
}

static void copy_results(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count,
                         VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride,
                         VkQueryResultFlags flags)
{
    if (disguised_as("no-query-copies"))
        refuse("a copy of query results");
    DEVICE_CALL(CmdCopyQueryPoolResults)
    (commands, pool, first, count, buffer, offset, stride, flags);
}

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkGraphicsPipelineCreateInfo *infos,
                                 const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    if (disguised_as("slow-compile"))
        sleep(2);
    return DEVICE_CALL(CreateGraphicsPipelines)(device, cache, count, infos, allocator, made);
}

const struct gg_vulkan_hook hardware_hooks[] = {
    GG_HOOK(EnumerateDeviceExtensionProperties, list_extensions),
    GG_HOOK(GetPhysicalDeviceProperties, get_properties),
    GG_HOOK(GetPhysicalDeviceProperties2, get_properties2),
    GG_HOOK(GetPhysicalDeviceProperties2KHR, get_properties2),
    GG_HOOK(GetPhysicalDeviceFeatures, get_features),
    GG_HOOK(GetPhysicalDeviceFeatures2, get_features2),
    GG_HOOK(GetPhysicalDeviceFeatures2KHR, get_features2),
    GG_HOOK(GetPhysicalDeviceQueueFamilyProperties, get_families),
    GG_HOOK(GetQueryPoolResults, get_results),
    GG_HOOK(GetCalibratedTimestampsEXT, get_calibration),
    GG_HOOK(CmdCopyQueryPoolResults, copy_results),
    GG_HOOK(CreateGraphicsPipelines, create_pipelines),
    {0},
};

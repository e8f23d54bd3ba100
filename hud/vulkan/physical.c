#include "hud/vulkan/physical.h"

#include "common/base/macros.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leaves `properties` alone if the device lacks the extension. */
static void get_properties(const struct gg_physical *physical, const char *extension,
                           void *properties)
{
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = properties};
    if (gg_physical_has_extension(physical, extension))
        physical->instance->vk.GetPhysicalDeviceProperties2(physical->handle, &all);
}

void gg_physical_init(struct gg_physical *physical, VkPhysicalDevice handle)
{
    *physical = (struct gg_physical){.handle = handle, .instance = gg_instance_of(handle)};
    const struct gg_instance_calls *vk = &physical->instance->vk;
    vk->GetPhysicalDeviceProperties(handle, &physical->properties);
    vk->GetPhysicalDeviceMemoryProperties(handle, &physical->memory);
    physical->api_version =
        GG_MIN(physical->instance->api_version, physical->properties.apiVersion);
    uint32_t count = 0;
    vk->GetPhysicalDeviceQueueFamilyProperties(handle, &count, NULL);
    count = GG_MIN(count, GG_MAX_QUEUE_FAMILIES);
    vk->GetPhysicalDeviceQueueFamilyProperties(handle, &count, physical->families);

    if (vk->GetPhysicalDeviceProperties2 &&
        vk->EnumerateDeviceExtensionProperties(handle, NULL, &count, NULL) == VK_SUCCESS &&
        (physical->extensions = calloc(count + 1, sizeof *physical->extensions)) &&
        vk->EnumerateDeviceExtensionProperties(handle, NULL, &count, physical->extensions) >= 0)
        physical->extension_count = count;

    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    get_properties(physical, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, &driver);
    physical->is_mesa = strstr(driver.driverInfo, "Mesa") != NULL;
    /* Before Mesa 23.1, ANV skips an ordinary command buffer that follows a simultaneous-use one.
     */
    if (physical->is_mesa && physical->properties.vendorID == GG_VENDOR_INTEL &&
        physical->properties.driverVersion < VK_MAKE_API_VERSION(0, 23, 1, 0))
        physical->trailing_usage = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
}

void gg_physical_finish(struct gg_physical *physical)
{
    free(physical->extensions);
}

bool gg_physical_has_extension(const struct gg_physical *physical, const char *extension)
{
    for (uint32_t i = 0; i < physical->extension_count; i++) {
        if (strcmp(physical->extensions[i].extensionName, extension) == 0)
            return true;
    }
    return false;
}

void gg_physical_get_features(const struct gg_physical *physical, void *features)
{
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = features};
    physical->instance->vk.GetPhysicalDeviceFeatures2(physical->handle, &all);
}

void gg_physical_describe(const struct gg_physical *physical, struct gg_device *description)
{
    const VkPhysicalDeviceProperties *properties = &physical->properties;
    *description = (struct gg_device){
        .vendor_id = properties->vendorID,
        .device_id = properties->deviceID,
        .flags = properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? GG_DEVICE_SOFTWARE : 0};
    snprintf(description->name, sizeof description->name, "%.127s", properties->deviceName);

    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    get_properties(physical, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, &driver);
    snprintf(description->driver, sizeof description->driver, "%.40s%s%.86s", driver.driverName,
             driver.driverInfo[0] ? " " : "", driver.driverInfo);

    VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT,
        .pciBus = UINT32_MAX};
    get_properties(physical, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, &pci);
    if (pci.pciBus <= 0xff)
        snprintf(description->pci_address, sizeof description->pci_address, "%04x:%02x:%02x.%x",
                 pci.pciDomain & 0xfffffff, pci.pciBus, pci.pciDevice & 0x1f, pci.pciFunction & 7);

    VkPhysicalDeviceDrmPropertiesEXT drm = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT};
    get_properties(physical, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME, &drm);
    if (drm.hasRender || drm.hasPrimary)
        snprintf(description->drm_node, sizeof description->drm_node, "%s%u",
                 drm.hasRender ? "renderD" : "card",
                 (unsigned)(drm.hasRender ? drm.renderMinor : drm.primaryMinor) & 0xfffff);
}

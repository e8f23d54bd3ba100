#include "cli/selftest/vulkan.h"

#include "backends/core/gpu.h"
#include "common/base/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_DEVICES 32
#define MAX_FAMILIES 16
#define MAX_EXTENSIONS 1024

bool gg_vulkan_check(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        gg_fail(EIO, "%s failed with VkResult %d", call, result);
    return result == VK_SUCCESS;
}

static bool create_instance(struct gg_vulkan *vk)
{
    /* The loader is never closed, because drivers leave threads running. */
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    PFN_vkGetInstanceProcAddr get_proc_address =
        loader ? (PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr") : NULL;
    if (!get_proc_address) {
        gg_fail(ENOENT, "Vulkan's loader libvulkan.so.1 is not installed");
        return false;
    }
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "gpugauge selftest",
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    VkResult result =
        ((PFN_vkCreateInstance)get_proc_address(NULL, "vkCreateInstance"))(&info, NULL, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        gg_fail(ENOENT, "no Vulkan driver is installed");
        return false;
    }
    if (result != VK_SUCCESS) {
        gg_fail(ENOENT, "no Vulkan driver starts: vkCreateInstance failed with VkResult %d",
                result);
        return false;
    }
    vk->instance = instance;
#define X(name) vk->name = (PFN_vk##name)get_proc_address(instance, "vk" #name);
    GG_VULKAN_FUNCTIONS(X)
#undef X
    return true;
}

static bool has_extension(const struct gg_vulkan *vk, VkPhysicalDevice physical, const char *name)
{
    uint32_t count = MAX_EXTENSIONS;
    VkExtensionProperties *extensions = calloc(count, sizeof *extensions);
    bool found = false;
    if (extensions &&
        vk->EnumerateDeviceExtensionProperties(physical, NULL, &count, extensions) >= 0) {
        for (uint32_t i = 0; i < count; i++)
            found |= strcmp(extensions[i].extensionName, name) == 0;
    }
    free(extensions);
    return found;
}

/* True if `physical` is `gpu`, or `gpu` is NULL. Also fills in vk->properties. */
static bool is_gpu(struct gg_vulkan *vk, VkPhysicalDevice physical, const struct gpugauge_gpu *gpu)
{
    VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
    VkPhysicalDeviceDrmPropertiesEXT drm = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    if (gpu && gpu->pci_address[0] &&
        has_extension(vk, physical, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME))
        all.pNext = &pci;
    else if (has_extension(vk, physical, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME))
        all.pNext = &drm;
    vk->GetPhysicalDeviceProperties2(physical, &all);
    vk->properties = all.properties;
    if (!gpu)
        return true;

    char name[48];
    if (all.pNext == &pci) {
        snprintf(name, sizeof name, "%04x:%02x:%02x.%x", pci.pciDomain, pci.pciBus, pci.pciDevice,
                 pci.pciFunction);
        return strcmp(name, gpu->pci_address) == 0;
    }
    snprintf(name, sizeof name, "renderD%lld", (long long)drm.renderMinor);
    return drm.hasRender && strcmp(name, gpu->render_node) == 0;
}

/* Prefers the graphics queue: games use it, and every load counter includes it. */
static bool choose_family(struct gg_vulkan *vk, VkPhysicalDevice physical)
{
    static const VkQueueFlags preferred_flags[] = {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
                                                   VK_QUEUE_COMPUTE_BIT};
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vk->GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (size_t i = 0; i < GG_COUNT(preferred_flags); i++) {
        for (vk->family = 0; vk->family < count; vk->family++) {
            vk->timestamp_bits = families[vk->family].timestampValidBits;
            vk->can_draw = families[vk->family].queueFlags & VK_QUEUE_GRAPHICS_BIT;
            if ((families[vk->family].queueFlags & preferred_flags[i]) == preferred_flags[i] &&
                vk->timestamp_bits)
                return true;
        }
    }
    return gg_fail(ENOTSUP, "%s has no compute queue with timestamps", vk->properties.deviceName) ==
           0;
}

static bool create_device(struct gg_vulkan *vk, VkPhysicalDevice physical)
{
    if (!choose_family(vk, physical))
        return false;
    VkPhysicalDeviceFeatures features;
    vk->GetPhysicalDeviceFeatures(physical, &features);
    vk->can_draw = vk->can_draw && features.fragmentStoresAndAtomics;
    features = (VkPhysicalDeviceFeatures){.fragmentStoresAndAtomics = vk->can_draw};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = vk->family, .queueCount = 1,
                                     .pQueuePriorities = &(float){0.5F}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue, .pEnabledFeatures = &features};
    VkDevice device;
    if (!GG_VK(vk, CreateDevice, physical, &info, NULL, &device))
        return false;
    vk->device = device;
    vk->GetDeviceQueue(device, vk->family, 0, &vk->queue);
    return true;
}

bool gg_vulkan_init(struct gg_vulkan *vk, const struct gpugauge_gpu *gpu)
{
    if (!create_instance(vk))
        return false;
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (vk->EnumeratePhysicalDevices(vk->instance, &count, devices) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (is_gpu(vk, devices[i], gpu))
            return create_device(vk, devices[i]);
    }
    gg_fail(ENODEV, "no Vulkan driver offers %s", gpu ? "this GPU" : "a device");
    return false;
}

void gg_vulkan_finish(struct gg_vulkan *vk)
{
    if (vk->device)
        vk->DestroyDevice(vk->device, NULL);
    if (vk->instance)
        vk->DestroyInstance(vk->instance, NULL);
}

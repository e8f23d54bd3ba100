/* A Vulkan driver that is lavapipe in all but its identity: it has the PCI address and ids of the
 * fake GPU that FAKE_VULKAN_GPU names, and opens its render node. Being a driver, it lies below
 * every layer. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define EXPORTED __attribute__((visibility("default")))
#define MAX_EXTENSIONS 512

EXPORTED VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version);
EXPORTED PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name);

static const VkExtensionProperties added[] = {
    {VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, VK_EXT_PCI_BUS_INFO_SPEC_VERSION},
    {VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME, VK_EXT_PHYSICAL_DEVICE_DRM_SPEC_VERSION},
};
#define ADDED_COUNT (sizeof added / sizeof *added)

static struct {
    uint32_t index, vendor_id, device_id, domain, bus, device, function;
} gpu;

static struct {
    PFN_vkGetInstanceProcAddr get_address;
    PFN_vkVoidFunction get_properties, get_properties2, list_extensions, create_device;
} lavapipe;

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
    ((PFN_vkGetPhysicalDeviceProperties)lavapipe.get_properties)(device, properties);
    properties->vendorID = gpu.vendor_id;
    properties->deviceID = gpu.device_id;
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static void get_properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties)
{
    ((PFN_vkGetPhysicalDeviceProperties2)lavapipe.get_properties2)(device, properties);
    get_properties(device, &properties->properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT)
            *(VkPhysicalDevicePCIBusInfoPropertiesEXT *)link =
                (VkPhysicalDevicePCIBusInfoPropertiesEXT){link->sType, link->pNext, gpu.domain,
                                                          gpu.bus,     gpu.device,  gpu.function};
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT)
            *(VkPhysicalDeviceDrmPropertiesEXT *)link = (VkPhysicalDeviceDrmPropertiesEXT){
                link->sType, link->pNext, VK_TRUE, VK_TRUE, 226, gpu.index, 226, 128 + gpu.index};
    }
}

static VkResult list_extensions(VkPhysicalDevice device, const char *layer, uint32_t *count,
                                VkExtensionProperties *extensions)
{
    VkExtensionProperties all[MAX_EXTENSIONS];
    uint32_t total = MAX_EXTENSIONS - ADDED_COUNT;
    ((PFN_vkEnumerateDeviceExtensionProperties)lavapipe.list_extensions)(device, layer, &total,
                                                                         all);
    memcpy(all + total, added, sizeof added);
    total += ADDED_COUNT;
    if (!extensions || *count > total)
        *count = total;
    if (extensions)
        memcpy(extensions, all, *count * sizeof *all);
    return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *given,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    const char *names[MAX_EXTENSIONS];
    VkDeviceCreateInfo info = *given;
    info.ppEnabledExtensionNames = names;
    info.enabledExtensionCount = 0;
    for (uint32_t i = 0; i < given->enabledExtensionCount; i++) {
        const char *name = given->ppEnabledExtensionNames[i];
        if (strcmp(name, added[0].extensionName) != 0 && strcmp(name, added[1].extensionName) != 0)
            names[info.enabledExtensionCount++] = name;
    }
    char node[32];
    snprintf(node, sizeof node, "/dev/dri/renderD%u", 128 + gpu.index);
    if (open(node, O_RDWR | O_CLOEXEC) < 0)
        return VK_ERROR_INITIALIZATION_FAILED;
    return ((PFN_vkCreateDevice)lavapipe.create_device)(physical, &info, allocator, device);
}

static const struct {
    const char *name;
    PFN_vkVoidFunction ours, *theirs;
} hooks[] = {
    {"vkGetPhysicalDeviceProperties", (PFN_vkVoidFunction)get_properties, &lavapipe.get_properties},
    {"vkGetPhysicalDeviceProperties2", (PFN_vkVoidFunction)get_properties2,
     &lavapipe.get_properties2},
    {"vkGetPhysicalDeviceProperties2KHR", (PFN_vkVoidFunction)get_properties2,
     &lavapipe.get_properties2},
    {"vkEnumerateDeviceExtensionProperties", (PFN_vkVoidFunction)list_extensions,
     &lavapipe.list_extensions},
    {"vkCreateDevice", (PFN_vkVoidFunction)create_device, &lavapipe.create_device},
};

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    char *identity = getenv("FAKE_VULKAN_GPU");
    void *library = dlopen("libvulkan_lvp.so", RTLD_NOW);
    if (!identity || !library)
        return VK_ERROR_INCOMPATIBLE_DRIVER;
    uint32_t *fields[] = {&gpu.index, &gpu.vendor_id, &gpu.device_id, &gpu.domain,
                          &gpu.bus,   &gpu.device,    &gpu.function};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        *fields[i] = (uint32_t)strtoul(identity + (i > 0), &identity, 16);
    lavapipe.get_address = (PFN_vkGetInstanceProcAddr)dlsym(library, "vk_icdGetInstanceProcAddr");
    VkResult (*negotiate)(uint32_t *) = (VkResult(*)(uint32_t *))dlsym(library, __func__);
    return negotiate(version);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    PFN_vkVoidFunction function = lavapipe.get_address(instance, name);
    for (size_t i = 0; function && i < sizeof hooks / sizeof *hooks; i++) {
        if (strcmp(name, hooks[i].name) == 0) {
            *hooks[i].theirs = function;
            return hooks[i].ours;
        }
    }
    return function;
}

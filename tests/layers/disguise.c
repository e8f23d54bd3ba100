#include "tests/layers/disguise.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct gg_instance_calls below;
static VkInstance instance;
static VkDevice device;
static PFN_vkGetInstanceProcAddr get_instance_function;
static PFN_vkGetDeviceProcAddr get_device_function;

bool disguised_as(const char *word)
{
    const char *words = getenv("DISGUISE");
    return words && strstr(words, word);
}

void refuse(const char *what)
{
    fprintf(stderr, "disguise: %s\n", what);
    _exit(3);
}

bool called_by_gpugauge(const void *return_address)
{
    Dl_info caller;
    return dladdr(return_address, &caller) && strstr(caller.dli_fname, "libgpugauge-vulkan");
}

PFN_vkVoidFunction next_device_function(const char *name)
{
    return get_device_function(device, name);
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *made)
{
    VkLayerInstanceCreateInfo *link = (VkLayerInstanceCreateInfo *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
           link->function != VK_LAYER_LINK_INFO)
        link = (VkLayerInstanceCreateInfo *)link->pNext;
    get_instance_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)get_instance_function(NULL, "vkCreateInstance");
    VkResult result = create(info, allocator, made);
    instance = *made;
    /* Later, the loader would answer with the functions at the top of the chain. */
#define LOAD(name) below.name = (PFN_vk##name)get_instance_function(instance, "vk" #name);
    GG_INSTANCE_CALLS(LOAD)
    const bool core =
        info->pApplicationInfo && info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1;
#define LOAD_PROMOTED(name)                                                                        \
    below.name =                                                                                   \
        (PFN_vk##name)get_instance_function(instance, core ? "vk" #name : "vk" #name "KHR");
    LOAD_PROMOTED(GetPhysicalDeviceProperties2)
    LOAD_PROMOTED(GetPhysicalDeviceFeatures2)
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], "VK_KHR_get_surface_capabilities2") == 0)
            LOAD(GetPhysicalDeviceSurfaceCapabilities2KHR)
    }
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *made)
{
    VkLayerDeviceCreateInfo *link = (VkLayerDeviceCreateInfo *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO ||
           link->function != VK_LAYER_LINK_INFO)
        link = (VkLayerDeviceCreateInfo *)link->pNext;
    get_device_function = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)get_instance_function(instance, "vkCreateDevice");
    VkResult result = check_device_request(info);
    VkDeviceCreateInfo one_family = *info;
    one_family.queueCreateInfoCount = 1;
    if (result == VK_SUCCESS)
        result = create(physical, &one_family, allocator, made);
    device = *made;
    return result;
}

static PFN_vkVoidFunction find_device_function(VkDevice handle, const char *name);

static PFN_vkVoidFunction find_hook(const char *name, bool has_display)
{
    static const struct gg_vulkan_hook own_hooks[] = {
        GG_HOOK(CreateInstance, create_instance),
        GG_HOOK(CreateDevice, create_device),
        GG_HOOK(GetDeviceProcAddr, find_device_function),
        {0},
    };
    const bool counting = disguised_as("census") || getenv("DISGUISE_FAIL");
    const struct gg_vulkan_hook *tables[] = {own_hooks,
                                             has_display ? display_hooks : NULL,
                                             has_display ? display_result_hooks : NULL,
                                             disguised_as("delays") ? delay_hooks : NULL,
                                             counting ? census_hooks : NULL,
                                             disguised_as("images") ? image_hooks : NULL,
                                             disguised_as("counters") ? counter_hooks : NULL,
                                             disguised_as("queues") ? queue_hooks : NULL,
                                             hardware_hooks,
                                             surface_hooks};
    for (size_t i = 0; i < GG_COUNT(tables); i++) {
        for (const struct gg_vulkan_hook *hook = tables[i]; hook && hook->name; hook++) {
            if (strcmp(hook->name, name) == 0)
                return hook->function;
        }
    }
    return NULL;
}

PFN_vkVoidFunction lower_function(const char *name)
{
    PFN_vkVoidFunction hook = find_hook(name, false);
    return hook ? hook : next_device_function(name);
}

static PFN_vkVoidFunction find_device_function(VkDevice handle, const char *name)
{
    PFN_vkVoidFunction hook = find_hook(name, disguised_as("display"));
    return hook ? hook : get_device_function(handle, name);
}

static PFN_vkVoidFunction find_instance_function(VkInstance handle, const char *name)
{
    PFN_vkVoidFunction hook = find_hook(name, disguised_as("display"));
    return hook ? hook : get_instance_function(handle, name);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = find_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = find_device_function;
    return VK_SUCCESS;
}

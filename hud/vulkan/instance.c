#include "hud/vulkan/instance.h"

#include "common/base/macros.h"
#include "hud/vulkan/create-info.h"
#include "hud/vulkan/registry.h"
#include "hud/vulkan/swapchain/surface.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROPERTIES_2 VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME
#define SURFACE_CAPABILITIES_2 VK_KHR_GET_SURFACE_CAPABILITIES_2_EXTENSION_NAME

static struct gg_registry instances = GG_REGISTRY_INIT;

struct gg_instance *gg_instance_of(const void *handle)
{
    return gg_registry_find(&instances, handle);
}

static VkLayerInstanceCreateInfo *find_layer_link(const VkInstanceCreateInfo *info)
{
    const VkLayerInstanceCreateInfo *link = (const void *)info;
    do
        link = gg_find_in_chain(link->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (link && link->function != VK_LAYER_LINK_INFO);
    return (VkLayerInstanceCreateInfo *)link;
}

/* Must run during vkCreateInstance: afterwards the loader returns the top of the layer chain. */
static void load_calls(struct gg_instance *instance, const struct gg_extension_list *extensions)
{
    struct gg_instance_calls *vk = &instance->vk;
#define LOAD_AS(name, suffix)                                                                      \
    vk->name = (PFN_vk##name)vk->GetInstanceProcAddr(instance->handle, "vk" #name suffix);
#define LOAD(name) LOAD_AS(name, "")
    GG_INSTANCE_CALLS(LOAD)
#define LOAD_TIME_DOMAINS(suffix)                                                                  \
    vk->GetTimeDomains##suffix =                                                                   \
        (PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT)vk->GetInstanceProcAddr(               \
            instance->handle, "vkGetPhysicalDeviceCalibrateableTimeDomains" #suffix);
    LOAD_TIME_DOMAINS(EXT)
    LOAD_TIME_DOMAINS(KHR)
    if (instance->api_version >= VK_API_VERSION_1_1) {
        LOAD(GetPhysicalDeviceProperties2)
        LOAD(GetPhysicalDeviceFeatures2)
    } else if (gg_extension_list_has(extensions, PROPERTIES_2)) {
        LOAD_AS(GetPhysicalDeviceProperties2, "KHR")
        LOAD_AS(GetPhysicalDeviceFeatures2, "KHR")
    }
    if (gg_extension_list_has(extensions, SURFACE_CAPABILITIES_2))
        LOAD(GetPhysicalDeviceSurfaceCapabilities2KHR)
}

static enum gg_translator translator_of(const char *engine)
{
    static const struct {
        const char *engine;
        enum gg_translator translator;
    } known[] = {{"DXVK", GG_TRANSLATOR_DXVK},
                 {"vkd3d", GG_TRANSLATOR_VKD3D},
                 {"Damavand", GG_TRANSLATOR_WINED3D},
                 {"mesa zink", GG_TRANSLATOR_ZINK}};
    for (size_t i = 0; i < GG_COUNT(known); i++) {
        if (strcmp(engine, known[i].engine) == 0)
            return known[i].translator;
    }
    return GG_TRANSLATOR_NONE;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link = find_layer_link(info);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct gg_instance *instance = calloc(1, sizeof *instance);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkApplicationInfo *application = info->pApplicationInfo;
    instance->api_version =
        application && application->apiVersion ? application->apiVersion : VK_API_VERSION_1_0;
    if (application && application->pEngineName)
        snprintf(instance->engine, sizeof instance->engine, "%s", application->pEngineName);
    instance->translator = translator_of(instance->engine);
    instance->vk.GetInstanceProcAddr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)instance->vk.GetInstanceProcAddr(NULL, "vkCreateInstance");
    VkLayerInstanceLink *next_link = link->u.pLayerInfo->pNext;

    const struct gg_extension_list games = {info->ppEnabledExtensionNames,
                                            info->enabledExtensionCount, NULL};
    struct gg_extension_list names = games;
    /* Under Vulkan 1.0, the PCI address and calibrated timestamps need this extension. */
    if (instance->api_version < VK_API_VERSION_1_1)
        gg_extension_list_add(&names, PROPERTIES_2);
    VkInstanceCreateInfo extended = *info;
    extended.ppEnabledExtensionNames = names.items;
    extended.enabledExtensionCount = names.count;
    const VkInstance loader_handle = *handle;
    link->u.pLayerInfo = next_link;
    VkResult result = create(&extended, allocator, handle);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT && names.owned) {
        free(names.owned);
        names = games;
        *handle = loader_handle;
        link->u.pLayerInfo = next_link;
        result = create(info, allocator, handle);
    }
    if (result == VK_SUCCESS) {
        instance->handle = *handle;
        load_calls(instance, &names);
    }
    free(names.owned);

    if (result == VK_SUCCESS) {
        if (gg_registry_add(&instances, *handle, instance))
            return result;
        instance->vk.DestroyInstance(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(instance);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle,
                                                   const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    struct gg_instance *instance = gg_instance_of(handle);
    gg_registry_remove(&instances, handle);
    gg_surfaces_forget(instance);
    instance->vk.DestroyInstance(handle, allocator);
    free(instance);
}

const struct gg_vulkan_hook gg_instance_hooks[] = {
    GG_HOOK(CreateInstance, create_instance),
    GG_HOOK(DestroyInstance, destroy_instance),
    {0},
};

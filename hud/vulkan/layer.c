/* The layer's entry points for the Vulkan loader. */
#include "hud/common/link.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/hooks.h"
#include "hud/vulkan/names.h"
#include "hud/vulkan/replay/labels.h"
#include "hud/vulkan/swapchain/surface.h"

#include <string.h>

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle,
                                                                    const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_function;
    const struct gg_device_state *device = gg_device_of(handle);
    if (gg_display_extensions_hide(device->display_extensions, name))
        return NULL;
    return gg_stages_find(device, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle,
                                                                      const char *name)
{
    static const struct gg_vulkan_hook own_hooks[] = {
        GG_HOOK(GetInstanceProcAddr, get_instance_function),
        GG_HOOK(GetDeviceProcAddr, get_device_function),
        {0},
    };
    const struct gg_vulkan_hook *tables[] = {own_hooks, gg_instance_hooks, gg_device_hooks};
    for (size_t i = 0; i < GG_COUNT(tables); i++) {
        PFN_vkVoidFunction hook = gg_find_hook(tables[i], name);
        if (hook)
            return hook;
    }
    const struct gg_instance *instance = handle ? gg_instance_of(handle) : NULL;
    PFN_vkVoidFunction next = instance ? instance->vk.GetInstanceProcAddr(handle, name) : NULL;
    PFN_vkVoidFunction surface_hook = next ? gg_find_hook(gg_surface_hooks, name) : NULL;
    if (surface_hook)
        return surface_hook;
    /* VK_EXT_debug_utils is an instance extension, so some loaders look up its commands here. */
    PFN_vkVoidFunction naming = gg_find_hook(gg_name_instance_hooks, name);
    if (next && naming && gg_link_wants(GG_FEATURE_CAPTURE))
        return naming;
    PFN_vkVoidFunction label = gg_find_hook(gg_instance_label_hooks, name);
    return next && label && gg_link_wants(gg_replay_stage.features) ? label : next;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}

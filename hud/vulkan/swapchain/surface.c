#include "hud/vulkan/swapchain/surface.h"

#include "hud/vulkan/instance.h"

enum {
    BUCKETS = 251
};

/* A destroyed surface's handle is soon reused. If its id came back too, a window that is made again
 * and again would look like two windows that take turns. */
static _Atomic uint32_t destroyed[BUCKETS];

static uint32_t hash_of(VkSurfaceKHR surface)
{
    const uint64_t handle = (uint64_t)surface;
    return (uint32_t)(handle ^ handle >> 32);
}

uint32_t gg_surface_id(VkSurfaceKHR surface)
{
    const uint32_t hash = hash_of(surface), large_odd_number = 0x9e3779b1u;
    return hash + destroyed[hash % BUCKETS] * large_odd_number;
}

static VKAPI_ATTR void VKAPI_CALL destroy_surface(VkInstance instance, VkSurfaceKHR surface,
                                                  const VkAllocationCallbacks *allocator)
{
    destroyed[hash_of(surface) % BUCKETS]++;
    gg_instance_of(instance)->vk.DestroySurfaceKHR(instance, surface, allocator);
}

const struct gg_vulkan_hook gg_surface_hooks[] = {
    GG_HOOK(DestroySurfaceKHR, destroy_surface),
    {0},
};

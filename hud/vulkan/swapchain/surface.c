#include "hud/vulkan/swapchain/surface.h"

#include "hud/vulkan/instance.h"

enum {
    BUCKETS = 251
};

/* How many surfaces were destroyed, by handle hash. Handles are soon reused; if ids were too, a
 * window that is recreated repeatedly would look like two alternating windows. */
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

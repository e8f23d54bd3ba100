#include "hud/vulkan/swapchain/surface.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    BUCKETS = 251
};

/* How many surfaces were destroyed, by handle hash. Handles are soon reused; if ids were too, a
 * window that is recreated repeatedly would look like two alternating windows. */
static _Atomic uint32_t destroyed[BUCKETS];

static pthread_mutex_t wayland_lock = PTHREAD_MUTEX_INITIALIZER;
static struct wayland_entry {
    struct wayland_entry *next;
    const struct gg_instance *instance;
    VkSurfaceKHR handle;
    struct gg_wayland_surface objects;
} * wayland_surfaces;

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

static struct wayland_entry **find_wayland_link(VkSurfaceKHR handle)
{
    struct wayland_entry **link = &wayland_surfaces;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

struct gg_wayland_surface gg_surface_on_wayland(VkSurfaceKHR surface)
{
    pthread_mutex_lock(&wayland_lock);
    const struct wayland_entry *entry = *find_wayland_link(surface);
    const struct gg_wayland_surface objects =
        entry ? entry->objects : (struct gg_wayland_surface){0};
    pthread_mutex_unlock(&wayland_lock);
    return objects;
}

void gg_surfaces_forget(const struct gg_instance *instance)
{
    pthread_mutex_lock(&wayland_lock);
    for (struct wayland_entry **link = &wayland_surfaces, *entry; (entry = *link);) {
        if (entry->instance == instance) {
            *link = entry->next;
            free(entry);
        } else {
            link = &entry->next;
        }
    }
    pthread_mutex_unlock(&wayland_lock);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_wayland_surface(VkInstance instance, const VkWaylandSurfaceCreateInfoKHR *info,
                       const VkAllocationCallbacks *allocator, VkSurfaceKHR *created)
{
    const VkResult result =
        gg_instance_of(instance)->vk.CreateWaylandSurfaceKHR(instance, info, allocator, created);
    struct wayland_entry *entry = result == VK_SUCCESS ? malloc(sizeof *entry) : NULL;
    if (entry) {
        pthread_mutex_lock(&wayland_lock);
        *entry = (struct wayland_entry){
            wayland_surfaces, gg_instance_of(instance), *created, {info->display, info->surface}};
        wayland_surfaces = entry;
        pthread_mutex_unlock(&wayland_lock);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_surface(VkInstance instance, VkSurfaceKHR surface,
                                                  const VkAllocationCallbacks *allocator)
{
    destroyed[hash_of(surface) % BUCKETS]++;
    pthread_mutex_lock(&wayland_lock);
    struct wayland_entry **link = find_wayland_link(surface), *entry = *link;
    if (entry)
        *link = entry->next;
    pthread_mutex_unlock(&wayland_lock);
    free(entry);
    gg_instance_of(instance)->vk.DestroySurfaceKHR(instance, surface, allocator);
}

const struct gg_vulkan_hook gg_surface_hooks[] = {
    GG_HOOK(CreateWaylandSurfaceKHR, create_wayland_surface),
    GG_HOOK(DestroySurfaceKHR, destroy_surface),
    {0},
};

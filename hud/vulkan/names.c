#include "hud/vulkan/names.h"

#include "hud/vulkan/map.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NAMES 131072u /* 12 MiB */

/* Objects of different types may have the same handle, so each type has a map. */
static const VkObjectType named_types[] = {VK_OBJECT_TYPE_PIPELINE, VK_OBJECT_TYPE_SHADER_EXT,
                                           VK_OBJECT_TYPE_IMAGE, VK_OBJECT_TYPE_IMAGE_VIEW,
                                           VK_OBJECT_TYPE_BUFFER};

/* clang-format off */
#define NEXT_CALLS(X) \
    X(DebugMarkerSetObjectNameEXT) X(DestroyPipeline) X(DestroyShaderEXT) X(DestroyImage) \
    X(DestroyImageView) X(DestroyBuffer) X(DestroySwapchainKHR)
/* clang-format on */

struct name {
    struct gg_map_entry entry;
    char text[GG_OBJECT_NAME_SIZE];
};

struct names {
    const struct gg_device_state *device;
    struct {
        NEXT_CALLS(GG_DECLARE_CALL)
    } next;
    pthread_mutex_t lock; /* keeps a name alive while it is copied */
    _Atomic uint32_t count;
    struct gg_map maps[GG_COUNT(named_types)];
};

static struct names *names_of(VkDevice handle)
{
    return gg_device_of(handle)->stages[GG_STAGE_NAMES];
}

static struct gg_map *map_of(struct names *names, VkObjectType type)
{
    for (size_t i = 0; names && i < GG_COUNT(named_types); i++) {
        if (named_types[i] == type)
            return &names->maps[i];
    }
    return NULL;
}

void gg_object_name(const struct gg_device_state *device, VkObjectType type, uint64_t handle,
                    char name[GG_OBJECT_NAME_SIZE])
{
    struct names *names = device->stages[GG_STAGE_NAMES];
    struct gg_map *map = map_of(names, type);
    memset(name, 0, GG_OBJECT_NAME_SIZE);
    if (!map || !names->count)
        return;
    pthread_mutex_lock(&names->lock);
    const struct name *found = gg_map_find(map, handle);
    if (found)
        memcpy(name, found->text, GG_OBJECT_NAME_SIZE);
    pthread_mutex_unlock(&names->lock);
}

/* A null or empty `text` removes the name. */
static void set_name(struct names *names, VkObjectType type, uint64_t handle, const char *text)
{
    struct gg_map *map = map_of(names, type);
    const bool has_text = text && *text;
    if (!map || (!has_text && !names->count))
        return;
    pthread_mutex_lock(&names->lock);
    struct name *name = gg_map_remove(map, handle);
    names->count -= name != NULL;
    free(name);
    name = has_text && names->count < MAX_NAMES ? calloc(1, sizeof *name) : NULL;
    if (name) {
        memcpy(name->text, text, strnlen(text, sizeof name->text - 1));
        gg_map_add(map, &name->entry, handle);
        names->count++;
    }
    pthread_mutex_unlock(&names->lock);
}

static VKAPI_ATTR VkResult VKAPI_CALL set_utils_name(VkDevice handle,
                                                     const VkDebugUtilsObjectNameInfoEXT *info)
{
    const struct gg_device_state *device = gg_device_of(handle);
    set_name(device->stages[GG_STAGE_NAMES], info->objectType, info->objectHandle,
             info->pObjectName);
    return device->vk.SetDebugUtilsObjectNameEXT(handle, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL set_marker_name(VkDevice handle,
                                                      const VkDebugMarkerObjectNameInfoEXT *info)
{
    struct names *names = names_of(handle);
    /* The two enums agree on the types of Vulkan 1.0. */
    set_name(names, (VkObjectType)info->objectType, info->object, info->pObjectName);
    return names->next.DebugMarkerSetObjectNameEXT(handle, info);
}

/* The name goes first: once the object is destroyed, another thread may get its handle. */
#define DESTROY_HOOK(name, Type, type)                                                             \
    static VKAPI_ATTR void VKAPI_CALL hook_##name(VkDevice handle, Type object,                    \
                                                  const VkAllocationCallbacks *allocator)          \
    {                                                                                              \
        struct names *names = names_of(handle);                                                    \
        set_name(names, type, (uint64_t)object, NULL);                                             \
        names->next.name(handle, object, allocator);                                               \
    }

DESTROY_HOOK(DestroyPipeline, VkPipeline, VK_OBJECT_TYPE_PIPELINE)
DESTROY_HOOK(DestroyShaderEXT, VkShaderEXT, VK_OBJECT_TYPE_SHADER_EXT)
DESTROY_HOOK(DestroyImage, VkImage, VK_OBJECT_TYPE_IMAGE)
DESTROY_HOOK(DestroyImageView, VkImageView, VK_OBJECT_TYPE_IMAGE_VIEW)
DESTROY_HOOK(DestroyBuffer, VkBuffer, VK_OBJECT_TYPE_BUFFER)

static void forget_images(struct names *names, VkSwapchainKHR swapchain)
{
    const struct gg_device_state *device = names->device;
    uint32_t count = 0;
    device->vk.GetSwapchainImagesKHR(device->handle, swapchain, &count, NULL);
    VkImage *images = calloc(count + 1, sizeof(VkImage));
    if (images && device->vk.GetSwapchainImagesKHR(device->handle, swapchain, &count, images) >= 0)
        for (uint32_t i = 0; i < count; i++)
            set_name(names, VK_OBJECT_TYPE_IMAGE, (uint64_t)images[i], NULL);
    free(images);
}

static VKAPI_ATTR void VKAPI_CALL destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                                                    const VkAllocationCallbacks *allocator)
{
    struct names *names = names_of(handle);
    if (swapchain && names->count)
        forget_images(names, swapchain);
    names->next.DestroySwapchainKHR(handle, swapchain, allocator);
}

const struct gg_vulkan_hook gg_name_instance_hooks[] = {
    GG_HOOK(SetDebugUtilsObjectNameEXT, set_utils_name),
    {0},
};

static void *create(struct gg_device_state *device, struct gg_create_info *create_info)
{
    (void)create_info;
    struct names *names = calloc(1, sizeof *names);
    if (!names)
        return NULL;
    names->device = device;
    pthread_mutex_init(&names->lock, NULL);
    for (size_t i = 0; i < GG_COUNT(names->maps); i++)
        gg_map_init(&names->maps[i]);
    return names;
}

static void start(void *state, bool has_additions)
{
    (void)has_additions;
    struct names *names = state;
#define LOAD(name)                                                                                 \
    names->next.name = (PFN_vk##name)gg_stage_find_next(names->device, GG_STAGE_NAMES, "vk" #name);
    NEXT_CALLS(LOAD)
}

static PFN_vkVoidFunction find_hook(void *state, const char *name, PFN_vkVoidFunction next)
{
    static const struct gg_vulkan_hook hooks[] = {
        GG_HOOK(SetDebugUtilsObjectNameEXT, set_utils_name),
        GG_HOOK(DebugMarkerSetObjectNameEXT, set_marker_name),
        GG_HOOK(DestroyPipeline, hook_DestroyPipeline),
        GG_HOOK(DestroyShaderEXT, hook_DestroyShaderEXT),
        GG_HOOK(DestroyImage, hook_DestroyImage),
        GG_HOOK(DestroyImageView, hook_DestroyImageView),
        GG_HOOK(DestroyBuffer, hook_DestroyBuffer),
        GG_HOOK(DestroySwapchainKHR, destroy_swapchain),
        {0},
    };
    (void)state;
    (void)next;
    return gg_find_hook(hooks, name);
}

static void destroy(void *state)
{
    struct names *names = state;
    for (size_t i = 0; i < GG_COUNT(names->maps); i++)
        gg_map_finish(&names->maps[i], free);
    pthread_mutex_destroy(&names->lock);
    free(names);
}

const struct gg_stage_type gg_names_stage = {.features = GG_FEATURE_CAPTURE,
                                             .create = create,
                                             .start = start,
                                             .find_hook = find_hook,
                                             .destroy = destroy};

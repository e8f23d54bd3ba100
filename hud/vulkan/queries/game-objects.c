#include "hud/vulkan/queries/game-objects.h"

#include "hud/vulkan/hooks.h"

#include <stdlib.h>

struct multiview_pass {
    struct gg_map_entry entry;
    uint32_t subpass_count;
    uint8_t view_counts[];
};

uint32_t gg_game_pass_view_count(struct gg_queries *queries, VkRenderPass pass, uint32_t subpass)
{
    const struct multiview_pass *found = gg_map_find(&queries->multiview_passes, (uint64_t)pass);
    return found && subpass < found->subpass_count ? found->view_counts[subpass] : 1;
}

bool gg_game_pool_may_have_statistics(struct gg_queries *queries, VkQueryPool pool)
{
    return queries->tracking_failed || gg_map_find(&queries->statistics_pools, (uint64_t)pool);
}

/* Gives the handle a new, zeroed entry of `size` bytes, or none if that is 0. Called for every new
 * object, so that a reused handle never keeps a destroyed object's entry. */
static void *replace_entry(struct gg_queries *queries, struct gg_map *map, uint64_t handle,
                           size_t size)
{
    free(gg_map_remove(map, handle));
    struct gg_map_entry *entry = size ? calloc(1, size) : NULL;
    if (entry)
        gg_map_add(map, entry, handle);
    else if (size)
        queries->tracking_failed = true;
    return entry;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_query_pool(VkDevice handle,
                                                        const VkQueryPoolCreateInfo *info,
                                                        const VkAllocationCallbacks *allocator,
                                                        VkQueryPool *created)
{
    const struct gg_device_state *device = gg_device_of(handle);
    const VkResult result = device->vk.CreateQueryPool(handle, info, allocator, created);
    const bool has_statistics = info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS;
    if (result == VK_SUCCESS)
        replace_entry(device->queries, &device->queries->statistics_pools, (uint64_t)*created,
                      has_statistics ? sizeof(struct gg_map_entry) : 0);
    return result;
}

static uint32_t view_mask_of(const void *given, uint32_t subpass)
{
    const VkRenderPassCreateInfo *info = given;
    const VkRenderPassMultiviewCreateInfo *views =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    return views && subpass < views->subpassCount ? views->pViewMasks[subpass] : 0;
}

static uint32_t view_mask_of2(const void *given, uint32_t subpass)
{
    return ((const VkRenderPassCreateInfo2 *)given)->pSubpasses[subpass].viewMask;
}

static void add_pass(struct gg_queries *queries, VkRenderPass handle, const void *info,
                     uint32_t subpass_count, uint32_t (*view_mask)(const void *, uint32_t))
{
    /* Either all subpasses have a view mask, or none has. */
    struct multiview_pass *pass =
        replace_entry(queries, &queries->multiview_passes, (uint64_t)handle,
                      view_mask(info, 0) ? sizeof *pass + subpass_count : 0);
    if (!pass)
        return;
    pass->subpass_count = subpass_count;
    for (uint32_t i = 0; i < subpass_count; i++)
        pass->view_counts[i] = (uint8_t)gg_view_count(view_mask(info, i));
}

#define PASS_HOOK(name, Info, view_mask)                                                           \
    static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(VkDevice handle, const Info *info,           \
                                                      const VkAllocationCallbacks *allocator,      \
                                                      VkRenderPass *created)                       \
    {                                                                                              \
        const struct gg_device_state *device = gg_device_of(handle);                               \
        const VkResult result = device->vk.name(handle, info, allocator, created);                 \
        if (result == VK_SUCCESS)                                                                  \
            add_pass(device->queries, *created, info, info->subpassCount, view_mask);              \
        return result;                                                                             \
    }

PASS_HOOK(CreateRenderPass, VkRenderPassCreateInfo, view_mask_of)
PASS_HOOK(CreateRenderPass2, VkRenderPassCreateInfo2, view_mask_of2)
PASS_HOOK(CreateRenderPass2KHR, VkRenderPassCreateInfo2, view_mask_of2)

const struct gg_vulkan_hook gg_game_object_hooks[] = {
    GG_HOOK(CreateQueryPool, create_query_pool),
    GG_HOOK(CreateRenderPass, hook_CreateRenderPass),
    GG_HOOK(CreateRenderPass2, hook_CreateRenderPass2),
    GG_HOOK(CreateRenderPass2KHR, hook_CreateRenderPass2KHR),
    {0},
};

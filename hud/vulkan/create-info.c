#include "hud/vulkan/create-info.h"

#include "common/base/macros.h"
#include "hud/vulkan/chain.h"

#include <stdlib.h>
#include <string.h>

bool gg_extension_list_has(const struct gg_extension_list *names, const char *name)
{
    for (uint32_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], name) == 0)
            return true;
    }
    return false;
}

bool gg_extension_list_add(struct gg_extension_list *names, const char *name)
{
    if (gg_extension_list_has(names, name))
        return true;
    const char **items = calloc(names->count + 1, sizeof *items);
    if (!items)
        return false;
    for (uint32_t i = 0; i < names->count; i++)
        items[i] = names->items[i];
    items[names->count++] = name;
    free(names->owned);
    names->items = names->owned = items;
    return true;
}

void gg_create_info_init(struct gg_create_info *create_info, const VkDeviceCreateInfo *info)
{
    *create_info = (struct gg_create_info){
        .info = *info,
        .extensions = {info->ppEnabledExtensionNames, info->enabledExtensionCount, NULL}};
}

void gg_create_info_finish(struct gg_create_info *create_info)
{
    free(create_info->extensions.owned);
    for (size_t i = 0; i < create_info->link_count; i++)
        free(create_info->links[i]);
}

bool gg_create_info_enable_extension(struct gg_create_info *create_info, const char *name)
{
    if (!gg_extension_list_add(&create_info->extensions, name))
        return false;
    create_info->changed |= create_info->extensions.owned != NULL;
    create_info->info.ppEnabledExtensionNames = create_info->extensions.items;
    create_info->info.enabledExtensionCount = create_info->extensions.count;
    return true;
}

/* Sets the VkBool32 at `offset` in the structure of this type and size. */
static bool enable(struct gg_create_info *create_info, VkStructureType type, size_t size,
                   size_t offset)
{
    const void **chain = &create_info->info.pNext;
    const char *given = gg_find_in_chain(*chain, type);
    if (given && *(const VkBool32 *)(given + offset))
        return true;
    if (create_info->link_count == GG_COUNT(create_info->links))
        return false;
    char *link = given ? gg_chain_copy_link(chain, given, size) : calloc(1, size);
    if (!link)
        return false;
    if (!given)
        *chain = memcpy(link, &(VkBaseInStructure){type, *chain}, sizeof(VkBaseInStructure));
    create_info->links[create_info->link_count++] = link;
    *(VkBool32 *)(link + offset) = VK_TRUE;
    return create_info->changed = true;
}

bool gg_create_info_enable_first_feature(struct gg_create_info *create_info, VkStructureType type,
                                         size_t size)
{
    return enable(create_info, type, size, sizeof(VkBaseInStructure));
}

#define ENABLE(create_info, type, Structure, member)                                               \
    enable(create_info, type, sizeof(Structure), offsetof(Structure, member))

bool gg_create_info_enable_dynamic_rendering(struct gg_create_info *create_info)
{
    const VkStructureType core = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES;
    if (gg_find_in_chain(create_info->info.pNext, core))
        return ENABLE(create_info, core, VkPhysicalDeviceVulkan13Features, dynamicRendering);
    return ENABLE(create_info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES,
                  VkPhysicalDeviceDynamicRenderingFeatures, dynamicRendering);
}

bool gg_create_info_enable_host_query_reset(struct gg_create_info *create_info)
{
    const VkStructureType core = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    if (gg_find_in_chain(create_info->info.pNext, core))
        return ENABLE(create_info, core, VkPhysicalDeviceVulkan12Features, hostQueryReset);
    return ENABLE(create_info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
                  VkPhysicalDeviceHostQueryResetFeatures, hostQueryReset);
}

bool gg_create_info_enable_core_feature(struct gg_create_info *create_info, size_t offset)
{
    const VkStructureType chained = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    if (gg_find_in_chain(create_info->info.pNext, chained))
        return enable(create_info, chained, sizeof(VkPhysicalDeviceFeatures2),
                      offsetof(VkPhysicalDeviceFeatures2, features) + offset);
    if (create_info->info.pEnabledFeatures)
        create_info->features = *create_info->info.pEnabledFeatures;
    *(VkBool32 *)((char *)&create_info->features + offset) = VK_TRUE;
    create_info->info.pEnabledFeatures = &create_info->features;
    return create_info->changed = true;
}

bool gg_create_info_enable_pipeline_statistics(struct gg_create_info *create_info)
{
    return gg_create_info_enable_core_feature(
        create_info, offsetof(VkPhysicalDeviceFeatures, pipelineStatisticsQuery));
}

bool gg_create_info_enable_performance_query(struct gg_create_info *create_info)
{
    return gg_create_info_enable_extension(create_info, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME) &&
           ENABLE(create_info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
                  VkPhysicalDevicePerformanceQueryFeaturesKHR, performanceCounterQueryPools);
}

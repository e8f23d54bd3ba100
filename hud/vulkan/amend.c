#include "hud/vulkan/amend.h"

#include "counters/util.h"

#include <stdlib.h>
#include <string.h>

bool gg_names_have(const struct gg_names *names, const char *name)
{
    for (uint32_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], name) == 0)
            return true;
    }
    return false;
}

bool gg_names_add(struct gg_names *names, const char *name)
{
    if (gg_names_have(names, name))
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

void gg_amendment_init(struct gg_amendment *amendment, const VkDeviceCreateInfo *info)
{
    *amendment = (struct gg_amendment){
        .info = *info,
        .extensions = {info->ppEnabledExtensionNames, info->enabledExtensionCount, NULL}};
}

void gg_amendment_finish(struct gg_amendment *amendment)
{
    free(amendment->extensions.owned);
    for (size_t i = 0; i < amendment->link_count; i++)
        free(amendment->links[i]);
}

bool gg_amend_extension(struct gg_amendment *amendment, const char *name)
{
    if (!gg_names_add(&amendment->extensions, name))
        return false;
    amendment->changed |= amendment->extensions.owned != NULL;
    amendment->info.ppEnabledExtensionNames = amendment->extensions.items;
    amendment->info.enabledExtensionCount = amendment->extensions.count;
    return true;
}

/* 0 for a structure that we cannot copy. */
static size_t size_of_link(VkStructureType type)
{
#define FEATURES(TYPE, Type)                                                                       \
    {                                                                                              \
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, sizeof(VkPhysicalDevice##Type)                   \
    }
    static const struct {
        VkStructureType type;
        size_t size;
    } sizes[] = {
        {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, sizeof(VkLayerDeviceCreateInfo)},
        {VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO, sizeof(VkDeviceGroupDeviceCreateInfo)},
        FEATURES(FEATURES_2, Features2),
        FEATURES(VULKAN_1_1_FEATURES, Vulkan11Features),
        FEATURES(VULKAN_1_2_FEATURES, Vulkan12Features),
        FEATURES(VULKAN_1_3_FEATURES, Vulkan13Features),
        FEATURES(HOST_QUERY_RESET_FEATURES, HostQueryResetFeatures),
        FEATURES(PERFORMANCE_QUERY_FEATURES_KHR, PerformanceQueryFeaturesKHR),
    };
    for (size_t i = 0; i < GG_COUNT(sizes); i++) {
        if (sizes[i].type == type)
            return sizes[i].size;
    }
    return 0;
}

static VkBaseOutStructure *new_link(struct gg_amendment *amendment, VkStructureType type)
{
    const size_t size = size_of_link(type);
    if (!size || amendment->link_count == GG_COUNT(amendment->links))
        return NULL;
    VkBaseOutStructure *link = calloc(1, size);
    if (link) {
        link->sType = type;
        amendment->links[amendment->link_count++] = link;
    }
    return link;
}

/* Replaces the chain up to the structure of this type by copies, and returns the last of them. If
 * the chain has none, puts an empty one in front. */
static void *own_link(struct gg_amendment *amendment, VkStructureType type)
{
    VkBaseOutStructure head = {.pNext = (VkBaseOutStructure *)amendment->info.pNext};
    const bool chained = gg_find_in_chain(head.pNext, type);
    VkBaseOutStructure *last = &head;
    do {
        VkBaseOutStructure *link = new_link(amendment, chained ? last->pNext->sType : type);
        if (!link)
            return NULL;
        if (chained)
            memcpy(link, last->pNext, size_of_link(link->sType));
        else
            link->pNext = last->pNext;
        last = last->pNext = link;
    } while (last->sType != type);
    amendment->info.pNext = head.pNext;
    return last;
}

static bool enable(struct gg_amendment *amendment, VkStructureType type, size_t offset)
{
    const char *given = gg_find_in_chain(amendment->info.pNext, type);
    if (given && *(const VkBool32 *)(given + offset))
        return true;
    char *link = own_link(amendment, type);
    if (!link)
        return false;
    *(VkBool32 *)(link + offset) = VK_TRUE;
    return amendment->changed = true;
}

bool gg_amend_host_query_reset(struct gg_amendment *amendment)
{
    const VkStructureType core = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    if (gg_find_in_chain(amendment->info.pNext, core))
        return enable(amendment, core, offsetof(VkPhysicalDeviceVulkan12Features, hostQueryReset));
    return enable(amendment, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
                  offsetof(VkPhysicalDeviceHostQueryResetFeatures, hostQueryReset));
}

bool gg_amend_pipeline_statistics(struct gg_amendment *amendment)
{
    const VkStructureType chained = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    if (gg_find_in_chain(amendment->info.pNext, chained))
        return enable(amendment, chained,
                      offsetof(VkPhysicalDeviceFeatures2, features.pipelineStatisticsQuery));
    if (amendment->info.pEnabledFeatures)
        amendment->features = *amendment->info.pEnabledFeatures;
    amendment->features.pipelineStatisticsQuery = VK_TRUE;
    amendment->info.pEnabledFeatures = &amendment->features;
    return amendment->changed = true;
}

bool gg_amend_performance_query(struct gg_amendment *amendment)
{
    return gg_amend_extension(amendment, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME) &&
           enable(
               amendment, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
               offsetof(VkPhysicalDevicePerformanceQueryFeaturesKHR, performanceCounterQueryPools));
}

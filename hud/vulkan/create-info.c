#include "hud/vulkan/create-info.h"

#include "common/base/macros.h"
#include "hud/vulkan/chain.h"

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

/* Sets the VkBool32 at `offset` in the structure of this type and size. */
static bool enable(struct gg_amendment *amendment, VkStructureType type, size_t size, size_t offset)
{
    const void **chain = &amendment->info.pNext;
    const char *given = gg_find_in_chain(*chain, type);
    if (given && *(const VkBool32 *)(given + offset))
        return true;
    if (amendment->link_count == GG_COUNT(amendment->links))
        return false;
    char *link = given ? gg_chain_copy_link(chain, given, size) : calloc(1, size);
    if (!link)
        return false;
    if (!given)
        *chain = memcpy(link, &(VkBaseInStructure){type, *chain}, sizeof(VkBaseInStructure));
    amendment->links[amendment->link_count++] = link;
    *(VkBool32 *)(link + offset) = VK_TRUE;
    return amendment->changed = true;
}

#define ENABLE(amendment, type, Structure, member)                                                 \
    enable(amendment, type, sizeof(Structure), offsetof(Structure, member))

bool gg_amend_host_query_reset(struct gg_amendment *amendment)
{
    const VkStructureType core = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    if (gg_find_in_chain(amendment->info.pNext, core))
        return ENABLE(amendment, core, VkPhysicalDeviceVulkan12Features, hostQueryReset);
    return ENABLE(amendment, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
                  VkPhysicalDeviceHostQueryResetFeatures, hostQueryReset);
}

bool gg_amend_pipeline_statistics(struct gg_amendment *amendment)
{
    const VkStructureType chained = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    if (gg_find_in_chain(amendment->info.pNext, chained))
        return ENABLE(amendment, chained, VkPhysicalDeviceFeatures2,
                      features.pipelineStatisticsQuery);
    if (amendment->info.pEnabledFeatures)
        amendment->features = *amendment->info.pEnabledFeatures;
    amendment->features.pipelineStatisticsQuery = VK_TRUE;
    amendment->info.pEnabledFeatures = &amendment->features;
    return amendment->changed = true;
}

bool gg_amend_performance_query(struct gg_amendment *amendment)
{
    return gg_amend_extension(amendment, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME) &&
           ENABLE(amendment, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
                  VkPhysicalDevicePerformanceQueryFeaturesKHR, performanceCounterQueryPools);
}

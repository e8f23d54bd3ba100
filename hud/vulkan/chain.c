/* Some headers always declare a provisional structure, but its sType only with this macro. */
#define VK_ENABLE_BETA_EXTENSIONS
#include "hud/vulkan/chain.h"

#include "common/base/macros.h"

#include <stdlib.h>
#include <string.h>

/* 0 for a structure that we do not know. */
static size_t size_of(const VkBaseInStructure *link)
{
    static const struct {
        VkStructureType type;
        uint32_t size;
    } sizes[] = {
        {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, sizeof(VkLayerDeviceCreateInfo)},
#include "structure-sizes.h"
        /* Games chain these to their pipelines, and our vk.xml may lack them. */
        {VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR,
         sizeof(VkPipelineCreateFlags2CreateInfoKHR)},
        {GG_STRUCTURE_TYPE_PIPELINE_BINARY_INFO, sizeof(struct gg_counted_link)},
        {GG_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO, sizeof(struct gg_counted_link)},
        {GG_STRUCTURE_TYPE_SHADER_BINDING_MAPPING_INFO, sizeof(struct gg_counted_link)},
        {GG_STRUCTURE_TYPE_RENDERING_INPUT_INDEX_INFO,
         sizeof(struct gg_rendering_input_index_info)},
    };
    for (size_t i = 0; i < GG_COUNT(sizes); i++) {
        if (sizes[i].type == link->sType)
            return sizes[i].size;
    }
    return 0;
}

static size_t aligned(size_t size)
{
    return (size + 7) / 8 * 8;
}

size_t gg_chain_prefix_size(const void *chain, const void *link)
{
    size_t storage = 0;
    for (const VkBaseInStructure *before = chain; before != link; before = before->pNext) {
        const size_t size = size_of(before);
        if (!size)
            return GG_CHAIN_UNKNOWN;
        storage += aligned(size);
    }
    return storage;
}

const void *gg_chain_splice(void *storage, const void *chain, const void *link, const void *tail)
{
    VkBaseInStructure head, *last = &head;
    for (const VkBaseInStructure *before = chain; before != link; before = before->pNext) {
        const size_t size = size_of(before);
        last->pNext = memcpy(storage, before, size);
        last = storage;
        storage = (char *)storage + aligned(size);
    }
    last->pNext = tail;
    return head.pNext;
}

void *gg_chain_copy_link(const void **chain, const void *link, size_t size)
{
    const size_t storage = gg_chain_prefix_size(*chain, link);
    char *copy = storage == GG_CHAIN_UNKNOWN ? NULL : malloc(aligned(size) + storage);
    if (copy)
        *chain = gg_chain_splice(copy + aligned(size), *chain, link, memcpy(copy, link, size));
    return copy;
}

#include "hud/vulkan/replay/templates.h"

#include "hud/vulkan/replay/replay.h"

#include <stdlib.h>
#include <string.h>

struct push_template {
    struct gg_map_entry entry;
    VkPipelineLayout layout;
    uint64_t data_size;
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[];
};

static const size_t data_sizes[] = {
    [GG_DATA_IMAGE] = sizeof(VkDescriptorImageInfo),
    [GG_DATA_BUFFER] = sizeof(VkDescriptorBufferInfo),
    [GG_DATA_TEXEL_BUFFER] = sizeof(VkBufferView),
    [GG_DATA_ACCELERATION_STRUCTURE] = sizeof(VkAccelerationStructureKHR),
};

enum gg_descriptor_data gg_descriptor_data(VkDescriptorType type)
{
    switch (type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
    case VK_DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM:
    case VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM:
        return GG_DATA_IMAGE;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
        return GG_DATA_BUFFER;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        return GG_DATA_TEXEL_BUFFER;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV:
        return GG_DATA_ACCELERATION_STRUCTURE;
    default:
        return GG_DATA_UNKNOWN;
    }
}

/* The gaps between the descriptors are not ours to read. */
const void *gg_copy_template_data(struct gg_journal *journal, VkDescriptorUpdateTemplate handle,
                                  const void *data)
{
    const struct push_template *known =
        gg_map_find(&journal->objects->replay->templates, (uint64_t)handle);
    char *copy = known ? gg_journal_allocate(journal, known->data_size) : NULL;
    if (!copy) {
        journal->failed = true;
        return NULL;
    }
    gg_journal_hold(journal, GG_HELD_LAYOUT, (uint64_t)known->layout);
    for (uint32_t i = 0; i < known->count; i++) {
        const VkDescriptorUpdateTemplateEntry *entry = &known->entries[i];
        const size_t size = data_sizes[gg_descriptor_data(entry->descriptorType)];
        for (size_t k = 0, at = entry->offset; k < entry->descriptorCount; k++, at += entry->stride)
            memcpy(copy + at, (const char *)data + at, size);
    }
    return copy;
}

/* NULL if its data cannot be copied. */
static struct push_template *describe(const VkDescriptorUpdateTemplateCreateInfo *info)
{
    const uint32_t count = info->descriptorUpdateEntryCount;
    uint64_t data_size = 0;
    for (uint32_t i = 0; i < count; i++) {
        const VkDescriptorUpdateTemplateEntry *entry = &info->pDescriptorUpdateEntries[i];
        const size_t size = data_sizes[gg_descriptor_data(entry->descriptorType)];
        if (!size || entry->offset > INT32_MAX ||
            (entry->descriptorCount > 1 && entry->stride > INT32_MAX))
            return NULL;
        const uint64_t last = entry->descriptorCount ? entry->descriptorCount - 1 : 0;
        data_size = GG_MAX(data_size, entry->offset + last * entry->stride + size);
    }
    struct push_template *known = malloc(sizeof *known + count * sizeof *known->entries);
    if (!known)
        return NULL;
    *known = (struct push_template){
        .layout = info->pipelineLayout, .data_size = data_size, .count = count};
    memcpy(known->entries, info->pDescriptorUpdateEntries, count * sizeof *known->entries);
    return known;
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_template(VkDevice device, const VkDescriptorUpdateTemplateCreateInfo *info,
                const VkAllocationCallbacks *allocator, VkDescriptorUpdateTemplate *created)
{
    struct gg_replay *replay = gg_replay_of(device);
    const VkResult result =
        replay->next.CreateDescriptorUpdateTemplate(device, info, allocator, created);
    const bool is_pushed =
        info->templateType == VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR;
    struct push_template *known = result == VK_SUCCESS && is_pushed ? describe(info) : NULL;
    if (known)
        gg_map_add(&replay->templates, &known->entry, (uint64_t)*created);
    return result;
}

void gg_template_destroy(struct gg_replay *replay, VkDescriptorUpdateTemplate handle,
                         const VkAllocationCallbacks *allocator)
{
    free(gg_map_remove(&replay->templates, (uint64_t)handle));
    replay->next.DestroyDescriptorUpdateTemplate(replay->device->handle, handle, allocator);
}

const struct gg_vulkan_hook gg_template_hooks[] = {
    GG_HOOK(CreateDescriptorUpdateTemplate, create_template),
    GG_HOOK(CreateDescriptorUpdateTemplateKHR, create_template),
    {0},
};

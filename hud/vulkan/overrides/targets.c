#include "hud/vulkan/overrides/targets.h"

#include "hud/common/frame.h"
#include "hud/common/hash.h"
#include "hud/vulkan/swapchain/swapchain.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROBES = 8
};

/* Some games make new views and framebuffers in each frame, so those cannot name a target. */
struct view {
    struct gg_map_entry entry;
    uint32_t target;
};

static bool is_window(struct gg_device_state *device, VkImage image)
{
    bool found = false;
    pthread_mutex_lock(&device->lock);
    for (const struct gg_swapchain *it = device->swapchains; it; it = it->next) {
        for (uint32_t i = 0; i < it->image_count; i++)
            found |= it->images[i].handle == image;
    }
    pthread_mutex_unlock(&device->lock);
    return found;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_view(VkDevice device,
                                                  const VkImageViewCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkImageView *made)
{
    struct gg_overrides *overrides = gg_overrides_of(device);
    const VkResult result = overrides->next.CreateImageView(device, info, allocator, made);
    struct view *view = result == VK_SUCCESS ? malloc(sizeof *view) : NULL;
    if (!view)
        return result;
    uint32_t part[4] = {info->subresourceRange.baseMipLevel, info->subresourceRange.baseArrayLayer};
    memcpy(&part[2], &info->image, sizeof(uint64_t));
    const uint32_t hash = gg_hash_id(part, sizeof part);
    view->target = is_window(gg_device_of(device), info->image)
                       ? GG_TARGET_WINDOW
                       : GG_MAX(hash, GG_TARGET_WINDOW + 1u);
    gg_map_add(&overrides->views, &view->entry, (uint64_t)*made);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_view(VkDevice device, VkImageView view,
                                               const VkAllocationCallbacks *allocator)
{
    struct gg_overrides *overrides = gg_overrides_of(device);
    free(gg_map_remove(&overrides->views, (uint64_t)view));
    overrides->next.DestroyImageView(device, view, allocator);
}

uint32_t gg_target_of_view(struct gg_overrides *overrides, VkImageView view)
{
    const struct view *found = gg_map_find(&overrides->views, (uint64_t)view);
    return found ? found->target : GG_TARGET_UNKNOWN;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_framebuffer(VkDevice device,
                                                         const VkFramebufferCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkFramebuffer *made)
{
    struct gg_overrides *overrides = gg_overrides_of(device);
    const VkResult result = overrides->next.CreateFramebuffer(device, info, allocator, made);
    const uint32_t count =
        info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT ? 0 : info->attachmentCount;
    struct gg_framebuffer_targets *framebuffer =
        result == VK_SUCCESS ? malloc(sizeof *framebuffer + count * sizeof(uint32_t)) : NULL;
    if (!framebuffer)
        return result;
    framebuffer->count = count;
    for (uint32_t i = 0; i < count; i++)
        framebuffer->targets[i] = gg_target_of_view(overrides, info->pAttachments[i]);
    gg_map_add(&overrides->framebuffers, &framebuffer->entry, (uint64_t)*made);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_framebuffer(VkDevice device, VkFramebuffer framebuffer,
                                                      const VkAllocationCallbacks *allocator)
{
    struct gg_overrides *overrides = gg_overrides_of(device);
    free(gg_map_remove(&overrides->framebuffers, (uint64_t)framebuffer));
    overrides->next.DestroyFramebuffer(device, framebuffer, allocator);
}

void gg_target_list_add(struct gg_target_list *list, uint32_t target)
{
    if (list->count == list->capacity) {
        const size_t capacity = GG_MAX(2 * list->capacity, 16);
        uint32_t *items = reallocarray(list->items, capacity, sizeof *items);
        if (!items)
            return;
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = target;
}

/* The target's slot, or else the nearby one that has been idle the longest. A target that loses its
 * slot is only spared for a while. */
static struct gg_target_slot *find_slot(struct gg_overrides *overrides, uint32_t target,
                                        uint32_t frame)
{
    struct gg_target_slot *idlest = NULL;
    uint32_t longest = 0;
    for (uint32_t i = 0; i < PROBES; i++) {
        struct gg_target_slot *slot = &overrides->targets[(target + i) % GG_TARGET_SLOTS];
        const uint32_t idle = slot->target ? frame - slot->history.frame : UINT32_MAX;
        if (slot->target == target)
            return slot;
        if (!idlest || idle > longest) {
            idlest = slot;
            longest = idle;
        }
    }
    return idlest;
}

bool gg_targets_are_redrawn(struct gg_overrides *overrides, const uint32_t *targets, size_t count)
{
    pthread_mutex_lock(&overrides->targets_lock);
    const uint32_t frame = gg_frame_number();
    /* Of a pass whose targets are unknown, we can only tell that the game has just started. */
    bool has_window = false, are_redrawn = frame >= GG_REDRAWN_FRAMES;
    for (size_t i = 0; i < count; i++) {
        const struct gg_target_slot *slot = find_slot(overrides, targets[i], frame);
        has_window |= targets[i] == GG_TARGET_WINDOW;
        are_redrawn &= slot->target == targets[i] &&
                       gg_target_is_redrawn(slot->history, frame, GG_VULKAN_RECENT_FRAMES);
    }
    pthread_mutex_unlock(&overrides->targets_lock);
    return has_window || are_redrawn;
}

void gg_targets_note_drawn(struct gg_overrides *overrides, const uint32_t *targets, size_t count)
{
    pthread_mutex_lock(&overrides->targets_lock);
    const uint32_t frame = gg_frame_number();
    for (size_t i = 0; i < count; i++) {
        const uint32_t target = targets[i];
        if (target <= GG_TARGET_WINDOW)
            continue;
        struct gg_target_slot *slot = find_slot(overrides, target, frame);
        if (slot->target != target)
            *slot = (struct gg_target_slot){.target = target};
        gg_target_history_note(&slot->history, frame);
    }
    pthread_mutex_unlock(&overrides->targets_lock);
}

const struct gg_vulkan_hook gg_override_target_hooks[] = {
    GG_HOOK(CreateImageView, create_view),
    GG_HOOK(DestroyImageView, destroy_view),
    GG_HOOK(CreateFramebuffer, create_framebuffer),
    GG_HOOK(DestroyFramebuffer, destroy_framebuffer),
    {0},
};

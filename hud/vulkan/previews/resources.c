#include "hud/vulkan/previews/resources.h"

#include "hud/vulkan/previews/stage.h"

#include <stdlib.h>

#define SCRATCH_LIMIT (384u << 20)
/* Pictures are mapped, and a 32-bit game is short of addresses. */
#define PICTURE_LIMIT (sizeof(void *) == 4 ? 96u << 20 : 192u << 20)
#define PICTURE_BUFFER_SIZE (4u << 20)
#define TEXEL_ALIGNMENT 16u

static VkDeviceSize *total_of(struct gg_preview_stage *stage, enum gg_preview_resource_kind kind)
{
    return kind == GG_PICTURE_BUFFER ? &stage->resources.picture_bytes
                                     : &stage->resources.scratch_bytes;
}

static bool reserve(struct gg_preview_stage *stage, struct gg_preview_resource *resource,
                    VkDeviceSize size)
{
    VkDeviceSize *total = total_of(stage, resource->has.kind);
    if (*total + size > (resource->has.kind == GG_PICTURE_BUFFER ? PICTURE_LIMIT : SCRATCH_LIMIT))
        return false;
    resource->allocated = size;
    *total += size;
    return true;
}

static VkImageUsageFlags usage_of(const struct gg_preview_need *need)
{
    return VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
           (need->aspects & VK_IMAGE_ASPECT_DEPTH_BIT ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                      : VK_IMAGE_USAGE_TRANSFER_DST_BIT);
}

static bool create_image(struct gg_preview_stage *stage, struct gg_preview_resource *resource)
{
    const struct gg_device_state *device = stage->device;
    const struct gg_preview_need *need = &resource->has;
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = need->format,
                                    .extent = {need->size.width, need->size.height, 1},
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = usage_of(need)};
    if (!GG_CREATE(device, CreateImage, &info, &resource->image))
        return false;
    VkMemoryRequirements requirements;
    stage->own.GetImageMemoryRequirements(device->handle, resource->image, &requirements);
    if (!reserve(stage, resource, requirements.size))
        return false;
    resource->buffer.memory =
        gg_allocate_memory(device, &requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = resource->image,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                        .format = need->format,
                                        .subresourceRange = {need->aspects, 0, 1, 0, 1}};
    return resource->buffer.memory &&
           stage->own.BindImageMemory(device->handle, resource->image, resource->buffer.memory,
                                      0) == VK_SUCCESS &&
           (!(need->aspects & VK_IMAGE_ASPECT_DEPTH_BIT) ||
            GG_CREATE(device, CreateImageView, &view, &resource->view));
}

static bool create_buffer(struct gg_preview_stage *stage, struct gg_preview_resource *resource)
{
    struct gg_preview_need *need = &resource->has;
    if (need->kind == GG_PICTURE_BUFFER) {
        need->bytes = PICTURE_BUFFER_SIZE;
        return reserve(stage, resource, need->bytes) &&
               gg_host_buffer_init(&resource->buffer, stage->device, need->bytes,
                                   VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    }
    struct gg_device_buffer buffer;
    if (!reserve(stage, resource, need->bytes) ||
        !gg_device_buffer_init(&buffer, stage->device, need->bytes,
                               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT))
        return false;
    resource->buffer = (struct gg_host_buffer){buffer.handle, buffer.memory, NULL, need->bytes};
    return true;
}

static void destroy(struct gg_preview_stage *stage, struct gg_preview_resource *resource)
{
    const struct gg_device_state *device = stage->device;
    device->vk.DestroyImageView(device->handle, resource->view, NULL);
    stage->own.DestroyImage(device->handle, resource->image, NULL);
    gg_host_buffer_finish(&resource->buffer, device);
    *total_of(stage, resource->has.kind) -= resource->allocated;
    free(resource);
}

static struct gg_preview_resource *create(struct gg_preview_stage *stage,
                                          const struct gg_preview_need *need)
{
    struct gg_preview_resource *resource = malloc(sizeof *resource);
    if (!resource)
        return NULL;
    *resource = (struct gg_preview_resource){.next = stage->resources.first, .has = *need};
    if ((need->format ? create_image : create_buffer)(stage, resource))
        return stage->resources.first = resource;
    destroy(stage, resource);
    return NULL;
}

static bool meets(const struct gg_preview_resource *resource, const struct gg_preview_need *need)
{
    const struct gg_preview_need *has = &resource->has;
    return has->kind == need->kind && has->format == need->format && has->owner == need->owner &&
           has->size.width >= need->size.width && has->size.height >= need->size.height &&
           has->bytes >= resource->used + need->bytes;
}

struct gg_preview_resource *gg_preview_resource_take(struct gg_preview_stage *stage,
                                                     struct gg_preview_need need,
                                                     VkDeviceSize *offset)
{
    pthread_mutex_lock(&stage->lock);
    struct gg_preview_resource *resource = stage->resources.first;
    while (resource && !meets(resource, &need))
        resource = resource->next;
    resource = resource ? resource : create(stage, &need);
    if (resource)
        resource->references++;
    if (resource && need.kind == GG_PICTURE_BUFFER) {
        *offset = resource->used;
        resource->used += (need.bytes + TEXEL_ALIGNMENT - 1) / TEXEL_ALIGNMENT * TEXEL_ALIGNMENT;
    }
    pthread_mutex_unlock(&stage->lock);
    return resource;
}

void gg_preview_resource_release(struct gg_preview_stage *stage,
                                 struct gg_preview_resource *resource)
{
    if (!resource)
        return;
    pthread_mutex_lock(&stage->lock);
    if (--resource->references == 0) {
        struct gg_preview_resource **link = &stage->resources.first;
        while (*link != resource)
            link = &(*link)->next;
        *link = resource->next;
        destroy(stage, resource);
    }
    pthread_mutex_unlock(&stage->lock);
}

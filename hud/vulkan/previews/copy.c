#include "hud/vulkan/previews/copy.h"

#define SOURCE VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
#define DESTINATION VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL
#define DEPTH_TARGET VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL

/* One layer of one mip level, of the game's image or of ours. */
struct surface {
    VkImage image;
    VkImageSubresourceRange range; /* what shares its layout */
    VkImageSubresourceLayers layer;
    int32_t slice;
    VkExtent2D size; /* of the part that we use */
    VkImageLayout layout;
};

static VkFormatFeatureFlags features_of(const struct gg_preview_stage *stage, VkFormat format)
{
    const struct gg_physical *physical = &stage->device->physical;
    VkFormatProperties properties;
    physical->instance->vk.GetPhysicalDeviceFormatProperties(physical->handle, format, &properties);
    return properties.optimalTilingFeatures;
}

static bool resolves_depth(const struct gg_preview_copy *copy)
{
    return copy->resolves && copy->format->depth_bits;
}

/* The layout that we read the game's image in. */
static VkImageLayout reading_layout(const struct gg_preview_copy *copy)
{
    if (copy->layout == VK_IMAGE_LAYOUT_GENERAL ||
        copy->layout == VK_IMAGE_LAYOUT_SHARED_PRESENT_KHR)
        return copy->layout;
    return resolves_depth(copy) ? DEPTH_TARGET : SOURCE;
}

static enum gg_preview_problem check_access(const struct gg_preview_copy *copy,
                                            const struct gg_target_state *state)
{
    const struct gg_target_image *image = &copy->view.image;
    if ((image->flags & (VK_IMAGE_CREATE_PROTECTED_BIT | VK_IMAGE_CREATE_SUBSAMPLED_BIT_EXT)) ||
        !(resolves_depth(copy) || (image->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT)))
        return GG_PREVIEW_UNREADABLE;
    /* A change of layout writes to the image. Another queue may be reading one that the pass only
     * read, and depth with its own sample locations is lost unless the barrier names them. */
    const bool writes = resolves_depth(copy) || reading_layout(copy) != copy->layout;
    const bool is_shared =
        state->is_read_only && (image->is_concurrent || copy->stage->graphics_queues > 1);
    if (writes &&
        (is_shared || (image->flags & VK_IMAGE_CREATE_SAMPLE_LOCATIONS_COMPATIBLE_DEPTH_BIT_EXT)))
        return GG_PREVIEW_GAME_STATE;
    return GG_PREVIEW_FINE;
}

static bool can_resolve(const struct gg_preview_copy *copy)
{
    if (copy->format->depth_bits)
        return copy->stage->own.CmdBeginRendering && copy->layer == copy->view.first_layer;
    return features_of(copy->stage, copy->view.image.format) &
           VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT;
}

enum gg_preview_problem gg_preview_copy_plan(struct gg_preview_copy *copy,
                                             struct gg_preview_stage *stage,
                                             const struct gg_target_view *view,
                                             const struct gg_target_state *state, uint32_t layer)
{
    const struct gg_target_format *format = gg_target_format_find(view->format);
    const struct gg_target_format *stored = gg_target_format_find(view->image.format);
    if (!format || !stored || format->size != stored->size)
        return GG_PREVIEW_FORMAT;
    const VkFormatFeatureFlags features = features_of(stage, gg_target_format_as_colour(format));
    const bool filters = format->picture->can_filter &&
                         (features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT);
    *copy = (struct gg_preview_copy){.stage = stage,
                                     .view = *view,
                                     .format = format,
                                     .layout = state->layout,
                                     .layer = view->first_layer + layer,
                                     .resolves = view->image.samples != VK_SAMPLE_COUNT_1_BIT,
                                     .copies_rows = format->depth_bits || format != stored ||
                                                    !view->image.has_optimal_tiling,
                                     .filter = filters ? VK_FILTER_LINEAR : VK_FILTER_NEAREST};
    if (!(features & VK_FORMAT_FEATURE_BLIT_SRC_BIT))
        return GG_PREVIEW_FORMAT;
    return copy->resolves && !can_resolve(copy) ? GG_PREVIEW_MULTISAMPLED
                                                : check_access(copy, state);
}

static VkImageAspectFlags all_aspects(const struct gg_target_format *format)
{
    if (!format->depth_bits)
        return VK_IMAGE_ASPECT_COLOR_BIT;
    return VK_IMAGE_ASPECT_DEPTH_BIT | (format->has_stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

/* In texels. Each row of depth must start at a multiple of four bytes. */
static uint32_t row_length(const struct gg_preview_copy *copy)
{
    return (copy->view.size.width + 3) / 4 * 4;
}

/* Sizes are rounded up, so that targets of many sizes share a few resources. */
static uint32_t rounded_up(uint32_t size)
{
    uint32_t rounded = GG_PREVIEW_EDGE;
    while (rounded < size)
        rounded *= 2;
    return rounded;
}

bool gg_preview_copy_prepare(struct gg_preview_copy *copy, VkExtent2D size, uint64_t owner)
{
    const struct gg_target_format *format = copy->format;
    const uint32_t widest = copy->stage->device->physical.properties.limits.maxImageDimension2D;
    const uint32_t width = rounded_up(copy->view.size.width);
    const VkExtent2D rows = {GG_MIN(width, widest), GG_PREVIEW_EDGE};
    const VkExtent2D largest = {GG_PREVIEW_EDGE, GG_PREVIEW_EDGE};
    const uint32_t bytes = size.width * size.height * gg_texel_size(format->picture->texels);
    const struct gg_preview_need needs[] = {
        {GG_RESOLVED_IMAGE, copy->view.image.format, copy->view.size, 0, owner,
         all_aspects(format)},
        {GG_ROW_BUFFER, .bytes = (VkDeviceSize)width * rows.height * format->size, .owner = owner},
        {GG_ROW_IMAGE, gg_target_format_as_colour(format), rows, .owner = owner},
        {GG_SCALED_IMAGE, format->picture->format, largest, .owner = owner},
        {GG_PICTURE_BUFFER, .bytes = bytes},
    };
    const bool is_needed[] = {copy->resolves, copy->copies_rows, copy->copies_rows, true, true};
    copy->size = size;
    for (size_t i = 0; i < GG_COUNT(needs); i++) {
        if (!is_needed[i])
            continue;
        copy->resources[i] = gg_preview_resource_take(copy->stage, needs[i], &copy->offset);
        if (!copy->resources[i]) {
            gg_preview_copy_release(copy);
            return false;
        }
    }
    return true;
}

/* Each barrier waits for all before it and holds back all after it. It thus also joins any
 * dependency that the game has set up from the pass to its later work. */
static void record_barrier(const struct gg_preview_copy *copy, VkCommandBuffer commands,
                           struct surface *surface, VkImageLayout layout)
{
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                    VK_ACCESS_MEMORY_WRITE_BIT, any};
    const VkImageMemoryBarrier image = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                        .dstAccessMask = any,
                                        .oldLayout = surface->layout,
                                        .newLayout = layout,
                                        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .image = surface->image,
                                        .subresourceRange = surface->range};
    copy->stage->device->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0,
                                               NULL, surface->layout != layout, &image);
    surface->layout = layout;
}

static VkImageAspectFlags read_aspect(VkImageAspectFlags aspects)
{
    return aspects & ~(VkImageAspectFlags)VK_IMAGE_ASPECT_STENCIL_BIT;
}

static struct surface game_surface(const struct gg_preview_copy *copy)
{
    const struct gg_preview_stage *stage = copy->stage;
    const struct gg_target_view *view = &copy->view;
    const VkImageAspectFlags all = all_aspects(copy->format), read = read_aspect(all);
    const bool is_slice = view->image.type == VK_IMAGE_TYPE_3D;
    return (struct surface){.image = view->image.handle,
                            .range = {stage->has_separate_depth_layouts ? read : all, view->level,
                                      1, is_slice && !stage->has_slice_layouts ? 0 : copy->layer,
                                      1},
                            .layer = {read, view->level, is_slice ? 0 : copy->layer, 1},
                            .slice = is_slice ? (int32_t)copy->layer : 0,
                            .size = view->size,
                            .layout = copy->layout};
}

/* Discards what the image held, and readies it to be written. */
static struct surface begin_scratch(const struct gg_preview_copy *copy, VkCommandBuffer commands,
                                    enum gg_preview_resource_kind kind, VkExtent2D size)
{
    const struct gg_preview_resource *resource = copy->resources[kind];
    const VkImageAspectFlags aspects =
        resource->view ? resource->has.aspects : VK_IMAGE_ASPECT_COLOR_BIT;
    struct surface surface = {.image = resource->image,
                              .range = {aspects, 0, 1, 0, 1},
                              .layer = {read_aspect(aspects), 0, 0, 1},
                              .size = size};
    record_barrier(copy, commands, &surface, resource->view ? DEPTH_TARGET : DESTINATION);
    return surface;
}

static struct surface resolve(const struct gg_preview_copy *copy, VkCommandBuffer commands,
                              const struct surface *from)
{
    struct surface to = begin_scratch(copy, commands, GG_RESOLVED_IMAGE, from->size);
    if (copy->format->depth_bits) {
        const VkRenderingAttachmentInfo depth = {
            .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = copy->view.handle,
            .imageLayout = from->layout,
            .resolveMode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
            .resolveImageView = copy->resources[GG_RESOLVED_IMAGE]->view,
            .resolveImageLayout = to.layout,
            .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
            .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
        const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                      .renderArea.extent = from->size,
                                      .layerCount = 1,
                                      .pDepthAttachment = &depth};
        copy->stage->own.CmdBeginRendering(commands, &info);
        copy->stage->own.CmdEndRendering(commands);
    } else {
        const VkImageResolve region = {.srcSubresource = from->layer,
                                       .dstSubresource = to.layer,
                                       .extent = {from->size.width, from->size.height, 1}};
        copy->stage->own.CmdResolveImage(commands, from->image, from->layout, to.image, to.layout,
                                         1, &region);
    }
    record_barrier(copy, commands, &to, SOURCE);
    return to;
}

static struct surface copy_rows(const struct gg_preview_copy *copy, VkCommandBuffer commands,
                                const struct surface *from)
{
    const struct gg_device_calls *vk = &copy->stage->device->vk;
    VkBuffer buffer = copy->resources[GG_ROW_BUFFER]->buffer.handle;
    const VkExtent2D size = {from->size.width, copy->size.height};
    VkBufferImageCopy rows[GG_PREVIEW_EDGE];
    for (uint32_t i = 0; i < size.height; i++) {
        const uint32_t y = (2 * i + 1) * from->size.height / (2 * size.height);
        rows[i] = (VkBufferImageCopy){.bufferOffset =
                                          (VkDeviceSize)i * row_length(copy) * copy->format->size,
                                      .imageSubresource = from->layer,
                                      .imageOffset = {0, (int32_t)y, from->slice},
                                      .imageExtent = {size.width, 1, 1}};
    }
    vk->CmdCopyImageToBuffer(commands, from->image, from->layout, buffer, size.height, rows);
    struct surface to = begin_scratch(copy, commands, GG_ROW_IMAGE, size);
    const VkBufferImageCopy all = {.bufferRowLength = row_length(copy),
                                   .imageSubresource = to.layer,
                                   .imageExtent = {size.width, size.height, 1}};
    vk->CmdCopyBufferToImage(commands, buffer, to.image, to.layout, 1, &all);
    record_barrier(copy, commands, &to, SOURCE);
    return to;
}

static struct surface scale(const struct gg_preview_copy *copy, VkCommandBuffer commands,
                            const struct surface *from)
{
    struct surface to = begin_scratch(copy, commands, GG_SCALED_IMAGE, copy->size);
    const VkImageBlit region = {
        .srcSubresource = from->layer,
        .srcOffsets = {{0, 0, from->slice},
                       {(int32_t)from->size.width, (int32_t)from->size.height, from->slice + 1}},
        .dstSubresource = to.layer,
        .dstOffsets[1] = {(int32_t)to.size.width, (int32_t)to.size.height, 1}};
    copy->stage->own.CmdBlitImage(commands, from->image, from->layout, to.image, to.layout, 1,
                                  &region, copy->filter);
    record_barrier(copy, commands, &to, SOURCE);
    return to;
}

void gg_preview_copy_record(const struct gg_preview_copy *copy, VkCommandBuffer commands)
{
    const struct gg_device_state *device = copy->stage->device;
    struct surface target = game_surface(copy);
    record_barrier(copy, commands, &target, reading_layout(copy));
    struct surface latest = target;
    if (copy->resolves)
        latest = resolve(copy, commands, &latest);
    if (copy->copies_rows)
        latest = copy_rows(copy, commands, &latest);
    latest = scale(copy, commands, &latest);
    const VkBufferImageCopy region = {.bufferOffset = copy->offset,
                                      .imageSubresource = latest.layer,
                                      .imageExtent = {latest.size.width, latest.size.height, 1}};
    device->vk.CmdCopyImageToBuffer(commands, latest.image, latest.layout,
                                    copy->resources[GG_PICTURE_BUFFER]->buffer.handle, 1, &region);
    gg_record_transfer_barrier(device, commands);
    record_barrier(copy, commands, &target, copy->layout);
}

const void *gg_preview_copy_texels(const struct gg_preview_copy *copy)
{
    return (const char *)copy->resources[GG_PICTURE_BUFFER]->buffer.bytes + copy->offset;
}

void gg_preview_copy_release(struct gg_preview_copy *copy)
{
    for (size_t i = 0; i < GG_PREVIEW_RESOURCE_KINDS; i++) {
        gg_preview_resource_release(copy->stage, copy->resources[i]);
        copy->resources[i] = NULL;
    }
}

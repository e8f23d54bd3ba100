#include "hud/vulkan/overlay/overlay.h"

#include "hud/common/frame.h"
#include "hud/vulkan/overlay/resources.h"

#include <stdlib.h>

/* Creating a new layout's resources rarely takes longer than this. If it does, the frame is
 * flagged with GG_PRESENT_HUD_SETUP. */
#define SLOW_SETUP_NS GG_MILLISECOND

struct render_target {
    VkImageView view;
    VkFramebuffer framebuffer;
};

struct gg_overlay {
    struct gg_overlay *next;
    struct gg_swapchain *swapchain;
    const struct gg_queue *queue;
    struct gg_overlay_pipeline *pipeline;
    struct gg_encoding encoding;
    enum gg_hud_problem problem; /* permanent once set */
    struct gg_overlay_resources *current;
    /* `pending` belongs to a new layout, until it holds a complete picture. `retired` belongs to
     * the previous layout, until the GPU has finished with it. */
    struct gg_overlay_resources *pending, *retired;
    struct render_target targets[];
};

static bool has_graphics(const struct gg_overlay *overlay)
{
    return overlay->queue->properties.queueFlags & VK_QUEUE_GRAPHICS_BIT;
}

/* The compute shader writes raw bytes, so it must do the encoding even for an SRGB format. */
static bool choose_encoding(const struct gg_overlay *overlay, struct gg_encoding *encoding)
{
    const struct gg_swapchain *swapchain = overlay->swapchain;
    return gg_encoding_choose(has_graphics(overlay) ? swapchain->format : VK_FORMAT_UNDEFINED,
                              gg_colour_space_current(&swapchain->colour_space), encoding);
}

static enum gg_hud_problem choose_pipeline(struct gg_overlay *overlay)
{
    const struct gg_swapchain *swapchain = overlay->swapchain;
    const bool graphics = has_graphics(overlay);
    const VkImageUsageFlags needed =
        graphics ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : GG_COMPUTE_HUD_USAGE;
    if (swapchain->usage && !(overlay->queue->properties.queueFlags & GG_SHADER_QUEUES))
        return GG_HUD_QUEUE;
    if ((swapchain->usage & needed) != needed)
        return GG_HUD_SURFACE_USAGE;
    enum gg_pixel_format pixels;
    if (!choose_encoding(overlay, &overlay->encoding) ||
        (!graphics && !gg_pixel_format_of(swapchain->format, &pixels)))
        return GG_HUD_FORMAT;

    /* An encoding that can change goes in push constants, so that a change compiles no pipeline. */
    const struct gg_encoding pushed = {GG_ENCODING_PUSHED, GG_ENCODING_PUSHED};
    overlay->pipeline = gg_overlay_pipeline_get(
        swapchain->device, graphics ? swapchain->format : VK_FORMAT_UNDEFINED,
        graphics && !swapchain->colour_space.hdr_capable ? overlay->encoding : pushed);
    return overlay->pipeline ? GG_HUD_FINE : GG_HUD_RESOURCES;
}

struct gg_overlay *gg_overlay_get(struct gg_swapchain *swapchain, const struct gg_queue *queue)
{
    struct gg_overlay *overlay = swapchain->overlays;
    while (overlay && overlay->queue != queue)
        overlay = overlay->next;
    if (overlay || !(overlay = calloc(1, sizeof *overlay + swapchain->image_count *
                                                               sizeof(struct render_target))))
        return overlay;
    overlay->swapchain = swapchain;
    overlay->queue = queue;
    overlay->problem = choose_pipeline(overlay);
    overlay->next = swapchain->overlays;
    return swapchain->overlays = overlay;
}

void gg_overlays_destroy(struct gg_swapchain *swapchain)
{
    const struct gg_device_state *device = swapchain->device;
    for (struct gg_overlay *overlay; (overlay = swapchain->overlays);) {
        swapchain->overlays = overlay->next;
        gg_overlay_resources_destroy(overlay->current);
        gg_overlay_resources_destroy(overlay->pending);
        gg_overlay_resources_destroy(overlay->retired);
        for (uint32_t i = 0; i < swapchain->image_count; i++) {
            device->vk.DestroyFramebuffer(device->handle, overlay->targets[i].framebuffer, NULL);
            device->vk.DestroyImageView(device->handle, overlay->targets[i].view, NULL);
        }
        free(overlay);
    }
}

void gg_overlay_disable(struct gg_overlay *overlay)
{
    if (overlay)
        overlay->problem = GG_HUD_RESOURCES;
}

/* Created at the image's first present, since the image may have no memory before that. */
static VkFramebuffer get_framebuffer(struct gg_overlay *overlay, uint32_t image)
{
    const struct gg_swapchain *swapchain = overlay->swapchain;
    struct render_target *target = &overlay->targets[image];
    if (target->view)
        return target->framebuffer;
    /* A mutable-format swapchain's images may have usage that their own format does not support. */
    VkImageViewUsageCreateInfo usage = {VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, NULL,
                                        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext = swapchain->flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR ? &usage : NULL,
        .image = swapchain->images[image].handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = swapchain->format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = overlay->pipeline->pass,
                                           .attachmentCount = 1,
                                           .pAttachments = &target->view,
                                           .width = swapchain->extent.width,
                                           .height = swapchain->extent.height,
                                           .layers = 1};
    if (GG_CREATE(swapchain->device, CreateImageView, &view, &target->view))
        GG_CREATE(swapchain->device, CreateFramebuffer, &framebuffer, &target->framebuffer);
    return target->framebuffer;
}

static bool has_key(const struct gg_overlay_resources *resources,
                    const struct gg_overlay_resources_key *key)
{
    return resources && memcmp(&resources->key, key, sizeof *key) == 0;
}

static struct gg_overlay_resources *create_resources(struct gg_overlay *overlay,
                                                     const struct gg_overlay_resources_key *key)
{
    struct gg_overlay_resources *resources = gg_overlay_resources_create(
        overlay->swapchain, overlay->queue->family, overlay->pipeline, key);
    if (!resources)
        gg_overlay_disable(overlay);
    return resources;
}

/* Copies the monitor's newest picture to a staging buffer. True if `current` needs an upload. */
static bool refresh(struct gg_overlay *overlay, const struct gg_panel *panel,
                    const struct gg_overlay_resources_key *key)
{
    const struct gg_panel_layout *layout = &key->layout;
    const struct gg_swapchain *swapchain = overlay->swapchain;
    if (overlay->retired && gg_swapchain_finished(swapchain, overlay->retired->last_draw)) {
        gg_overlay_resources_destroy(overlay->retired);
        overlay->retired = NULL;
    }
    struct gg_overlay_resources *resources = overlay->current;
    if (has_key(resources, key))
        return gg_panel_is_newer(panel, &resources->copy) &&
               gg_swapchain_finished(swapchain, resources->last_upload) &&
               gg_panel_read(panel, layout, &resources->copy, resources->staging.bytes);
    if (overlay->retired)
        return false;

    if (!has_key(overlay->pending, key)) {
        const uint64_t start_ns = gg_clock_ns();
        gg_overlay_resources_destroy(overlay->pending);
        overlay->pending = create_resources(overlay, key);
        if (gg_clock_ns() - start_ns > SLOW_SETUP_NS)
            gg_frame_add_flags(GG_PRESENT_HUD_SETUP);
    }
    resources = overlay->pending;
    if (!resources || !gg_panel_read(panel, layout, &resources->copy, resources->staging.bytes))
        return false;
    overlay->retired = overlay->current;
    overlay->current = resources;
    overlay->pending = NULL;
    return true;
}

static void add_commands(struct gg_overlay *overlay, uint32_t image, bool upload,
                         struct gg_command_list *work)
{
    struct gg_overlay_resources *resources = overlay->current;
    const bool graphics = has_graphics(overlay);
    VkFramebuffer framebuffer = graphics ? get_framebuffer(overlay, image) : VK_NULL_HANDLE;
    VkCommandBuffer draw = framebuffer || !graphics
                               ? gg_overlay_resources_get_draw(resources, image, framebuffer)
                               : NULL;
    if (!draw) {
        gg_overlay_disable(overlay);
        return;
    }
    resources->last_draw = overlay->swapchain->submits + 1;
    if (upload) {
        resources->last_upload = resources->last_draw;
        work->items[work->count++] = resources->upload;
    }
    work->items[work->count++] = draw;
}

bool gg_overlay_warm_up(struct gg_overlay *overlay, uint32_t image, struct gg_command_list *work)
{
    if (overlay->problem || overlay->pipeline->warmed_up ||
        atomic_exchange(&overlay->pipeline->warmed_up, true))
        return false;
    const struct gg_overlay_resources_key one_pixel = {{.width = 1, .height = 1, .white_nits = 1},
                                                       overlay->encoding};
    if (gg_swapchain_prepare(overlay->swapchain, image) &&
        (overlay->current = create_resources(overlay, &one_pixel))) {
        memset(overlay->current->staging.bytes, 0, (size_t)overlay->current->staging.size);
        add_commands(overlay, image, true, work);
    }
    return true;
}

enum gg_hud_problem gg_overlay_draw(struct gg_overlay *overlay, uint32_t image,
                                    const struct gg_panel *panel, struct gg_command_list *work)
{
    if (overlay->problem)
        return overlay->problem;
    if (overlay->swapchain->colour_space.hdr_capable &&
        !choose_encoding(overlay, &overlay->encoding))
        return GG_HUD_FORMAT;
    struct gg_overlay_resources_key key = {.encoding = overlay->encoding};
    if (!gg_panel_read_layout(panel, &key.layout) && overlay->current)
        key.layout = overlay->current->key.layout;
    if (!key.layout.width)
        return GG_HUD_FINE;
    if (!gg_swapchain_prepare(overlay->swapchain, image))
        return GG_HUD_RESOURCES;

    const bool upload = refresh(overlay, panel, &key);
    if (overlay->current && !overlay->problem)
        add_commands(overlay, image, upload, work);
    return overlay->problem;
}

#include "hud/vulkan/overlay/overlay.h"

#include "hud/vulkan/overlay/scene.h"

#include <stdlib.h>

struct target {
    VkImageView view;
    VkFramebuffer framebuffer;
};

struct gg_overlay {
    struct gg_swapchain *swapchain;
    const struct gg_pipeline *pipeline;
    enum gg_hud_problem problem; /* once there is one, it stays */
    struct gg_scene *shown;
    /* For a new layout, until it holds a whole picture; and the old one, until the GPU is done. */
    struct gg_scene *coming, *leaving;
    struct target targets[];
};

static struct gg_overlay *create_overlay(struct gg_swapchain *swapchain)
{
    struct gg_overlay *overlay =
        calloc(1, sizeof *overlay + swapchain->image_count * sizeof(struct target));
    if (!overlay)
        return NULL;
    overlay->swapchain = swapchain;
    struct gg_encoding encoding;
    if (!gg_encoding_choose(swapchain->format, swapchain->colour_space, &encoding))
        overlay->problem = GG_HUD_FORMAT;
    else if (!(overlay->pipeline = gg_pipeline_get(swapchain->device, swapchain->format, encoding)))
        overlay->problem = GG_HUD_RESOURCES;
    return overlay;
}

void gg_overlay_destroy(struct gg_overlay *overlay)
{
    if (!overlay)
        return;
    const struct gg_device_state *device = overlay->swapchain->device;
    gg_scene_destroy(overlay->shown);
    gg_scene_destroy(overlay->coming);
    gg_scene_destroy(overlay->leaving);
    for (uint32_t i = 0; i < overlay->swapchain->image_count; i++) {
        device->vk.DestroyFramebuffer(device->handle, overlay->targets[i].framebuffer, NULL);
        device->vk.DestroyImageView(device->handle, overlay->targets[i].view, NULL);
    }
    free(overlay);
}

void gg_overlay_give_up(struct gg_overlay *overlay)
{
    if (overlay)
        overlay->problem = GG_HUD_RESOURCES;
}

/* Made at an image's first present, before which it may have no memory. */
static VkFramebuffer get_framebuffer(struct gg_overlay *overlay, uint32_t image)
{
    const struct gg_swapchain *swapchain = overlay->swapchain;
    struct target *target = &overlay->targets[image];
    if (target->view)
        return target->framebuffer;
    /* The images of a mutable swapchain can have usage that their own format lacks. */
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

static bool has_layout(const struct gg_scene *scene, const struct gg_panel_layout *layout)
{
    return scene && memcmp(&scene->layout, layout, sizeof *layout) == 0;
}

/* Brings in the monitor's newest picture. True if the shown scene has one to upload. */
static bool refresh(struct gg_overlay *overlay, const struct gg_panel *panel,
                    const struct gg_panel_layout *layout)
{
    const struct gg_swapchain *swapchain = overlay->swapchain;
    if (overlay->leaving && gg_swapchain_finished(swapchain, overlay->leaving->last_draw)) {
        gg_scene_destroy(overlay->leaving);
        overlay->leaving = NULL;
    }
    struct gg_scene *scene = overlay->shown;
    if (has_layout(scene, layout))
        return gg_panel_is_newer(panel, &scene->copy) &&
               gg_swapchain_finished(swapchain, scene->last_upload) &&
               gg_panel_read(panel, layout, &scene->copy, scene->staging.bytes);
    if (overlay->leaving)
        return false;

    if (!has_layout(overlay->coming, layout)) {
        gg_scene_destroy(overlay->coming);
        overlay->coming = gg_scene_create(swapchain, overlay->pipeline, layout);
    }
    scene = overlay->coming;
    if (!scene)
        gg_overlay_give_up(overlay);
    if (!scene || !gg_panel_read(panel, layout, &scene->copy, scene->staging.bytes))
        return false;
    overlay->leaving = overlay->shown;
    overlay->shown = scene;
    overlay->coming = NULL;
    return true;
}

static void add_commands(struct gg_overlay *overlay, uint32_t image, bool upload,
                         struct gg_command_list *work)
{
    struct gg_scene *scene = overlay->shown;
    VkFramebuffer framebuffer = get_framebuffer(overlay, image);
    VkCommandBuffer draw = framebuffer ? gg_scene_get_draw(scene, image, framebuffer) : NULL;
    if (!draw) {
        gg_overlay_give_up(overlay);
        return;
    }
    scene->last_draw = overlay->swapchain->submits + 1;
    if (upload) {
        scene->last_upload = scene->last_draw;
        work->items[work->count++] = scene->upload;
    }
    work->items[work->count++] = draw;
}

enum gg_hud_problem gg_overlay_draw(struct gg_swapchain *swapchain, struct gg_queue *queue,
                                    uint32_t image, const struct gg_panel *panel,
                                    struct gg_command_list *work)
{
    struct gg_overlay *overlay = swapchain->overlay;
    if (!(swapchain->usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT))
        return GG_HUD_SURFACE_USAGE;
    if (!(queue->abilities.queueFlags & VK_QUEUE_GRAPHICS_BIT) ||
        (swapchain->queue && swapchain->queue != queue))
        return GG_HUD_QUEUE;
    if (overlay && overlay->problem)
        return overlay->problem;

    struct gg_panel_layout layout = {0};
    if (!gg_panel_read_layout(panel, &layout) && overlay && overlay->shown)
        layout = overlay->shown->layout;
    if (!layout.width)
        return GG_HUD_FINE;
    if (!overlay)
        overlay = swapchain->overlay = create_overlay(swapchain);
    if (!overlay || (!overlay->problem && !gg_swapchain_prepare(swapchain, queue, image)))
        return GG_HUD_RESOURCES;

    const bool upload = !overlay->problem && refresh(overlay, panel, &layout);
    if (overlay->shown && !overlay->problem)
        add_commands(overlay, image, upload, work);
    return overlay->problem;
}

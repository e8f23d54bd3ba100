#include "hud/vulkan/capture/screenshot.h"

#include "hud/common/capture.h"
#include "hud/vulkan/swapchain/encoding.h"

#include <stdlib.h>

struct gg_screenshot {
    uint32_t request;
    uint64_t submit;
    struct gg_image image;
    struct gg_host_buffer pixels;
    VkCommandPool pool;
};

static uint64_t size_of(const struct gg_image *image)
{
    return (uint64_t)image->width * image->height * gg_pixel_size(image->format);
}

static enum gg_image_problem describe(const struct gg_swapchain *swapchain, struct gg_image *image)
{
    if (!(swapchain->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT))
        return GG_IMAGE_USAGE;
    enum gg_pixel_format pixels;
    struct gg_encoding stored;
    if (!gg_pixel_format_of(swapchain->format, &pixels) ||
        !gg_encoding_choose(VK_FORMAT_UNDEFINED, gg_colour_space_current(&swapchain->colour_space),
                            &stored))
        return GG_IMAGE_FORMAT;
    *image = (struct gg_image){GG_IMAGE_FINE, swapchain->extent.width, swapchain->extent.height,
                               pixels,        stored.transfer,         stored.primaries};
    return size_of(image) > GG_IMAGE_BYTE_LIMIT ? GG_IMAGE_SIZE : GG_IMAGE_FINE;
}

static VkCommandBuffer record_copy(const struct gg_swapchain *swapchain, uint32_t family,
                                   VkImage image)
{
    const struct gg_device_state *device = swapchain->device;
    struct gg_screenshot *shot = swapchain->screenshot;
    shot->pool = gg_create_command_pool(device, family, 0);
    VkCommandBuffer commands = gg_start_commands(device, shot->pool, 0);
    if (!commands || !gg_host_buffer_init(&shot->pixels, device, size_of(&shot->image),
                                          VK_BUFFER_USAGE_TRANSFER_DST_BIT))
        return NULL;
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {shot->image.width, shot->image.height, 1}};
    gg_record_image_barrier(device, commands, image, gg_image_presentable, gg_image_copy_source);
    device->vk.CmdCopyImageToBuffer(commands, image, gg_image_copy_source.layout,
                                    shot->pixels.handle, 1, &region);
    gg_record_image_barrier(device, commands, image, gg_image_copy_source, gg_image_presentable);
    gg_record_transfer_barrier(device, commands);
    return device->vk.EndCommandBuffer(commands) == VK_SUCCESS ? commands : NULL;
}

static void destroy(struct gg_swapchain *swapchain)
{
    const struct gg_device_state *device = swapchain->device;
    device->vk.DestroyCommandPool(device->handle, swapchain->screenshot->pool, NULL);
    gg_host_buffer_finish(&swapchain->screenshot->pixels, device);
    free(swapchain->screenshot);
    swapchain->screenshot = NULL;
    gg_capture_end_work();
}

static void send_problem(uint32_t request, enum gg_image_problem problem)
{
    gg_capture_send_image(request, &(struct gg_image){.problem = problem}, NULL, 0);
}

void gg_screenshot_take(struct gg_swapchain *swapchain, struct gg_queue *queue, uint32_t image,
                        uint32_t request, struct gg_command_list *work)
{
    struct gg_screenshot shot = {.request = request, .submit = swapchain->submits + 1};
    enum gg_image_problem problem = describe(swapchain, &shot.image);
    if (!problem && (swapchain->screenshot || !gg_swapchain_prepare(swapchain, image) ||
                     !(swapchain->screenshot = malloc(sizeof shot))))
        problem = GG_IMAGE_RESOURCES;
    if (problem) {
        send_problem(request, problem);
        return;
    }
    *swapchain->screenshot = shot;
    gg_capture_begin_work();
    VkCommandBuffer commands =
        record_copy(swapchain, queue->family, swapchain->images[image].handle);
    if (commands)
        work->items[work->count++] = commands;
    else
        gg_screenshot_cancel(swapchain);
}

void gg_screenshot_collect(struct gg_swapchain *swapchain)
{
    const struct gg_screenshot *shot = swapchain->screenshot;
    if (!shot || !gg_swapchain_finished(swapchain, shot->submit))
        return;
    gg_capture_send_image(shot->request, &shot->image, shot->pixels.bytes,
                          (size_t)shot->pixels.size);
    destroy(swapchain);
}

void gg_screenshot_cancel(struct gg_swapchain *swapchain)
{
    if (!swapchain->screenshot || swapchain->screenshot->submit <= swapchain->submits)
        return;
    send_problem(swapchain->screenshot->request, GG_IMAGE_RESOURCES);
    destroy(swapchain);
}

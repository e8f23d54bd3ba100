#include "hud/vulkan/screenshot.h"

#include "hud/vulkan/capture.h"
#include "hud/vulkan/encoding.h"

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
    return (uint64_t)image->width * image->height * (image->format == GG_PIXELS_RGBA16F ? 8 : 4);
}

static enum gg_image_problem describe(const struct gg_swapchain *swapchain, struct gg_image *image)
{
    static const struct {
        VkFormat format;
        enum gg_pixel_format pixels;
    } formats[] = {
        {VK_FORMAT_B8G8R8A8_UNORM, GG_PIXELS_BGRA8},
        {VK_FORMAT_B8G8R8A8_SRGB, GG_PIXELS_BGRA8},
        {VK_FORMAT_R8G8B8A8_UNORM, GG_PIXELS_RGBA8},
        {VK_FORMAT_R8G8B8A8_SRGB, GG_PIXELS_RGBA8},
        {VK_FORMAT_A8B8G8R8_UNORM_PACK32, GG_PIXELS_RGBA8},
        {VK_FORMAT_A8B8G8R8_SRGB_PACK32, GG_PIXELS_RGBA8},
        {VK_FORMAT_A2B10G10R10_UNORM_PACK32, GG_PIXELS_RGB10A2},
        {VK_FORMAT_A2R10G10B10_UNORM_PACK32, GG_PIXELS_BGR10A2},
        {VK_FORMAT_R16G16B16A16_SFLOAT, GG_PIXELS_RGBA16F},
    };
    if (!(swapchain->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT))
        return GG_IMAGE_USAGE;
    size_t i = 0;
    while (i < GG_COUNT(formats) && formats[i].format != swapchain->format)
        i++;
    /* What is stored, whether the format or a shader encoded it. */
    struct gg_encoding stored;
    if (i == GG_COUNT(formats) ||
        !gg_encoding_choose(VK_FORMAT_UNDEFINED, swapchain->colour_space, &stored))
        return GG_IMAGE_FORMAT;
    *image = (struct gg_image){GG_IMAGE_FINE,     swapchain->extent.width, swapchain->extent.height,
                               formats[i].pixels, stored.transfer,         stored.primaries};
    return size_of(image) > GG_IMAGE_BYTE_LIMIT ? GG_IMAGE_SIZE : GG_IMAGE_FINE;
}

static VkCommandBuffer record_copy(const struct gg_swapchain *swapchain, VkImage image)
{
    const struct gg_device_state *device = swapchain->device;
    struct gg_screenshot *shot = swapchain->screenshot;
    shot->pool = gg_create_command_pool(device, swapchain->queue->family, 0);
    VkCommandBuffer commands = gg_start_commands(device, shot->pool, 0);
    if (!commands || !gg_host_buffer_init(&shot->pixels, device, size_of(&shot->image),
                                          VK_BUFFER_USAGE_TRANSFER_DST_BIT))
        return NULL;
    const struct gg_image_use presentable = {VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                             VK_ACCESS_MEMORY_WRITE_BIT};
    const struct gg_image_use copied = {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                        VK_PIPELINE_STAGE_TRANSFER_BIT,
                                        VK_ACCESS_TRANSFER_READ_BIT};
    VkBufferImageCopy whole = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageExtent = {shot->image.width, shot->image.height, 1}};
    gg_record_image_barrier(device, commands, image, presentable, copied);
    device->vk.CmdCopyImageToBuffer(commands, image, copied.layout, shot->pixels.handle, 1, &whole);
    gg_record_image_barrier(device, commands, image, copied, presentable);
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
}

static void refuse(uint32_t request, enum gg_image_problem problem)
{
    gg_capture_send_image(request, &(struct gg_image){.problem = problem}, NULL, 0);
}

void gg_screenshot_take(struct gg_swapchain *swapchain, struct gg_queue *queue, uint32_t image,
                        uint32_t request, struct gg_command_list *work)
{
    struct gg_screenshot shot = {.request = request, .submit = swapchain->submits + 1};
    enum gg_image_problem problem = describe(swapchain, &shot.image);
    if (!problem && (swapchain->screenshot || !gg_swapchain_prepare(swapchain, queue, image) ||
                     !(swapchain->screenshot = malloc(sizeof shot))))
        problem = GG_IMAGE_RESOURCES;
    if (problem) {
        refuse(request, problem);
        return;
    }
    *swapchain->screenshot = shot;
    VkCommandBuffer commands = record_copy(swapchain, swapchain->images[image].handle);
    if (commands)
        work->items[work->count++] = commands;
    else
        gg_screenshot_give_up(swapchain);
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

void gg_screenshot_give_up(struct gg_swapchain *swapchain)
{
    if (!swapchain->screenshot || swapchain->screenshot->submit <= swapchain->submits)
        return;
    refuse(swapchain->screenshot->request, GG_IMAGE_RESOURCES);
    destroy(swapchain);
}

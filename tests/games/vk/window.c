#include "tests/games/vk/window.h"

#include "hud/vulkan/newer-api.h"

#include <math.h>
#include <vulkan/vulkan_xcb.h>

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static VkFormat format_of(const struct window *window)
{
    if (window->settings.ten_bits)
        return VK_FORMAT_A2R10G10B10_UNORM_PACK32;
    return window->settings.srgb ? VK_FORMAT_B8G8R8A8_SRGB : VK_FORMAT_B8G8R8A8_UNORM;
}

static void open_surface(struct window *window)
{
    const struct gpu *gpu = window->gpu;
    window->connection = xcb_connect(NULL, NULL);
    if (xcb_connection_has_error(window->connection))
        fail("cannot open the X display");
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(window->connection)).data;
    window->id = xcb_generate_id(window->connection);
    xcb_create_window(window->connection, XCB_COPY_FROM_PARENT, window->id, screen->root,
                      window->settings.x, 0, (uint16_t)window->settings.size.width,
                      (uint16_t)window->settings.size.height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
                      screen->root_visual, 0, NULL);
    xcb_map_window(window->connection, window->id);

    VkXcbSurfaceCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                                      .connection = window->connection,
                                      .window = window->id};
    MUST(vkCreateXcbSurfaceKHR(gpu->instance, &info, NULL, &window->surface));
    VkBool32 supported;
    MUST(vkGetPhysicalDeviceSurfaceSupportKHR(gpu->physical, gpu->family, window->surface,
                                              &supported));
    if (!supported)
        fail("the queue cannot present");
}

static void create_pass(struct window *window)
{
    VkAttachmentDescription attachment = {.format = format_of(window),
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = window->settings.uncleared
                                                        ? VK_ATTACHMENT_LOAD_OP_DONT_CARE
                                                        : VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                          .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    VkAttachmentReference reference = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &reference};
    VkSubpassDependency after_acquire = {
        .srcSubpass = VK_SUBPASS_EXTERNAL,
        .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    VkRenderPassCreateInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = 1,
                                   .pAttachments = &attachment,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass,
                                   .dependencyCount = 1,
                                   .pDependencies = &after_acquire};
    MUST(vkCreateRenderPass(window->gpu->device, &info, NULL, &window->pass));
}

static void create_framebuffer(const struct window *window, struct window_image *image)
{
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image->handle,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = format_of(window),
                                  .subresourceRange = whole_image};
    MUST(vkCreateImageView(window->gpu->device, &view, NULL, &image->view));
    VkFramebufferAttachmentImageInfo attachment = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .width = window->settings.size.width,
        .height = window->settings.size.height,
        .layerCount = 1,
        .viewFormatCount = 1,
        .pViewFormats = &view.format};
    VkFramebufferAttachmentsCreateInfo attachments = {
        VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO, NULL, 1, &attachment};
    const bool imageless = window->gpu->imageless;
    VkFramebufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .pNext = imageless ? &attachments : NULL,
                                    .flags = imageless ? VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT : 0,
                                    .renderPass = window->pass,
                                    .attachmentCount = 1,
                                    .pAttachments = &image->view,
                                    .width = window->settings.size.width,
                                    .height = window->settings.size.height,
                                    .layers = 1};
    MUST(vkCreateFramebuffer(window->gpu->device, &info, NULL, &image->framebuffer));
}

static void create_images(struct window *window)
{
    const struct gpu *gpu = window->gpu;
    VkImage handles[IMAGE_LIMIT];
    MUST(vkGetSwapchainImagesKHR(gpu->device, window->swapchain, &window->image_count, NULL));
    if (window->image_count > IMAGE_LIMIT)
        fail("the swapchain has too many images");
    MUST(vkGetSwapchainImagesKHR(gpu->device, window->swapchain, &window->image_count, handles));
    for (uint32_t i = 0; i < window->image_count; i++) {
        window->images[i] =
            (struct window_image){.handle = handles[i],
                                  .commands = gpu_allocate_commands(gpu, gpu->pool),
                                  .done = gpu_create_fence(gpu, VK_FENCE_CREATE_SIGNALED_BIT),
                                  .acquired = gpu_create_semaphore(gpu),
                                  .drawn = gpu_create_semaphore(gpu)};
        if (!window->settings.transfer_only)
            create_framebuffer(window, &window->images[i]);
    }
}

static void destroy_images(struct window *window)
{
    VkDevice device = window->gpu->device;
    gpu_wait_idle(window->gpu);
    for (uint32_t i = 0; i < window->image_count; i++) {
        const struct window_image *image = &window->images[i];
        vkFreeCommandBuffers(device, window->gpu->pool, 1, &image->commands);
        vkDestroyFramebuffer(device, image->framebuffer, NULL);
        vkDestroyImageView(device, image->view, NULL);
        vkDestroyFence(device, image->done, NULL);
        vkDestroySemaphore(device, image->acquired, NULL);
        vkDestroySemaphore(device, image->drawn, NULL);
    }
}

static void create_swapchain(struct window *window)
{
    const struct gpu *gpu = window->gpu;
    VkSurfaceCapabilitiesKHR limits;
    MUST(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical, window->surface, &limits));
    window->settings.size = limits.currentExtent;
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .flags = window->settings.flags,
        .surface = window->surface,
        .minImageCount = limits.minImageCount,
        .imageFormat = format_of(window),
        .imageColorSpace = window->settings.colour_space,
        .imageExtent = limits.currentExtent,
        .imageArrayLayers = 1,
        .imageUsage = window->settings.transfer_only ? VK_IMAGE_USAGE_TRANSFER_DST_BIT
                                                     : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = limits.currentTransform,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode =
            window->settings.mailbox ? VK_PRESENT_MODE_MAILBOX_KHR : VK_PRESENT_MODE_FIFO_KHR,
        .clipped = VK_TRUE,
        .oldSwapchain = window->swapchain};
    VkImageUsageFlags2CreateInfoKHR usage = {VK_STRUCTURE_TYPE_IMAGE_USAGE_FLAGS_2_CREATE_INFO_KHR,
                                             NULL, info.imageUsage};
    if (window->settings.usage2) {
        info.pNext = &usage;
        info.imageUsage = 0;
    }
    MUST(vkCreateSwapchainKHR(gpu->device, &info, NULL, &window->swapchain));
    vkDestroySwapchainKHR(gpu->device, info.oldSwapchain, NULL);
    create_images(window);
}

void window_init(struct window *window, struct gpu *gpu, struct window_settings settings)
{
    *window = (struct window){.settings = settings, .gpu = gpu, .spare = gpu_create_semaphore(gpu)};
    open_surface(window);
    create_pass(window);
    create_swapchain(window);
}

void window_finish(struct window *window)
{
    const struct gpu *gpu = window->gpu;
    destroy_images(window);
    vkDestroySwapchainKHR(gpu->device, window->swapchain, NULL);
    vkDestroyRenderPass(gpu->device, window->pass, NULL);
    vkDestroySemaphore(gpu->device, window->spare, NULL);
    vkDestroySurfaceKHR(gpu->instance, window->surface, NULL);
    xcb_disconnect(window->connection);
}

void window_resize(struct window *window, VkExtent2D size)
{
    destroy_images(window);
    xcb_configure_window(window->connection, window->id,
                         XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT,
                         (uint32_t[]){size.width, size.height});
    create_swapchain(window);
}

static VkClearColorValue clear_colour(const struct window_settings *settings)
{
    VkClearColorValue colour = {.float32[3] = 1};
    for (int i = 0; i < 3; i++) {
        float shown = (float)(settings->colour >> (16 - 8 * i) & 0xff) / 255;
        float linear = shown <= 0.04045F ? shown / 12.92F : powf((shown + 0.055F) / 1.055F, 2.4F);
        colour.float32[i] = settings->srgb ? linear : shown;
    }
    return colour;
}

static void record_render_pass(const struct window *window, const struct window_image *image)
{
    VkClearValue clear = {.color = clear_colour(&window->settings)};
    VkRenderPassAttachmentBeginInfo views = {VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO,
                                             NULL, 1, &image->view};
    VkRenderPassBeginInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .pNext = window->gpu->imageless ? &views : NULL,
                                  .renderPass = window->pass,
                                  .framebuffer = image->framebuffer,
                                  .renderArea.extent = window->settings.size,
                                  .clearValueCount = 1,
                                  .pClearValues = &clear};
    vkCmdBeginRenderPass(image->commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(image->commands);
}

static void change_layout(const struct window_image *image, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image->handle,
                                    .subresourceRange = whole_image};
    vkCmdPipelineBarrier(image->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static void record_transfer(const struct window *window, const struct window_image *image)
{
    const VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    VkClearColorValue colour = clear_colour(&window->settings);
    change_layout(image, VK_IMAGE_LAYOUT_UNDEFINED, layout);
    vkCmdClearColorImage(image->commands, image->handle, layout, &colour, 1, &whole_image);
    change_layout(image, layout, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

void window_draw(struct window *window)
{
    VkSemaphore acquired = window->spare;
    MUST(vkAcquireNextImageKHR(window->gpu->device, window->swapchain, UINT64_MAX, acquired,
                               VK_NULL_HANDLE, &window->current));
    struct window_image *image = &window->images[window->current];
    gpu_wait_and_reset(window->gpu, image->done);
    window->spare = image->acquired;
    image->acquired = acquired;

    if (!image->recorded) {
        image->recorded = window->settings.reuse;
        commands_begin(image->commands,
                       image->recorded ? 0 : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        (window->settings.transfer_only ? record_transfer : record_render_pass)(window, image);
        MUST(vkEndCommandBuffer(image->commands));
    }
    struct batch batch = {.wait_count = 1,
                          .waits = {acquired},
                          .command_count = 1,
                          .commands = {image->commands},
                          .signal_count = 1,
                          .signals = {image->drawn}};
    gpu_submit(window->gpu, &batch, image->done);
}

static bool needs_new_swapchain(VkResult result)
{
    return result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR;
}

void windows_present_on(struct window *windows, uint32_t count, VkQueue queue, const void *chain)
{
    struct gpu *gpu = windows[0].gpu;
    VkSemaphore waits[WINDOW_LIMIT];
    VkSwapchainKHR swapchains[WINDOW_LIMIT];
    uint32_t indices[WINDOW_LIMIT];
    VkResult results[WINDOW_LIMIT];
    for (uint32_t i = 0; i < count; i++) {
        waits[i] = windows[i].images[windows[i].current].drawn;
        swapchains[i] = windows[i].swapchain;
        indices[i] = windows[i].current;
        results[i] = VK_ERROR_UNKNOWN;
    }
    VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                             .pNext = chain,
                             .waitSemaphoreCount = count,
                             .pWaitSemaphores = waits,
                             .swapchainCount = count,
                             .pSwapchains = swapchains,
                             .pImageIndices = indices,
                             .pResults = results};
    pthread_mutex_lock(&gpu->queue_lock);
    const VkResult result = vkQueuePresentKHR(queue, &info);
    pthread_mutex_unlock(&gpu->queue_lock);
    if (!needs_new_swapchain(result))
        MUST(result);
    for (uint32_t i = 0; i < count; i++) {
        if (needs_new_swapchain(results[i]))
            window_resize(&windows[i], windows[i].settings.size);
        else
            MUST(results[i]);
    }
}

void windows_present(struct window *windows, uint32_t count)
{
    windows_present_on(windows, count, windows[0].gpu->queue, NULL);
}

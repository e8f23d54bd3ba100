/* A swapchain of the game, and the work of ours that goes between the game's and its present. The
 * game keeps other threads away from a swapchain that it presents or destroys. */
#pragma once

#include "hud/vulkan/device.h"
#include "hud/vulkan/swapchain/colour-space.h"

/* What the HUD needs of the images where a queue without graphics presents. */
#define GG_COMPUTE_HUD_USAGE (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

enum {
    GG_MAX_SUBMITS_IN_FLIGHT = 16 /* our submits on one swapchain that may be unfinished */
};

struct gg_swapchain_image {
    VkImage handle;
    VkSemaphore finished; /* by our work; the present waits for it */
};

struct gg_swapchain {
    struct gg_swapchain *next;
    struct gg_device_state *device;
    VkSwapchainKHR handle;
    uint32_t surface;
    VkFormat format;
    struct gg_colour_space colour_space;
    VkExtent2D extent;
    VkSwapchainCreateFlagsKHR flags;
    VkImageUsageFlags usage; /* what we may do with its images */
    struct gg_swapchain_image *images;
    uint32_t image_count;

    uint64_t submits;
    VkFence fences[GG_MAX_SUBMITS_IN_FLIGHT]; /* submit N, counted from 1, signals fence N % the
                                                 limit */
    struct gg_overlay *overlays;
    struct gg_screenshot *screenshot;
};

/* NULL for a swapchain that we know nothing of. */
struct gg_swapchain *gg_swapchain_find(struct gg_device_state *device, VkSwapchainKHR handle);
/* Releases what is left when the device is destroyed. */
void gg_swapchains_finish(struct gg_device_state *device);

/* True if gg_swapchain_submit can follow for this image. */
bool gg_swapchain_prepare(struct gg_swapchain *swapchain, uint32_t image);
/* Submits the batch, made to signal the image's semaphore. Its number is then `submits`. */
bool gg_swapchain_submit(struct gg_swapchain *swapchain, const struct gg_queue *queue,
                         uint32_t image, VkSubmitInfo batch);
/* Never waits. Submit 0 has always finished. */
bool gg_swapchain_finished(const struct gg_swapchain *swapchain, uint64_t submit);
/* Waits for all our submits. False if the time ran out. */
bool gg_swapchain_wait(const struct gg_swapchain *swapchain, uint64_t timeout_ns);

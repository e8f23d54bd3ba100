/* A swapchain of the game, and our submits between the game's rendering and its present. Our state
 * needs no lock: Vulkan makes the game synchronize a swapchain that it presents or destroys. */
#pragma once

#include "hud/vulkan/device.h"
#include "hud/vulkan/swapchain/colour-space.h"

/* The image usage that the HUD needs when a compute-only queue presents. */
#define GG_COMPUTE_HUD_USAGE (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

enum {
    GG_MAX_SUBMITS_IN_FLIGHT = 16 /* our own submits, per swapchain */
};

struct gg_swapchain_image {
    VkImage handle;
    VkSemaphore finished; /* signalled by our submit; the present waits for it */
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
    VkImageUsageFlags usage;      /* the image usage that we can rely on */
    VkImageUsageFlags game_usage; /* what the game asked for */
    struct gg_swapchain_image *images;
    uint32_t image_count;

    uint64_t submits;
    /* Submit number N, counted from 1, signals fences[N % GG_MAX_SUBMITS_IN_FLIGHT]. */
    VkFence fences[GG_MAX_SUBMITS_IN_FLIGHT];
    struct gg_overlay *overlays;
    struct gg_screenshot *screenshot;
    struct gg_display *display; /* NULL if nothing tells when its images are shown */
};

/* NULL for a swapchain that we do not track. */
struct gg_swapchain *gg_swapchain_find(struct gg_device_state *device, VkSwapchainKHR handle);
/* Releases the remaining swapchains, and the pipelines, when the device is destroyed. */
void gg_swapchains_finish(struct gg_device_state *device);

/* Creates the semaphore and fence for a submit on this image. False if that fails, or too many
 * submits are in flight. */
bool gg_swapchain_prepare(struct gg_swapchain *swapchain, uint32_t image);
/* Submits `batch`, adding a signal of the image's semaphore. `submits` is then its number. */
bool gg_swapchain_submit(struct gg_swapchain *swapchain, const struct gg_queue *queue,
                         uint32_t image, VkSubmitInfo batch);
/* True if that submit has finished; always true for 0. Never waits. */
bool gg_swapchain_finished(const struct gg_swapchain *swapchain, uint64_t submit);
/* Waits for all our submits. False if the time ran out. */
bool gg_swapchain_wait(const struct gg_swapchain *swapchain, uint64_t timeout_ns);

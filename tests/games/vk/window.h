/* X windows with swapchains, cleared to one colour. */
#pragma once

#include "tests/games/vk/gpu.h"

#include <xcb/xcb.h>

enum {
    WINDOW_LIMIT = BATCH_LIMIT,
    IMAGE_LIMIT = 16
};

struct window_settings {
    VkExtent2D size;
    int16_t x;
    uint32_t colour; /* 0xRRGGBB as the screen shows it, in either format */
    bool srgb, ten_bits, mailbox;
    bool usage2;           /* the usage is in a VkImageUsageFlags2CreateInfoKHR */
    uint32_t colour_space; /* a VkColorSpaceKHR */
    bool transfer_only;    /* the images cannot be rendered to, only copied to and cleared */
    bool uncleared;        /* the pass leaves the images undefined */
    bool reuse;            /* each image's commands are recorded once */
    VkSwapchainCreateFlagsKHR flags;
};

struct window_image {
    VkImage handle;
    VkImageView view;
    VkFramebuffer framebuffer;
    VkCommandBuffer commands;
    bool recorded;
    VkFence done;
    VkSemaphore acquired, drawn;
};

struct window {
    struct window_settings settings;
    struct gpu *gpu;
    xcb_connection_t *connection;
    xcb_window_t id;
    VkSurfaceKHR surface;
    VkRenderPass pass;
    VkSwapchainKHR swapchain;
    uint32_t image_count, current;
    struct window_image images[IMAGE_LIMIT];
    VkSemaphore spare; /* for the next acquire, whose image is not known beforehand */
};

void window_init(struct window *window, struct gpu *gpu, struct window_settings settings);
void window_finish(struct window *window);
/* Recreates the swapchain with oldSwapchain set, even if the size is the same. */
void window_resize(struct window *window, VkExtent2D size);
/* Acquires an image and submits its clearing. */
void window_draw(struct window *window);
/* One vkQueuePresentKHR for all the windows, each of which has been drawn. */
void windows_present(struct window *windows, uint32_t count);
/* The same on `queue`, with `chain` as the pNext. */
void windows_present_on(struct window *windows, uint32_t count, VkQueue queue, const void *chain);

/* A logical device of the game, and its queues. */
#pragma once

#include "common/base/macros.h"
#include "hud/vulkan/display/extensions.h"
#include "hud/vulkan/stages.h"
#include "hud/vulkan/timing/clock.h"
#include "hud/vulkan/timing/timestamps.h"

#include <pthread.h>

#define GG_SHADER_QUEUES (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)

struct gg_queue {
    VkQueue handle;
    struct gg_device_state *device;
    uint32_t family, index;
    VkQueueFamilyProperties properties;
    bool is_side_queue; /* a transfer or video queue, whose work is not part of a frame's time */
    _Atomic bool presents_out_of_band;
    /* Held during a submit. Threads that collect results only use trylock. */
    pthread_mutex_t lock;
    struct gg_timestamps timestamps;
    VkCommandPool readback_pool;
    void *scratch; /* for the instrumented copy of a submit */
    size_t scratch_size;
};

struct gg_device_state {
    VkDevice handle;
    struct gg_device_calls vk;
    /* False without a monitor. The fields below are then unused, and only destruction is hooked. */
    bool linked;
    struct gg_physical physical;
    struct gg_device description;
    uint32_t description_id;
    bool is_device_group; /* spans several GPUs; we neither time it nor draw on it */
    bool has_imageless_framebuffers;
    pthread_mutex_t clock_lock;
    struct gg_gpu_clock clock;
    struct gg_queue *queues;
    uint32_t queue_count;
    struct gg_queries *queries;        /* NULL unless the monitor asked for queries or captures */
    void *stages[GG_STAGES];           /* each stage's state, or NULL if the device lacks it */
    _Atomic uint32_t metered_presents; /* presents left in this VK_NV_present_metering batch */
    struct gg_display_extensions display_extensions;
    atomic_bool had_swapchain;
    atomic_bool overflowed_timing_queue; /* the driver ignored the size that we gave it */

    pthread_mutex_t lock; /* guards the lists below */
    struct gg_swapchain *swapchains;
    struct gg_overlay_pipeline *pipelines;
};

extern const struct gg_vulkan_hook gg_device_hooks[];

/* `handle` is a device, a queue or a command buffer. */
struct gg_device_state *gg_device_of(const void *handle);
/* NULL for a queue that the device was not created with. */
struct gg_queue *gg_device_find_queue(const struct gg_device_state *device, VkQueue handle);
/* Sends the available results of all devices. Never waits. */
void gg_devices_collect(void);

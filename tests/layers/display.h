/* A scripted 60 Hz display, behind the extensions of display-results.c. */
#pragma once

#include "tests/layers/disguise.h"

#include <pthread.h>

#define REFRESH_NS UINT64_C(16666667)
/* How far the clock of VK_EXT_present_timing is ahead of CLOCK_MONOTONIC. */
#define LOCAL_CLOCK_NS (1000 * GG_SECOND)
#define LOCAL_DOMAIN_ID 7

enum {
    MAX_PRESENTS = 1024
};

struct scripted_present {
    uint64_t id;
    uint64_t done_ns; /* when it is shown or replaced */
    bool dropped;
    VkPresentStageFlagsEXT stages; /* that were queried */
    bool has_google_id;
    uint32_t google_id;
};

struct scripted_swapchain {
    VkSwapchainKHR handle;
    VkSwapchainCreateFlagsKHR flags;
    bool retired;
    uint32_t waiters;
    uint32_t queue_size, queued; /* of results */
    uint64_t last_id;
    uint32_t count, read; /* of presents, and of those whose results were read */
    struct scripted_present presents[MAX_PRESENTS];
};

extern pthread_mutex_t display_lock;

uint64_t display_now_ns(void);
void display_sleep_until(uint64_t time_ns);
/* These refuse an extension that is not enabled, and an unknown swapchain. The latter takes the
 * lock. */
void display_require(const char *extension);
struct scripted_swapchain *display_lock_swapchain(VkSwapchainKHR handle);

/* What the sources of screen times share. Private to this folder. */
#pragma once

#include "hud/common/screen-times.h"
#include "hud/vulkan/display/display.h"
#include "hud/vulkan/swapchain/surface.h"

struct gg_present_timing {
    VkPresentStageFlagsEXT stage; /* not 0 if we own the result queue */
    uint32_t outstanding;         /* the slots of that queue that may be taken */
    bool has_domain;
    uint64_t domain_id, domains_counter;
    /* From the clock of the last result to CLOCK_MONOTONIC. */
    struct gg_present_clock {
        VkTimeDomainEXT domain;
        uint64_t domain_id;
        VkPresentStageFlagsEXT stage;
        uint64_t offset_ns, read_ns;
    } clock;
};

struct gg_present_wait {
    uint64_t unwatched;      /* the presents that no wait of the game's has timed */
    bool mode_is_overridden; /* by Mesa's variable, with one that can replace images */
    bool may_start_thread, has_thread;
    pid_t process; /* that started the thread */
    pthread_t thread;
    pthread_cond_t wake;
};

struct gg_display {
    struct gg_device_state *device;
    VkSwapchainKHR swapchain;
    VkSwapchainCreateFlagsKHR flags; /* the game's and ours */
    struct gg_wayland_surface wayland_surface;
    VkPresentModeKHR mode; /* the presenting thread's alone */
    atomic_bool stopped;

    /* Guards all below. The game may wait and read results on other threads than it presents on.
     * Nothing waits while holding it. */
    pthread_mutex_t lock;
    uint64_t last_id;   /* of our own present ids */
    uint32_t presented; /* the number of the last present whose call has returned */
    uint64_t shown_ns;  /* the last time that a source gave, or 0 */
    uint64_t read_ns;   /* when we last read the driver's results */
    uint32_t unread_presents;

    struct gg_present_timing timing;
    bool owns_google_timing;
    uint32_t last_google_id;
    struct gg_present_wait wait;
    bool tried_wayland;
    struct gg_wayland_feedback *wayland;

    /* Last, so that the fields above share a few cache lines. */
    struct gg_screen_times times;
    /* Who is to answer each present in `times`, and by which id. */
    struct gg_display_question {
        enum gg_display_source source;
        uint64_t id;
    } questions[GG_AWAITED_PRESENTS];
};

/* A source's `ask` returns true if it will time the present. These functions need the lock. */
bool gg_present_timing_ask(struct gg_display *display, struct gg_display_request *request);
bool gg_google_timing_ask(struct gg_display *display, struct gg_display_request *request);
bool gg_present_wait_ask(struct gg_display *display, struct gg_display_request *request);
void gg_present_timing_collect(struct gg_display *display);
void gg_google_timing_collect(struct gg_display *display);

/* The game's id of the present, or 0. `type` is that of either version's structure. */
uint64_t gg_display_games_id(const struct gg_display_request *request, VkStructureType type);
/* Gives the present an id of ours, unless the game may give it one. */
bool gg_display_add_id(struct gg_display *display, struct gg_display_request *request);
/* The number of the unanswered present that has this id, or 0. */
uint32_t gg_display_find(const struct gg_display *display, enum gg_display_source source,
                         uint64_t id);
/* `shown_ns` is on CLOCK_MONOTONIC, or 0 if the source has no time for the image. */
void gg_display_answer(struct gg_display *display, uint32_t number, uint64_t shown_ns);
/* Settles the earlier presents that this one's source has passed over. */
void gg_display_skip_to(struct gg_display *display, uint32_t number, bool were_dropped);

/* These are called without the lock. */
void gg_present_timing_start(struct gg_display *display, VkPresentStageFlagsEXT stage);
void gg_present_wait_start(struct gg_display *display, bool may_be_on_wayland);
void gg_present_wait_wake(struct gg_display *display);
void gg_present_wait_stop(struct gg_display *display);

/* Locks and returns the swapchain's display, or returns NULL. */
struct gg_display *gg_display_lock(struct gg_device_state *device, VkSwapchainKHR swapchain);
/* Sends the answers, and unlocks. */
void gg_display_unlock(struct gg_display *display);

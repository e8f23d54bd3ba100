/* The layer is a stack of stages, so that several of them can hook one function. A stage passes a
 * call on through its own table of the functions below it. Our own objects and commands go through
 * gg_device_state.vk, past all the stages. */
#pragma once

#include "hud/vulkan/create-info.h"

#include <stdbool.h>

struct gg_device_state;

/* From the game down to the driver. */
enum gg_stage {
    GG_STAGE_REPLAY, /* records a reused command buffer again, in another gg_record_mode */
    GG_STAGE_OVERRIDES,
    GG_STAGE_PREVIEWS,
    GG_STAGE_NAMES, /* the names that the game gives its objects */
    GG_STAGES       /* below them are the hooks that measure, in hooks.h */
};

struct gg_stage_type {
    uint32_t features; /* a device has the stage if the monitor asks for any of these */
    /* Before the device is created. May enable its features. NULL leaves the stage out. */
    void *(*create)(struct gg_device_state *device, struct gg_create_info *create_info);
    /* Once the device exists, from the lowest stage up. If the driver refused the layer's
     * additions, the device is as the game asked, and `has_additions` is false. */
    void (*start)(void *state, bool has_additions);
    /* The function to use instead of `next`, or NULL. */
    PFN_vkVoidFunction (*find_hook)(void *state, const char *name, PFN_vkVoidFunction next);
    /* While the idle device still exists, from the highest stage down. Only after `start`. */
    void (*stop)(void *state);
    /* After the device is gone, or has failed to be created. */
    void (*destroy)(void *state);
};

void gg_stages_create(struct gg_device_state *device, struct gg_create_info *create_info);
void gg_stages_start(struct gg_device_state *device, bool has_additions);
void gg_stages_stop(struct gg_device_state *device);
void gg_stages_destroy(struct gg_device_state *device);

/* The function that the game gets. NULL if the device has none of this name. */
PFN_vkVoidFunction gg_stages_find(const struct gg_device_state *device, const char *name);
/* Likewise, for a `function` of the next layer that the device may not give by name. */
PFN_vkVoidFunction gg_stages_wrap(const struct gg_device_state *device, const char *name,
                                  PFN_vkVoidFunction function);
/* The function that `stage` passes a call on to. */
PFN_vkVoidFunction gg_stage_find_next(const struct gg_device_state *device, enum gg_stage stage,
                                      const char *name);
/* NULL if the table has no such hook. */
PFN_vkVoidFunction gg_find_hook(const struct gg_vulkan_hook *hooks, const char *name);

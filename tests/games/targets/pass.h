/* A pass of vk-targets, with its images. main.c describes the settings. */
#pragma once

#include "tests/games/vk/gpu.h"

enum api {
    RENDER_PASS,
    IMAGELESS, /* made with vkCreateRenderPass2 */
    DYNAMIC,
    SUSPENDED, /* dynamic, in two parts */
};

struct settings {
    uint32_t colour, view, depth; /* formats, or 0 */
    uint32_t width, height, samples, level, layer, bright;
    uint32_t integer, resolve, volume, multiview, discard, transient, general, noise, check, query;
    uint32_t resolve_depth, subpasses;
};

struct target {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkImageCreateInfo info;
    VkFormat format; /* of the view */
    VkImageAspectFlags aspects;
    VkImageLayout layout;
};

enum {
    COLOUR,
    DEPTH,
    RESOLVED,
    RESOLVED_DEPTH,
    TARGETS
};

static inline bool is_depth(unsigned role)
{
    return role == DEPTH || role == RESOLVED_DEPTH;
}

static inline bool is_drawn(unsigned role)
{
    return role < RESOLVED;
}

struct pass {
    struct gpu *gpu;
    enum api api;
    struct settings settings;
    struct target targets[TARGETS]; /* zeroed if absent */
    VkRenderPass render_passes[2];  /* the first clears, and the second loads */
    VkFramebuffer framebuffer;
    struct buffer texels; /* noise to upload, or what `check` reads back */
};

void target_init(struct target *target, const struct pass *pass, unsigned role);
void target_finish(const struct target *target, const struct gpu *gpu);
void target_change_layout(const struct target *target, VkCommandBuffer commands, VkImageLayout from,
                          VkImageLayout to);

void pass_init(struct pass *pass);
void pass_finish(const struct pass *pass);
void pass_record(const struct pass *pass, VkCommandBuffer commands);

/* The game's images that passes draw to. */
#pragma once

#include "hud/vulkan/previews/stage.h"

/* Of all of a pass's subpasses together. */
#define GG_MAX_TARGETS 17u

struct gg_target_image {
    VkImage handle;
    VkImageType type;
    VkFormat format;
    VkExtent2D size;
    uint32_t layers;
    VkSampleCountFlagBits samples;
    VkImageCreateFlags flags;
    VkImageUsageFlags usage, game_usage; /* with and without what we added */
    bool has_optimal_tiling, is_concurrent;
};

/* A view of one mip level. */
struct gg_target_view {
    VkImageView handle;
    struct gg_target_image image;
    VkFormat format;
    VkExtent2D size;
    uint32_t level, first_layer, layers; /* a 3D image's slices count as layers */
};

/* An image, as a pass leaves it. */
struct gg_target_state {
    VkImageView view;
    VkImageLayout layout;
    bool is_stored, is_read_only;
};

struct gg_pass_targets {
    uint32_t count;
    struct gg_target {
        enum gg_preview_aspect aspect;
        uint32_t attachment;
        uint32_t layer; /* the view's first that the pass draws to */
        struct gg_target_state drawn,
            resolved; /* the second has no view unless the pass resolves */
    } items[GG_MAX_TARGETS];
};

/* NULL unless it is a view of an image that can be drawn to. */
const struct gg_target_view *gg_target_view_find(struct gg_preview_stage *stage, VkImageView view);

/* These list a pass's targets, and make it store those that the game discards. Each returns what
 * to begin the pass with. */
VkRenderPass gg_targets_of_render_pass(struct gg_preview_stage *stage,
                                       const VkRenderPassBeginInfo *info,
                                       struct gg_pass_targets *targets);

struct gg_rendering_copy {
    VkRenderingInfo info;
    VkRenderingAttachmentInfo colours[GG_MAX_TARGETS - 1], depth;
};

const VkRenderingInfo *gg_targets_of_rendering(const VkRenderingInfo *info,
                                               struct gg_rendering_copy *copy,
                                               struct gg_pass_targets *targets);

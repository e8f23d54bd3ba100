/* The GPU's commands that turn one target into a small picture in host memory. They use no
 * pipeline or descriptor, so the game's bindings stay as they were. */
#pragma once

#include "hud/vulkan/previews/formats.h"
#include "hud/vulkan/previews/targets.h"

struct gg_preview_copy {
    struct gg_preview_stage *stage;
    struct gg_target_view view;
    const struct gg_target_format *format;
    VkImageLayout layout;
    uint32_t layer; /* of the image */
    bool resolves, copies_rows;
    VkFilter filter;

    VkExtent2D size; /* of the picture */
    struct gg_preview_resource *resources[GG_PREVIEW_RESOURCE_KINDS];
    VkDeviceSize offset; /* of the picture in its buffer */
};

/* Decides how to read that layer of the view, or says why it cannot be read. */
enum gg_preview_problem gg_preview_copy_plan(struct gg_preview_copy *copy,
                                             struct gg_preview_stage *stage,
                                             const struct gg_target_view *view,
                                             const struct gg_target_state *state, uint32_t layer);
/* Takes the resources. False if any is missing. */
bool gg_preview_copy_prepare(struct gg_preview_copy *copy, VkExtent2D size, uint64_t owner);
void gg_preview_copy_record(const struct gg_preview_copy *copy, VkCommandBuffer commands);
const void *gg_preview_copy_texels(const struct gg_preview_copy *copy);
/* Accepts a zeroed copy. */
void gg_preview_copy_release(struct gg_preview_copy *copy);

/* Adds the previews of a pass that has just ended to its command buffer. */
#pragma once

#include "hud/vulkan/previews/targets.h"

struct gg_preview_commands {
    struct gg_preview_stage *stage;
    VkCommandBuffer handle;
    uint64_t recording;    /* a number from 1 that no other recording has */
    uint32_t game_queries; /* how many are active */
};

/* Call for each pass of the frames up to a capture. A frame's count sizes the next one's pictures.
 */
void gg_previews_count(struct gg_preview_stage *stage, const struct gg_pass_targets *targets);
void gg_previews_take(const struct gg_preview_commands *commands,
                      const struct gg_pass_targets *targets);

/* A command buffer under an override. The game's state passes down unchanged and is noted here.
 * Each draw then changes the state that the override needs, or puts the game's back. */
#pragma once

#include "hud/vulkan/overrides/pipelines.h"
#include "hud/vulkan/overrides/targets.h"

enum {
    GG_SHADER_SLOTS =
        8 /* a slot is the position of a stage's bit; the task and mesh bits are last */
};

struct gg_bound_shader {
    VkShaderEXT game, variant;
    uint32_t traits;
};

/* The state that the game has set, and whether the driver has ours instead. */
struct gg_draw_state {
    uint32_t traits; /* of the pipeline or the shader objects */
    bool has_variant, variant_is_bound;
    VkPipeline pipeline, variant; /* null with shader objects */
    struct gg_bound_shader shaders[GG_SHADER_SLOTS];

    VkRect2D scissors[GG_SCISSOR_LIMIT];
    uint32_t known_scissors, shrunk_scissors; /* a bit for each */
    uint32_t scissor_count;
    PFN_vkCmdSetScissorWithCount set_counted_scissors; /* under the name that the game used */

    bool fills, draws_lines; /* the dynamic polygon mode: the game's, and ours in its place */
    float line_width;
};

struct gg_override_recording {
    struct gg_map_entry entry;
    struct gg_override_recording *next_in_pool, **link_in_pool;
    struct gg_overrides *overrides;
    VkCommandBuffer handle;
    bool is_secondary;
    enum gg_override override;
    /* By override, because a secondary buffer may have been recorded under another. */
    uint32_t draws[GG_OVERRIDES][GG_DRAW_OUTCOMES];
    struct gg_draw_state state;

    /* The targets of its passes that have draws, and then those of the latest pass if it has none.
     */
    struct gg_target_list targets;
    size_t drawn_targets;
    bool spares_pass; /* the latest pass has a target that the game may keep */
    bool had_window;  /* among the targets */
};

void gg_override_recording_free(void *recording);
/* For a secondary buffer that continues a pass. Its targets are known only from a framebuffer. */
void gg_override_inherit_pass(struct gg_override_recording *recording,
                              const VkCommandBufferInheritanceInfo *inherited);

/* NULL if memory ran out when the buffer was allocated. */
static inline struct gg_override_recording *gg_override_recording_of(struct gg_overrides *overrides,
                                                                     VkCommandBuffer commands)
{
    return gg_map_find(&overrides->buffers, (uintptr_t)commands);
}

/* For the start of a buffer, and after commands that leave the state undefined. */
void gg_draw_state_forget(struct gg_override_recording *recording);
/* What the override can do to a draw in the current state. */
enum gg_draw_outcome gg_draw_state_outcome(const struct gg_override_recording *recording);
/* Gives the driver the override's state, or the game's. Only `false` is valid for a draw whose
 * outcome is not GG_DRAW_OVERRIDDEN. */
void gg_draw_state_apply(struct gg_override_recording *recording, bool overridden);

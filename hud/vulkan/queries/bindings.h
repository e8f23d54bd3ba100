/* The pipelines and shader objects that a command buffer has bound, for its nodes. */
#pragma once

#include "hud/vulkan/queries/nodes.h"

enum gg_bind_point {
    GG_BOUND_NOTHING, /* for a command that uses no pipeline, or chooses its own */
    GG_BOUND_GRAPHICS,
    GG_BOUND_COMPUTE,
    GG_BOUND_RAYS,
    GG_BIND_POINTS
};

/* Initialise with zeros. */
struct gg_bindings {
    struct gg_binding {
        VkPipeline pipeline;
        VkShaderEXT shaders[8]; /* by the number of their stage's bit */
        bool is_described;      /* the two members below are up to date */
        uint64_t object;
        char name[GG_OBJECT_NAME_SIZE];
    } points[GG_BIND_POINTS];
};

void gg_bindings_set_pipeline(struct gg_bindings *bindings, VkPipelineBindPoint point,
                              VkPipeline pipeline);
/* The arguments are those of vkCmdBindShadersEXT. */
void gg_bindings_set_shaders(struct gg_bindings *bindings, uint32_t count,
                             const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders);
/* Sets the node's object and its name. */
void gg_bindings_describe(struct gg_bindings *bindings, const struct gg_device_state *device,
                          enum gg_bind_point point, struct gg_pending_node *node);

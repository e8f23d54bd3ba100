#include "hud/vulkan/queries/bindings.h"

#include <string.h>

void gg_bindings_set_pipeline(struct gg_bindings *bindings, VkPipelineBindPoint point,
                              VkPipeline pipeline)
{
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS)
        bindings->points[GG_BOUND_GRAPHICS] = (struct gg_binding){.pipeline = pipeline};
    else if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        bindings->points[GG_BOUND_COMPUTE] = (struct gg_binding){.pipeline = pipeline};
    else if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        bindings->points[GG_BOUND_RAYS] = (struct gg_binding){.pipeline = pipeline};
}

void gg_bindings_set_shaders(struct gg_bindings *bindings, uint32_t count,
                             const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    for (uint32_t i = 0; i < count; i++) {
        const bool is_compute = stages[i] == VK_SHADER_STAGE_COMPUTE_BIT;
        struct gg_binding *binding =
            &bindings->points[is_compute ? GG_BOUND_COMPUTE : GG_BOUND_GRAPHICS];
        binding->pipeline = VK_NULL_HANDLE;
        binding->is_described = false;
        for (size_t bit = 0; bit < GG_COUNT(binding->shaders); bit++) {
            if (stages[i] == 1u << bit)
                binding->shaders[bit] = shaders ? shaders[i] : VK_NULL_HANDLE;
        }
    }
}

/* A set of shader objects stands for a pipeline. It takes the name of its fragment shader, which
 * tells materials apart, or else that of its first named stage. */
static void describe_shaders(struct gg_binding *binding, const struct gg_device_state *device)
{
    const VkShaderEXT fragment = binding->shaders[__builtin_ctz(VK_SHADER_STAGE_FRAGMENT_BIT)];
    gg_object_name(device, VK_OBJECT_TYPE_SHADER_EXT, (uint64_t)fragment, binding->name);
    binding->object = 0;
    for (size_t i = 0; i < GG_COUNT(binding->shaders); i++) {
        const uint64_t shader = (uint64_t)binding->shaders[i];
        binding->object = (binding->object + shader) * UINT64_C(0x9e3779b97f4a7c15);
        if (shader && !binding->name[0])
            gg_object_name(device, VK_OBJECT_TYPE_SHADER_EXT, shader, binding->name);
    }
}

void gg_bindings_describe(struct gg_bindings *bindings, const struct gg_device_state *device,
                          enum gg_bind_point point, struct gg_pending_node *node)
{
    struct gg_binding *binding = &bindings->points[point];
    if (!binding->is_described && binding->pipeline) {
        binding->object = (uint64_t)binding->pipeline;
        gg_object_name(device, VK_OBJECT_TYPE_PIPELINE, binding->object, binding->name);
    } else if (!binding->is_described) {
        describe_shaders(binding, device);
    }
    binding->is_described = true;
    node->object = binding->object;
    memcpy(node->text, binding->name, sizeof node->text);
}

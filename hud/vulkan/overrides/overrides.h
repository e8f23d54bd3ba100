/* The stage that switches parts of the rendering off (docs/dev/overrides-vulkan.md). */
#pragma once

#include "hud/common/redrawn.h"
#include "hud/vulkan/device.h"
#include "hud/vulkan/map.h"

extern const struct gg_stage_type gg_overrides_stage;

/* clang-format off */
#define GG_OVERRIDE_CALLS(X) \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreateShadersEXT) X(DestroyShaderEXT) \
    X(CreateGraphicsPipelines) X(DestroyPipeline) \
    X(CreateImageView) X(DestroyImageView) X(CreateFramebuffer) X(DestroyFramebuffer) \
    X(CreateRenderPass) X(CreateRenderPass2) X(CreateRenderPass2KHR) X(DestroyRenderPass) \
    X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRenderPass2KHR) \
    X(CmdBeginRendering) X(CmdBeginRenderingKHR) \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers) \
    X(BeginCommandBuffer) X(CmdExecuteCommands) X(QueueSubmit) X(QueueSubmit2) X(QueueSubmit2KHR) \
    X(CmdBindPipeline) X(CmdBindPipelineShaderGroupNV) X(CmdBindShadersEXT) \
    X(CmdSetScissor) X(CmdSetScissorWithCount) X(CmdSetScissorWithCountEXT) \
    X(CmdSetPolygonModeEXT) X(CmdSetLineWidth) \
    X(CmdExecuteGeneratedCommandsNV) X(CmdExecuteGeneratedCommandsEXT) \
    X(CmdPreprocessGeneratedCommandsEXT)
/* clang-format on */

enum {
    GG_DRAW_COMMAND_LIMIT = 32,
    GG_TARGET_SLOTS = 4096
};

struct gg_overrides {
    const struct gg_device_state *device;
    struct {
        GG_OVERRIDE_CALLS(GG_DECLARE_CALL)
        PFN_vkVoidFunction draws[GG_DRAW_COMMAND_LIMIT]; /* in the order of the table of hooks */
    } next;
    PFN_vkDestroyShaderEXT destroy_own_shader;
    bool has_line_mode;    /* fillModeNonSolid is enabled */
    bool has_line_options; /* lines drawn with shader objects may need state that is not set */
    struct gg_map modules, shaders, pipelines, pools, buffers, views, framebuffers, render_passes;
    pthread_mutex_t targets_lock;
    struct gg_target_slot {
        uint32_t target;
        struct gg_target_history history;
    } targets[GG_TARGET_SLOTS];
};

extern const struct gg_vulkan_hook gg_override_shader_hooks[];
extern const struct gg_vulkan_hook gg_override_pipeline_hooks[];
extern const struct gg_vulkan_hook gg_override_target_hooks[];
extern const struct gg_vulkan_hook gg_override_pass_hooks[];
extern const struct gg_vulkan_hook gg_override_buffer_hooks[];
extern const struct gg_vulkan_hook gg_override_state_hooks[];
extern const struct gg_vulkan_hook gg_override_draw_hooks[];
extern const struct gg_vulkan_hook gg_override_generated_hooks[];

/* `handle` is a device, a queue or a command buffer. */
static inline struct gg_overrides *gg_overrides_of(const void *handle)
{
    return gg_device_of(handle)->stages[GG_STAGE_OVERRIDES];
}

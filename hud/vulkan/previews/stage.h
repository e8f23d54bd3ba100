/* GG_STAGE_PREVIEWS: copies small pictures of each pass's targets, right after the pass ends.
 * docs/dev/previews.md describes it. */
#pragma once

#include "hud/vulkan/device.h"
#include "hud/vulkan/map.h"
#include "hud/vulkan/previews/resources.h"

/* clang-format off */
#define GG_PREVIEW_NEXT_CALLS(X) \
    X(CreateImage) X(DestroyImage) X(CreateImageView) X(DestroyImageView) \
    X(GetDeviceImageMemoryRequirements) X(GetDeviceImageMemoryRequirementsKHR) \
    X(CreateSwapchainKHR) X(DestroySwapchainKHR) \
    X(CreateRenderPass) X(CreateRenderPass2) X(CreateRenderPass2KHR) X(DestroyRenderPass) \
    X(CreateFramebuffer) X(DestroyFramebuffer) X(BeginCommandBuffer) X(EndCommandBuffer) \
    X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRenderPass2KHR) \
    X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRenderPass2KHR) \
    X(CmdBeginRendering) X(CmdBeginRenderingKHR) X(CmdEndRendering) X(CmdEndRenderingKHR) \
    X(CmdEndRendering2EXT) X(CmdEndRendering2KHR) \
    X(CmdBeginQuery) X(CmdEndQuery) X(CmdBeginQueryIndexedEXT) X(CmdEndQueryIndexedEXT)

/* The functions for our own objects and commands that gg_device_calls lacks. */
#define GG_PREVIEW_OWN_CALLS(X) \
    X(DestroyImage) X(GetImageMemoryRequirements) X(BindImageMemory) \
    X(CmdBlitImage) X(CmdResolveImage)
/* clang-format on */

struct gg_preview_stage {
    struct gg_device_state *device;
    struct {
        GG_PREVIEW_NEXT_CALLS(GG_DECLARE_CALL)
    } next;
    struct {
        GG_PREVIEW_OWN_CALLS(GG_DECLARE_CALL)
        /* NULL if the device cannot have dynamic rendering, which resolves depth. */
        PFN_vkCmdBeginRendering CmdBeginRendering;
        PFN_vkCmdEndRendering CmdEndRendering;
    } own;

    bool enables_rendering;
    /* What the game has enabled. */
    bool has_separate_depth_layouts, has_slice_layouts;
    uint32_t graphics_queues;

    struct gg_map images, views, render_passes, framebuffers, command_buffers;
    _Atomic uint64_t recordings; /* how many have been begun */

    pthread_mutex_t lock; /* guards the rest */
    struct gg_preview_resources resources;
    /* In bytes of texels. A demand is what a frame's pictures would take at full size. */
    struct gg_preview_budget {
        uint32_t frame;
        uint64_t demand, previous_demand, spent;
    } budget;
};

extern const struct gg_stage_type gg_previews_stage;
extern const struct gg_vulkan_hook gg_preview_image_hooks[];
extern const struct gg_vulkan_hook gg_preview_render_pass_hooks[];
extern const struct gg_vulkan_hook gg_preview_command_hooks[];

/* `handle` is a device or a command buffer. */
static inline struct gg_preview_stage *gg_preview_stage_of(const void *handle)
{
    return gg_device_of(handle)->stages[GG_STAGE_PREVIEWS];
}

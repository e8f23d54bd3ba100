/* The hooks of passes, dispatches, draws, bindings and labels. */
#include "hud/vulkan/queries/command-hook.h"
#include "hud/vulkan/queries/counting.h"

/* VK_RENDERING_CONTENTS_INLINE_BIT_KHR, which older headers lack. */
#define RENDERING_CONTENTS_INLINE 0x10u

static void begin_pass(struct gg_command_recording *recording, const char *command_name,
                       const VkRenderPassBeginInfo *info)
{
    const VkExtent2D size = info->renderArea.extent;
    gg_scope_begin_pass(recording, CALL(NOTHING, AREA, size.width, size.height),
                        (struct gg_pass_info){.handle = info->renderPass});
}

static void begin_rendering(struct gg_command_recording *recording, const char *command_name,
                            const VkRenderingInfo *info)
{
    const VkExtent2D size = info->renderArea.extent;
    gg_scope_begin_pass(recording, CALL(NOTHING, AREA, size.width, size.height),
                        (struct gg_pass_info){.view_mask = info->viewMask, .flags = info->flags});
}

static void begin_subpass(struct gg_command_recording *recording, VkSubpassContents contents)
{
    gg_scope_begin_subpass(recording, contents != VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
}

static bool is_inline(VkRenderingFlags flags)
{
    return !(flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) ||
           (flags & RENDERING_CONTENTS_INLINE);
}

/* Generated commands are draws inside a pass, and dispatches outside. They may bind pipelines. */
static void begin_generated(struct gg_command_recording *recording, const char *command_name)
{
    if (recording && recording->state.in_pass)
        gg_scope_begin_draw(recording, true);
    else
        gg_scope_begin_work(recording, GG_NODE_DISPATCH, CALL(NOTHING, NONE, 0), true);
}

static void end_generated(struct gg_command_recording *recording, const char *command_name)
{
    if (recording && recording->state.in_pass)
        gg_scope_end_draw(recording, GG_NODE_DRAW, CALL(NOTHING, NONE, 0));
    else
        gg_scope_end_work(recording);
}

static void bind_pipeline(struct gg_command_recording *recording, VkPipelineBindPoint point,
                          VkPipeline pipeline)
{
    if (recording && recording->state.level)
        gg_bindings_set_pipeline(&recording->state.bindings, point, pipeline);
}

static void bind_shaders(struct gg_command_recording *recording, uint32_t count,
                         const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    if (recording && recording->state.level)
        gg_bindings_set_shaders(&recording->state.bindings, count, stages, shaders);
}

/* clang-format off */
#define BEGIN_PASS2(X, name) \
    X(name, (, const VkRenderPassBeginInfo *info, const VkSubpassBeginInfo *next), (, info, next), \
      begin_pass(recording, command_name, info), begin_subpass(recording, next->contents))
#define NEXT_SUBPASS2(X, name) \
    X(name, (, const VkSubpassBeginInfo *next, const VkSubpassEndInfo *end), (, next, end), \
      gg_scope_end_subpass(recording), begin_subpass(recording, next->contents))
#define BEGIN_RENDERING(X, name) \
    X(name, (, const VkRenderingInfo *info), (, info), \
      begin_rendering(recording, command_name, info), \
      gg_scope_begin_subpass(recording, is_inline(info->flags)))
#define END_PASS(X, name, parameters, arguments) \
    X(name, parameters, arguments, gg_scope_end_subpass(recording), gg_scope_end_pass(recording))
#define DISPATCH(X, name, parameters, arguments, command) \
    X(name, parameters, arguments, \
      gg_scope_begin_work(recording, GG_NODE_DISPATCH, command, true), gg_scope_end_work(recording))
#define DISPATCH_BASE(X, name) \
    DISPATCH(X, name, \
             (, uint32_t x0, uint32_t y0, uint32_t z0, uint32_t x, uint32_t y, uint32_t z), \
             (, x0, y0, z0, x, y, z), CALL(COMPUTE, GROUPS, x, y, z))
#define ANY_DRAW(X, may_be_mesh, name, parameters, arguments, command) \
    X(name, parameters, arguments, gg_scope_begin_draw(recording, may_be_mesh), \
      gg_scope_end_draw(recording, GG_NODE_DRAW, command))
#define DRAW(X, ...) ANY_DRAW(X, false, __VA_ARGS__)
#define MESH(X, ...) ANY_DRAW(X, true, __VA_ARGS__)
#define GENERATED(X, name, Info) \
    X(name, (, VkBool32 ready, const Info *info), (, ready, info), \
      begin_generated(recording, command_name), end_generated(recording, command_name))
#define BY_INFO(X, KIND, name) \
    KIND(X, name, (, const void *info), (, info), CALL(GRAPHICS, NONE, 0))
#define INDIRECT(X, KIND, name) \
    KIND(X, name, (, VkBuffer buffer, VkDeviceSize offset, uint32_t count, uint32_t stride), \
         (, buffer, offset, count, stride), CALL(GRAPHICS, DRAWS, count))
#define COUNTED(X, KIND, name) \
    KIND(X, name, \
         (, VkBuffer buffer, VkDeviceSize offset, VkBuffer counts, VkDeviceSize count_offset, \
          uint32_t max_count, uint32_t stride), \
         (, buffer, offset, counts, count_offset, max_count, stride), CALL(GRAPHICS, NONE, 0))
#define TABLES , const VkStridedDeviceAddressRegionKHR *rays, \
    const VkStridedDeviceAddressRegionKHR *misses, const VkStridedDeviceAddressRegionKHR *hits, \
    const VkStridedDeviceAddressRegionKHR *callables

#define COMMANDS(X) \
    X(CmdBeginRenderPass, (, const VkRenderPassBeginInfo *info, VkSubpassContents contents), \
      (, info, contents), begin_pass(recording, command_name, info), \
      begin_subpass(recording, contents)) \
    BEGIN_PASS2(X, CmdBeginRenderPass2) \
    BEGIN_PASS2(X, CmdBeginRenderPass2KHR) \
    X(CmdNextSubpass, (, VkSubpassContents contents), (, contents), \
      gg_scope_end_subpass(recording), begin_subpass(recording, contents)) \
    NEXT_SUBPASS2(X, CmdNextSubpass2) \
    NEXT_SUBPASS2(X, CmdNextSubpass2KHR) \
    BEGIN_RENDERING(X, CmdBeginRendering) \
    BEGIN_RENDERING(X, CmdBeginRenderingKHR) \
    END_PASS(X, CmdEndRenderPass, (), ()) \
    END_PASS(X, CmdEndRenderPass2, (, const VkSubpassEndInfo *end), (, end)) \
    END_PASS(X, CmdEndRenderPass2KHR, (, const VkSubpassEndInfo *end), (, end)) \
    END_PASS(X, CmdEndRendering, (), ()) \
    END_PASS(X, CmdEndRenderingKHR, (), ()) \
    END_PASS(X, CmdEndRendering2EXT, (, const VkRenderingEndInfoEXT *end), (, end)) \
    END_PASS(X, CmdEndRendering2KHR, (, const VkRenderingEndInfoEXT *end), (, end)) \
    X(CmdExecuteCommands, (, uint32_t count, const VkCommandBuffer *buffers), (, count, buffers), \
      gg_scope_begin_secondaries(recording, count, buffers), gg_scope_end_secondaries(recording)) \
    X(CmdBeginQuery, (, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags), \
      (, pool, query, flags), gg_counting_track_game_query(recording, pool, true), NOTHING) \
    X(CmdBeginQueryIndexedEXT, \
      (, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags, uint32_t index), \
      (, pool, query, flags, index), \
      gg_counting_track_game_query(recording, pool, true), NOTHING) \
    X(CmdEndQuery, (, VkQueryPool pool, uint32_t query), (, pool, query), NOTHING, \
      gg_counting_track_game_query(recording, pool, false)) \
    X(CmdEndQueryIndexedEXT, (, VkQueryPool pool, uint32_t query, uint32_t index), \
      (, pool, query, index), NOTHING, gg_counting_track_game_query(recording, pool, false)) \
    DISPATCH(X, CmdDispatch, (, uint32_t x, uint32_t y, uint32_t z), (, x, y, z), \
             CALL(COMPUTE, GROUPS, x, y, z)) \
    DISPATCH(X, CmdDispatchIndirect, (, VkBuffer buffer, VkDeviceSize offset), (, buffer, offset), \
             CALL(COMPUTE, NONE, 0)) \
    DISPATCH(X, CmdDispatchIndirect2KHR, (, const void *info), (, info), CALL(COMPUTE, NONE, 0)) \
    DISPATCH_BASE(X, CmdDispatchBase) \
    DISPATCH_BASE(X, CmdDispatchBaseKHR) \
    DISPATCH(X, CmdTraceRaysKHR, (TABLES, uint32_t width, uint32_t height, uint32_t depth), \
             (, rays, misses, hits, callables, width, height, depth), \
             CALL(RAYS, AREA, width, height)) \
    DISPATCH(X, CmdTraceRaysIndirectKHR, (TABLES, VkDeviceAddress address), \
             (, rays, misses, hits, callables, address), CALL(RAYS, NONE, 0)) \
    DISPATCH(X, CmdTraceRaysIndirect2KHR, (, VkDeviceAddress address), (, address), \
             CALL(RAYS, NONE, 0)) \
    DISPATCH(X, CmdTraceRaysNV, \
             (, VkBuffer rays, VkDeviceSize ray_offset, VkBuffer misses, VkDeviceSize miss_offset, \
              VkDeviceSize miss_stride, VkBuffer hits, VkDeviceSize hit_offset, \
              VkDeviceSize hit_stride, VkBuffer callables, VkDeviceSize callable_offset, \
              VkDeviceSize callable_stride, uint32_t width, uint32_t height, uint32_t depth), \
             (, rays, ray_offset, misses, miss_offset, miss_stride, hits, hit_offset, hit_stride, \
              callables, callable_offset, callable_stride, width, height, depth), \
             CALL(RAYS, AREA, width, height)) \
    MESH(X, CmdDrawMeshTasksEXT, (, uint32_t x, uint32_t y, uint32_t z), (, x, y, z), \
         CALL(GRAPHICS, GROUPS, x, y, z)) \
    MESH(X, CmdDrawMeshTasksNV, (, uint32_t count, uint32_t first), (, count, first), \
         CALL(GRAPHICS, GROUPS, count, 1, 1)) \
    INDIRECT(X, MESH, CmdDrawMeshTasksIndirectEXT) \
    INDIRECT(X, MESH, CmdDrawMeshTasksIndirectNV) \
    COUNTED(X, MESH, CmdDrawMeshTasksIndirectCountEXT) \
    COUNTED(X, MESH, CmdDrawMeshTasksIndirectCountNV) \
    BY_INFO(X, MESH, CmdDrawMeshTasksIndirect2EXT) \
    BY_INFO(X, MESH, CmdDrawMeshTasksIndirectCount2EXT) \
    GENERATED(X, CmdExecuteGeneratedCommandsNV, VkGeneratedCommandsInfoNV) \
    GENERATED(X, CmdExecuteGeneratedCommandsEXT, VkGeneratedCommandsInfoEXT)

#define DRAWS(X) \
    DRAW(X, CmdDraw, (, uint32_t count, uint32_t instances, uint32_t first, uint32_t instance), \
         (, count, instances, first, instance), CALL(GRAPHICS, VERTICES, count, instances)) \
    DRAW(X, CmdDrawIndexed, \
         (, uint32_t count, uint32_t instances, uint32_t first, int32_t base, uint32_t instance), \
         (, count, instances, first, base, instance), CALL(GRAPHICS, INDICES, count, instances)) \
    INDIRECT(X, DRAW, CmdDrawIndirect) \
    INDIRECT(X, DRAW, CmdDrawIndexedIndirect) \
    COUNTED(X, DRAW, CmdDrawIndirectCount) \
    COUNTED(X, DRAW, CmdDrawIndirectCountKHR) \
    COUNTED(X, DRAW, CmdDrawIndirectCountAMD) \
    COUNTED(X, DRAW, CmdDrawIndexedIndirectCount) \
    COUNTED(X, DRAW, CmdDrawIndexedIndirectCountKHR) \
    COUNTED(X, DRAW, CmdDrawIndexedIndirectCountAMD) \
    DRAW(X, CmdDrawMultiEXT, (, uint32_t count, const VkMultiDrawInfoEXT *draws, \
                              uint32_t instances, uint32_t instance, uint32_t stride), \
         (, count, draws, instances, instance, stride), CALL(GRAPHICS, DRAWS, count)) \
    DRAW(X, CmdDrawMultiIndexedEXT, \
         (, uint32_t count, const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances, \
          uint32_t instance, uint32_t stride, const int32_t *base), \
         (, count, draws, instances, instance, stride, base), CALL(GRAPHICS, DRAWS, count)) \
    DRAW(X, CmdDrawIndirectByteCountEXT, \
         (, uint32_t instances, uint32_t instance, VkBuffer buffer, VkDeviceSize offset, \
          uint32_t skipped, uint32_t stride), \
         (, instances, instance, buffer, offset, skipped, stride), CALL(GRAPHICS, NONE, 0)) \
    DRAW(X, CmdDrawIndirectByteCount2EXT, \
         (, uint32_t instances, uint32_t instance, const void *info, uint32_t skipped, \
          uint32_t stride), \
         (, instances, instance, info, skipped, stride), CALL(GRAPHICS, NONE, 0)) \
    BY_INFO(X, DRAW, CmdDrawIndirect2KHR) \
    BY_INFO(X, DRAW, CmdDrawIndexedIndirect2KHR) \
    BY_INFO(X, DRAW, CmdDrawIndirectCount2KHR) \
    BY_INFO(X, DRAW, CmdDrawIndexedIndirectCount2KHR) \
    X(CmdBindPipeline, (, VkPipelineBindPoint point, VkPipeline pipeline), (, point, pipeline), \
      bind_pipeline(recording, point, pipeline), NOTHING) \
    X(CmdBindShadersEXT, \
      (, uint32_t count, const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders), \
      (, count, stages, shaders), bind_shaders(recording, count, stages, shaders), NOTHING) \
    X(CmdDebugMarkerBeginEXT, (, const VkDebugMarkerMarkerInfoEXT *marker), (, marker), \
      gg_scope_add_label(recording, GG_NODE_LABEL, marker->pMarkerName), NOTHING) \
    X(CmdDebugMarkerEndEXT, (), (), NOTHING, gg_scope_add_label(recording, GG_NODE_LABEL_END, NULL))

#define LABELS(X) \
    X(CmdBeginDebugUtilsLabelEXT, (, const VkDebugUtilsLabelEXT *label), (, label), \
      gg_scope_add_label(recording, GG_NODE_LABEL, label->pLabelName), NOTHING) \
    X(CmdEndDebugUtilsLabelEXT, (), (), NOTHING, \
      gg_scope_add_label(recording, GG_NODE_LABEL_END, NULL))

COMMANDS(HOOK)
DRAWS(HOOK)
LABELS(HOOK)

const struct gg_vulkan_hook gg_command_hooks[] = {COMMANDS(ROW) {0}};
const struct gg_vulkan_hook gg_draw_hooks[] = {DRAWS(ROW) {0}};
const struct gg_vulkan_hook gg_label_hooks[] = {LABELS(ROW) {0}};
/* clang-format on */

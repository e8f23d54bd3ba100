/* The vkCmd* hooks. Each passes its call on unchanged. */
#include "hud/vulkan/hooks.h"
#include "hud/vulkan/queries/recording.h"

#define UNWRAP(...) __VA_ARGS__

/* The statements `before` and `after` may use `recording` and `command_name`. */
#define HOOK(name, parameters, arguments, before, after)                                           \
    static VKAPI_ATTR void VKAPI_CALL hook_##name(VkCommandBuffer commands UNWRAP parameters)      \
    {                                                                                              \
        const struct gg_device_state *device = gg_device_of(commands);                             \
        struct gg_command_recording *recording =                                                   \
            gg_command_recording_find(device->queries, commands);                                  \
        const char *command_name = "vk" #name;                                                     \
        (void)command_name;                                                                        \
        before;                                                                                    \
        device->vk.name(commands UNWRAP arguments);                                                \
        after;                                                                                     \
    }

#define CALL(shape, ...) ((struct gg_command_info){command_name, GG_SHAPE_##shape, {__VA_ARGS__}})
#define NOTHING (void)0

static void begin_pass(struct gg_command_recording *recording, const char *command_name,
                       const VkRenderPassBeginInfo *info)
{
    const VkExtent2D size = info->renderArea.extent;
    /* In a multiview pass, a query uses one pool index for each view. */
    const bool multiview =
        recording && gg_map_find(&recording->queries->multiview_passes, (uint64_t)info->renderPass);
    gg_scope_begin_pass(recording, CALL(AREA, size.width, size.height),
                        multiview ? GG_QUERY_MULTIVIEW : GG_QUERY_FINE);
}

static void begin_rendering(struct gg_command_recording *recording, const char *command_name,
                            const VkRenderingInfo *info)
{
    const VkExtent2D size = info->renderArea.extent;
    const bool split = info->flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT);
    gg_scope_begin_pass(recording, CALL(AREA, size.width, size.height),
                        split            ? GG_QUERY_SUSPENDED
                        : info->viewMask ? GG_QUERY_MULTIVIEW
                                         : GG_QUERY_FINE);
}

static void begin_subpass(struct gg_command_recording *recording, VkSubpassContents contents)
{
    gg_scope_begin_subpass(recording, contents != VK_SUBPASS_CONTENTS_INLINE);
}

/* Only one query of a type can be active, so ours ends when the game begins a statistics query. */
static void track_game_query(struct gg_command_recording *recording, VkQueryPool pool, bool begins)
{
    if (!recording || (!recording->queries->tracking_failed &&
                       !gg_map_find(&recording->queries->statistics_pools, (uint64_t)pool)))
        return;
    if (recording->state.statistics_active)
        gg_scope_stop_statistics(recording, GG_QUERY_OWN_QUERIES);
    recording->state.game_queries = begins;
}

/* clang-format off */
#define BEGIN_PASS2(X, name) \
    X(name, (, const VkRenderPassBeginInfo *info, const VkSubpassBeginInfo *next), (, info, next), \
      begin_pass(recording, command_name, info), begin_subpass(recording, next->contents))
#define NEXT_SUBPASS2(X, name) \
    X(name, (, const VkSubpassBeginInfo *next, const VkSubpassEndInfo *end), (, next, end), \
      gg_scope_end_queries(recording), begin_subpass(recording, next->contents))
#define BEGIN_RENDERING(X, name) \
    X(name, (, const VkRenderingInfo *info), (, info), \
      begin_rendering(recording, command_name, info), \
      gg_scope_begin_subpass(recording, \
                             info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT))
#define END_PASS(X, name, parameters, arguments) \
    X(name, parameters, arguments, gg_scope_end_queries(recording), gg_scope_end_pass(recording))
#define DISPATCH(X, name, parameters, arguments, command) \
    X(name, parameters, arguments, gg_scope_begin_dispatch(recording, command), \
      gg_scope_end_dispatch(recording))
#define DISPATCH_BASE(X, name) \
    DISPATCH(X, name, \
             (, uint32_t x0, uint32_t y0, uint32_t z0, uint32_t x, uint32_t y, uint32_t z), \
             (, x0, y0, z0, x, y, z), CALL(GROUPS, x, y, z))
#define DRAW(X, name, parameters, arguments, command) \
    X(name, parameters, arguments, NOTHING, gg_scope_add_draw(recording, command))
/* Mesh draws are invalid while most pipeline statistics are active, and device-generated commands
 * may contain mesh draws. */
#define MESH(X, name, parameters, arguments, command) \
    X(name, parameters, arguments, gg_scope_stop_statistics(recording, GG_QUERY_MESH), \
      gg_scope_add_draw(recording, command))
#define INDIRECT(X, KIND, name) \
    KIND(X, name, (, VkBuffer buffer, VkDeviceSize offset, uint32_t count, uint32_t stride), \
         (, buffer, offset, count, stride), CALL(DRAWS, count))
#define COUNTED(X, KIND, name) \
    KIND(X, name, \
         (, VkBuffer buffer, VkDeviceSize offset, VkBuffer counts, VkDeviceSize count_offset, \
          uint32_t max_count, uint32_t stride), \
         (, buffer, offset, counts, count_offset, max_count, stride), CALL(NONE, 0))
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
      gg_scope_end_queries(recording), begin_subpass(recording, contents)) \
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
      gg_scope_add_secondaries(recording), NOTHING) \
    X(CmdBeginQuery, (, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags), \
      (, pool, query, flags), track_game_query(recording, pool, true), NOTHING) \
    X(CmdBeginQueryIndexedEXT, \
      (, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags, uint32_t index), \
      (, pool, query, flags, index), track_game_query(recording, pool, true), NOTHING) \
    X(CmdEndQuery, (, VkQueryPool pool, uint32_t query), (, pool, query), NOTHING, \
      track_game_query(recording, pool, false)) \
    X(CmdEndQueryIndexedEXT, (, VkQueryPool pool, uint32_t query, uint32_t index), \
      (, pool, query, index), NOTHING, track_game_query(recording, pool, false)) \
    DISPATCH(X, CmdDispatch, (, uint32_t x, uint32_t y, uint32_t z), (, x, y, z), \
             CALL(GROUPS, x, y, z)) \
    DISPATCH(X, CmdDispatchIndirect, (, VkBuffer buffer, VkDeviceSize offset), (, buffer, offset), \
             CALL(NONE, 0)) \
    DISPATCH_BASE(X, CmdDispatchBase) \
    DISPATCH_BASE(X, CmdDispatchBaseKHR) \
    DISPATCH(X, CmdTraceRaysKHR, (TABLES, uint32_t width, uint32_t height, uint32_t depth), \
             (, rays, misses, hits, callables, width, height, depth), CALL(AREA, width, height)) \
    DISPATCH(X, CmdTraceRaysIndirectKHR, (TABLES, VkDeviceAddress address), \
             (, rays, misses, hits, callables, address), CALL(NONE, 0)) \
    MESH(X, CmdDrawMeshTasksEXT, (, uint32_t x, uint32_t y, uint32_t z), (, x, y, z), \
         CALL(GROUPS, x, y, z)) \
    MESH(X, CmdDrawMeshTasksNV, (, uint32_t count, uint32_t first), (, count, first), \
         CALL(GROUPS, count, 1, 1)) \
    INDIRECT(X, MESH, CmdDrawMeshTasksIndirectEXT) \
    INDIRECT(X, MESH, CmdDrawMeshTasksIndirectNV) \
    COUNTED(X, MESH, CmdDrawMeshTasksIndirectCountEXT) \
    COUNTED(X, MESH, CmdDrawMeshTasksIndirectCountNV) \
    MESH(X, CmdExecuteGeneratedCommandsNV, \
         (, VkBool32 ready, const VkGeneratedCommandsInfoNV *info), (, ready, info), \
         CALL(NONE, 0)) \
    MESH(X, CmdExecuteGeneratedCommandsEXT, \
         (, VkBool32 ready, const VkGeneratedCommandsInfoEXT *info), (, ready, info), CALL(NONE, 0))

#define DRAWS(X) \
    DRAW(X, CmdDraw, (, uint32_t count, uint32_t instances, uint32_t first, uint32_t instance), \
         (, count, instances, first, instance), CALL(VERTICES, count, instances)) \
    DRAW(X, CmdDrawIndexed, \
         (, uint32_t count, uint32_t instances, uint32_t first, int32_t base, uint32_t instance), \
         (, count, instances, first, base, instance), CALL(INDICES, count, instances)) \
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
         (, count, draws, instances, instance, stride), CALL(DRAWS, count)) \
    DRAW(X, CmdDrawMultiIndexedEXT, \
         (, uint32_t count, const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances, \
          uint32_t instance, uint32_t stride, const int32_t *base), \
         (, count, draws, instances, instance, stride, base), CALL(DRAWS, count)) \
    DRAW(X, CmdDrawIndirectByteCountEXT, \
         (, uint32_t instances, uint32_t instance, VkBuffer buffer, VkDeviceSize offset, \
          uint32_t skipped, uint32_t stride), \
         (, instances, instance, buffer, offset, skipped, stride), CALL(NONE, 0))

#define LABELS(X) \
    X(CmdBeginDebugUtilsLabelEXT, (, const VkDebugUtilsLabelEXT *label), (, label), \
      gg_scope_add_label(recording, GG_NODE_LABEL, label->pLabelName), NOTHING) \
    X(CmdEndDebugUtilsLabelEXT, (), (), NOTHING, \
      gg_scope_add_label(recording, GG_NODE_LABEL_END, NULL))

COMMANDS(HOOK)
DRAWS(HOOK)
LABELS(HOOK)

#define ROW(name, ...) GG_HOOK(name, hook_##name),
const struct gg_vulkan_hook gg_command_hooks[] = {COMMANDS(ROW) {0}};
const struct gg_vulkan_hook gg_draw_hooks[] = {DRAWS(ROW) {0}};
const struct gg_vulkan_hook gg_label_hooks[] = {LABELS(ROW) {0}};
/* clang-format on */

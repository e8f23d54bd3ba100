/* Follows the game's command buffers to the end of each pass. */
#include "hud/vulkan/previews/take.h"
#include "hud/vulkan/queries/recording.h"
#include "hud/vulkan/record-mode.h"

#include <stdlib.h>

/* Exists only while a buffer is being recorded for a capture, or for pass times. */
struct command_buffer {
    struct gg_map_entry entry;
    bool takes_previews; /* otherwise its targets are only counted */
    struct gg_preview_commands commands;
    struct gg_pass_targets targets; /* of the open pass */
};

static struct command_buffer *find(struct gg_preview_stage *stage, VkCommandBuffer commands)
{
    return gg_map_find(&stage->command_buffers, (uintptr_t)commands);
}

static bool may_inherit_queries(const struct gg_preview_stage *stage, VkCommandBuffer commands,
                                const VkCommandBufferBeginInfo *info)
{
    const struct gg_command_recording *recording =
        gg_command_recording_find(stage->device->queries, commands);
    /* A primary buffer's pInheritanceInfo may point anywhere. */
    return recording && recording->is_secondary &&
           (info->pInheritanceInfo->occlusionQueryEnable ||
            info->pInheritanceInfo->pipelineStatistics);
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_commands(VkCommandBuffer commands,
                                                     const VkCommandBufferBeginInfo *info)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(commands);
    free(gg_map_remove(&stage->command_buffers, (uintptr_t)commands));
    const struct gg_record_mode mode = gg_record_mode();
    struct command_buffer *buffer = mode.level ? calloc(1, sizeof *buffer) : NULL;
    if (buffer) {
        buffer->takes_previews = mode.previews;
        buffer->commands = (struct gg_preview_commands){stage, commands, ++stage->recordings,
                                                        may_inherit_queries(stage, commands, info)};
        gg_map_add(&stage->command_buffers, &buffer->entry, (uintptr_t)commands);
    }
    return stage->next.BeginCommandBuffer(commands, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL end_commands(VkCommandBuffer commands)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(commands);
    free(gg_map_remove(&stage->command_buffers, (uintptr_t)commands));
    return stage->next.EndCommandBuffer(commands);
}

static const VkRenderPassBeginInfo *begin_pass(struct command_buffer *buffer,
                                               const VkRenderPassBeginInfo *info,
                                               VkRenderPassBeginInfo *copy)
{
    if (!buffer)
        return info;
    *copy = *info;
    copy->renderPass = gg_targets_of_render_pass(buffer->commands.stage, info, &buffer->targets);
    return buffer->takes_previews ? copy : info;
}

static const VkRenderingInfo *begin_rendering(struct command_buffer *buffer,
                                              const VkRenderingInfo *info,
                                              struct gg_rendering_copy *copy)
{
    if (!buffer)
        return info;
    const VkRenderingInfo *storing = gg_targets_of_rendering(info, copy, &buffer->targets);
    return buffer->takes_previews ? storing : info;
}

static void end_pass(struct command_buffer *buffer)
{
    gg_previews_count(buffer->commands.stage, &buffer->targets);
    if (buffer->takes_previews)
        gg_previews_take(&buffer->commands, &buffer->targets);
}

#define UNWRAP(...) __VA_ARGS__

/* `arguments` may use `buffer`, which may be NULL. `after` runs only if it is not. */
#define HOOK(name, parameters, arguments, after)                                                   \
    static VKAPI_ATTR void VKAPI_CALL hook_##name(VkCommandBuffer commands UNWRAP parameters)      \
    {                                                                                              \
        struct gg_preview_stage *stage = gg_preview_stage_of(commands);                            \
        struct command_buffer *buffer = find(stage, commands);                                     \
        stage->next.name(commands UNWRAP arguments);                                               \
        if (buffer)                                                                                \
            (after);                                                                               \
    }

/* clang-format off */
#define BEGIN_PASS(X, name, Next) \
    X(name, (, const VkRenderPassBeginInfo *info, Next next), \
      (, begin_pass(buffer, info, &(VkRenderPassBeginInfo){0}), next), (void)0)
#define BEGIN_RENDERING(X, name) \
    X(name, (, const VkRenderingInfo *info), \
      (, begin_rendering(buffer, info, &(struct gg_rendering_copy){0})), (void)0)

#define COMMANDS(X) \
    BEGIN_PASS(X, CmdBeginRenderPass, VkSubpassContents) \
    BEGIN_PASS(X, CmdBeginRenderPass2, const VkSubpassBeginInfo *) \
    BEGIN_PASS(X, CmdBeginRenderPass2KHR, const VkSubpassBeginInfo *) \
    BEGIN_RENDERING(X, CmdBeginRendering) \
    BEGIN_RENDERING(X, CmdBeginRenderingKHR) \
    X(CmdEndRenderPass, (), (), end_pass(buffer)) \
    X(CmdEndRenderPass2, (, const VkSubpassEndInfo *end), (, end), end_pass(buffer)) \
    X(CmdEndRenderPass2KHR, (, const VkSubpassEndInfo *end), (, end), end_pass(buffer)) \
    X(CmdEndRendering, (), (), end_pass(buffer)) \
    X(CmdEndRenderingKHR, (), (), end_pass(buffer)) \
    X(CmdEndRendering2EXT, (, const VkRenderingEndInfoEXT *end), (, end), end_pass(buffer)) \
    X(CmdEndRendering2KHR, (, const VkRenderingEndInfoEXT *end), (, end), end_pass(buffer)) \
    X(CmdBeginQuery, (, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags), \
      (, pool, query, flags), buffer->commands.game_queries++) \
    X(CmdBeginQueryIndexedEXT, \
      (, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags, uint32_t index), \
      (, pool, query, flags, index), buffer->commands.game_queries++) \
    X(CmdEndQuery, (, VkQueryPool pool, uint32_t query), (, pool, query), \
      buffer->commands.game_queries--) \
    X(CmdEndQueryIndexedEXT, (, VkQueryPool pool, uint32_t query, uint32_t index), \
      (, pool, query, index), buffer->commands.game_queries--)

COMMANDS(HOOK)

#define ROW(name, ...) GG_HOOK(name, hook_##name),
const struct gg_vulkan_hook gg_preview_command_hooks[] = {
    GG_HOOK(BeginCommandBuffer, begin_commands),
    GG_HOOK(EndCommandBuffer, end_commands),
    COMMANDS(ROW)
    {0},
};
/* clang-format on */

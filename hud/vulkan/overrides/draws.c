/* The hooks of the draw commands. */
#include "hud/vulkan/overrides/recording.h"
#include "hud/vulkan/overrides/traits.h"

enum {
    QUAD_VERTICES = 6
};

/* Counts the draw and sets its state. Returns false if the draw is to be dropped. */
static bool settle(struct gg_override_recording *recording, enum gg_draw_outcome outcome)
{
    recording->drawn_targets = recording->targets.count;
    if (recording->spares_pass && outcome != GG_DRAW_UNAFFECTED)
        outcome = GG_DRAW_SPARED;
    recording->draws[recording->override][outcome]++;
    if (recording->override == GG_OVERRIDE_NO_DRAWS)
        return outcome != GG_DRAW_OVERRIDDEN;
    gg_draw_state_apply(recording, outcome == GG_DRAW_OVERRIDDEN);
    return true;
}

/* A lone triangle or quad is most often a full-screen pass, which as lines would hide the scene. */
static bool prepare_draw(struct gg_overrides *overrides, VkCommandBuffer commands, bool is_quad)
{
    struct gg_override_recording *recording = gg_override_recording_of(overrides, commands);
    if (!recording)
        return true;
    const bool stays_filled = is_quad && recording->override == GG_OVERRIDE_WIREFRAME;
    return settle(recording, stays_filled ? GG_DRAW_UNAFFECTED : gg_draw_state_outcome(recording));
}

/* clang-format off */
#define IS_QUAD (count <= QUAD_VERTICES && instances == 1)
#define INDIRECT(X, name) \
    X(name, (VkBuffer buffer, VkDeviceSize offset, uint32_t count, uint32_t stride), \
      (buffer, offset, count, stride), false)
#define COUNTED(X, name) \
    X(name, (VkBuffer buffer, VkDeviceSize offset, VkBuffer counts, VkDeviceSize count_offset, \
             uint32_t max_count, uint32_t stride), \
      (buffer, offset, counts, count_offset, max_count, stride), false)
#define GROUPS(X, name) X(name, (uint32_t x, uint32_t y, uint32_t z), (x, y, z), false)
#define BY_ADDRESS(X, name) X(name, (const void *info), (info), false)

/* X(name, parameters, arguments, is_quad). Some of these are newer than our headers. */
#define DRAWS(X) \
    X(CmdDraw, (uint32_t count, uint32_t instances, uint32_t first, uint32_t instance), \
      (count, instances, first, instance), IS_QUAD) \
    X(CmdDrawIndexed, \
      (uint32_t count, uint32_t instances, uint32_t first, int32_t base, uint32_t instance), \
      (count, instances, first, base, instance), IS_QUAD) \
    X(CmdDrawMultiEXT, (uint32_t count, const VkMultiDrawInfoEXT *draws, uint32_t instances, \
                        uint32_t instance, uint32_t stride), \
      (count, draws, instances, instance, stride), \
      count == 1 && instances == 1 && draws->vertexCount <= QUAD_VERTICES) \
    X(CmdDrawMultiIndexedEXT, \
      (uint32_t count, const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances, \
       uint32_t instance, uint32_t stride, const int32_t *base), \
      (count, draws, instances, instance, stride, base), \
      count == 1 && instances == 1 && draws->indexCount <= QUAD_VERTICES) \
    X(CmdDrawIndirectByteCountEXT, \
      (uint32_t instances, uint32_t instance, VkBuffer buffer, VkDeviceSize offset, \
       uint32_t skipped, uint32_t stride), \
      (instances, instance, buffer, offset, skipped, stride), false) \
    X(CmdDrawIndirectByteCount2EXT, \
      (uint32_t instances, uint32_t instance, const void *info, uint32_t skipped, \
       uint32_t stride), \
      (instances, instance, info, skipped, stride), false) \
    X(CmdDrawMeshTasksNV, (uint32_t count, uint32_t first), (count, first), false) \
    X(CmdDrawClusterIndirectHUAWEI, (VkBuffer buffer, VkDeviceSize offset), (buffer, offset), \
      false) \
    GROUPS(X, CmdDrawMeshTasksEXT) \
    GROUPS(X, CmdDrawClusterHUAWEI) \
    INDIRECT(X, CmdDrawIndirect) \
    INDIRECT(X, CmdDrawIndexedIndirect) \
    INDIRECT(X, CmdDrawMeshTasksIndirectEXT) \
    INDIRECT(X, CmdDrawMeshTasksIndirectNV) \
    COUNTED(X, CmdDrawIndirectCount) \
    COUNTED(X, CmdDrawIndirectCountKHR) \
    COUNTED(X, CmdDrawIndirectCountAMD) \
    COUNTED(X, CmdDrawIndexedIndirectCount) \
    COUNTED(X, CmdDrawIndexedIndirectCountKHR) \
    COUNTED(X, CmdDrawIndexedIndirectCountAMD) \
    COUNTED(X, CmdDrawMeshTasksIndirectCountEXT) \
    COUNTED(X, CmdDrawMeshTasksIndirectCountNV) \
    BY_ADDRESS(X, CmdDrawIndirect2KHR) \
    BY_ADDRESS(X, CmdDrawIndexedIndirect2KHR) \
    BY_ADDRESS(X, CmdDrawIndirectCount2KHR) \
    BY_ADDRESS(X, CmdDrawIndexedIndirectCount2KHR) \
    BY_ADDRESS(X, CmdDrawMeshTasksIndirect2EXT) \
    BY_ADDRESS(X, CmdDrawMeshTasksIndirectCount2EXT)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LIST(...) __VA_ARGS__
#define INDEX(name, ...) DRAW_##name,
#define HOOK(name, parameters, arguments, is_quad) \
    static VKAPI_ATTR void VKAPI_CALL hook_##name(VkCommandBuffer commands, LIST parameters) \
    { \
        typedef void(VKAPI_PTR *command)(VkCommandBuffer, LIST parameters); \
        struct gg_overrides *overrides = gg_overrides_of(commands); \
        if (prepare_draw(overrides, commands, is_quad)) \
            ((command)overrides->next.draws[DRAW_##name])(commands, LIST arguments); \
    }
#define ROW(name, ...) {"vk" #name, (PFN_vkVoidFunction)hook_##name},
/* NOLINTEND(bugprone-macro-parentheses) */

enum { DRAWS(INDEX) DRAW_COMMANDS };
_Static_assert((int)DRAW_COMMANDS <= (int)GG_DRAW_COMMAND_LIMIT, "raise GG_DRAW_COMMAND_LIMIT");
DRAWS(HOOK)
const struct gg_vulkan_hook gg_override_draw_hooks[] = {DRAWS(ROW) {0}};
/* clang-format on */

/* The start of VkGeneratedCommandsInfoEXT, which our headers may lack. */
struct generated_commands {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stages;
    uint64_t execution_set;
};

/* Generated commands name the pipeline that must be bound, and may have been prepared for the
 * game's state. So they can only be dropped, and only if they keep to the bound shaders. */
static bool prepare_generated(struct gg_overrides *overrides, VkCommandBuffer commands,
                              bool may_change_shaders)
{
    struct gg_override_recording *recording = gg_override_recording_of(overrides, commands);
    if (!recording)
        return true;
    const uint32_t traits = may_change_shaders ? GG_TRAIT_UNREADABLE : recording->state.traits;
    const enum gg_draw_outcome outcome = gg_traits_outcome(traits, recording->override);
    const bool missed =
        outcome == GG_DRAW_OVERRIDDEN && recording->override != GG_OVERRIDE_NO_DRAWS;
    return settle(recording, missed ? GG_DRAW_MISSED : outcome);
}

static bool generates_draws(const struct generated_commands *info)
{
    return info->stages & (VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_MESH_BIT_EXT);
}

static VKAPI_ATTR void VKAPI_CALL execute_generated(VkCommandBuffer commands, VkBool32 preprocessed,
                                                    const VkGeneratedCommandsInfoEXT *info)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    const struct generated_commands *start = (const void *)info;
    if (!generates_draws(start) || prepare_generated(overrides, commands, start->execution_set))
        overrides->next.CmdExecuteGeneratedCommandsEXT(commands, preprocessed, info);
}

static VKAPI_ATTR void VKAPI_CALL preprocess_generated(VkCommandBuffer commands,
                                                       const VkGeneratedCommandsInfoEXT *info,
                                                       VkCommandBuffer state_commands)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    struct gg_override_recording *recording = gg_override_recording_of(overrides, state_commands);
    if (recording && generates_draws((const void *)info))
        gg_draw_state_apply(recording, false);
    overrides->next.CmdPreprocessGeneratedCommandsEXT(commands, info, state_commands);
}

/* These change shaders only within a pipeline's shader groups, which make it unreadable. */
static VKAPI_ATTR void VKAPI_CALL execute_generated_nv(VkCommandBuffer commands,
                                                       VkBool32 preprocessed,
                                                       const VkGeneratedCommandsInfoNV *info)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    if (info->pipelineBindPoint != VK_PIPELINE_BIND_POINT_GRAPHICS ||
        prepare_generated(overrides, commands, false))
        overrides->next.CmdExecuteGeneratedCommandsNV(commands, preprocessed, info);
}

const struct gg_vulkan_hook gg_override_generated_hooks[] = {
    GG_HOOK(CmdExecuteGeneratedCommandsEXT, execute_generated),
    GG_HOOK(CmdPreprocessGeneratedCommandsEXT, preprocess_generated),
    GG_HOOK(CmdExecuteGeneratedCommandsNV, execute_generated_nv),
    {0},
};

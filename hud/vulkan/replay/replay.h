/* The stage that lets a reused command buffer change its gg_record_mode: see docs/dev/replay.md. */
#pragma once

#include "hud/vulkan/device.h"
#include "hud/vulkan/replay/held.h"

enum {
    GG_KNOWN_COMMAND_LIMIT = 768
};
#define GG_UNKNOWN_COMMAND_LIMIT 256

/* clang-format off */
#define GG_REPLAY_CALLS(X) \
    X(DestroyDevice) X(QueueSubmit) X(QueueSubmit2) \
    X(CreateCommandPool) X(DestroyCommandPool) X(ResetCommandPool) \
    X(AllocateCommandBuffers) X(FreeCommandBuffers) X(ResetCommandBuffer) \
    X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdExecuteCommands) \
    X(CreateDescriptorUpdateTemplate) X(DestroyDescriptorUpdateTemplate) \
    X(DestroyPipelineLayout) X(DestroyRenderPass)
#define GG_LABEL_CALLS(X) \
    X(CmdBeginDebugUtilsLabelEXT) X(CmdInsertDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT)
/* clang-format on */

struct gg_unknown_command {
    char *name;
    PFN_vkVoidFunction next;
    bool is_draw, is_hooked_below;
};

struct gg_replay {
    struct gg_device_state *device;
    /* The functions of the stages below. */
    struct {
        GG_REPLAY_CALLS(GG_DECLARE_CALL)
    } next;
    _Atomic PFN_vkVoidFunction commands[GG_KNOWN_COMMAND_LIMIT];
    struct gg_unknown_command unknown_commands[GG_UNKNOWN_COMMAND_LIMIT];
    /* The top of the stack, for labels.c. */
    struct {
        GG_LABEL_CALLS(GG_DECLARE_CALL)
    } labels;

    struct gg_map pools, buffers, templates; /* the game's */
    struct gg_held_objects held;
    _Atomic uint64_t recordings;
    atomic_int reuse_balance;    /* of late, buffers that ran again less those that ran first */
    atomic_bool expects_failure; /* a journal has failed, or the device has unknown commands */
    atomic_bool misses_commands; /* the game has a command without a hook, so no journal is whole */

    pthread_mutex_t lock; /* guards all substitutes, their pools, and adding unknown commands */
    VkCommandPool substitute_pools[GG_MAX_QUEUE_FAMILIES];
    struct gg_substitute *_Atomic transients; /* cached ones that take previews or are private */
    struct gg_flight *_Atomic flights;        /* submits of those that may be unfinished */
};

extern const struct gg_stage_type gg_replay_stage;

/* `handle` is a device, a queue or a command buffer. */
static inline struct gg_replay *gg_replay_of(const void *handle)
{
    return gg_device_of(handle)->stages[GG_STAGE_REPLAY];
}

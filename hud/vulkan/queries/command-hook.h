/* Defines vkCmd* hooks from rows of X(name, parameters, arguments, before, after). Each hook passes
 * its call on unchanged. The statements `before` and `after` may use `recording` and CALL(). */
#pragma once

#include "hud/vulkan/hooks.h"
#include "hud/vulkan/queries/recording.h"

#define UNWRAP(...) __VA_ARGS__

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

/* clang-format off */
/* The unused branch checks the hook's type, even where the headers lack the command. */
#define ROW(name, ...) \
    {"vk" #name, (PFN_vkVoidFunction)(1 ? hook_##name : ((struct gg_device_calls *)NULL)->name)},

#define CALL(point, kind, ...) \
    ((struct gg_command_info){.name = command_name, .shape = GG_SHAPE_##kind, \
                              .details = {__VA_ARGS__}, .bind_point = GG_BOUND_##point})
#define NOTHING (void)0

/* Work outside a pass that gets a time, but no statistics or counters. */
#define TIMED(X, type, name, parameters, arguments, command) \
    X(name, parameters, arguments, gg_scope_begin_work(recording, type, command, false), \
      gg_scope_end_work(recording))
/* clang-format on */

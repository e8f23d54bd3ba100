#include "hud/vulkan/replay/labels.h"

void gg_labels_start(struct gg_replay *replay)
{
#define LOAD(name)                                                                                 \
    replay->labels.name = (PFN_vk##name)gg_stages_wrap(                                            \
        replay->device, "vk" #name, (PFN_vkVoidFunction)replay->device->vk.name);
    GG_LABEL_CALLS(LOAD)
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HOOK(name, parameters, arguments)                                                          \
    static VKAPI_ATTR void VKAPI_CALL hook_##name parameters                                       \
    {                                                                                              \
        const struct gg_device_state *device = gg_device_of(commands);                             \
        const struct gg_replay *replay = device->stages[GG_STAGE_REPLAY];                          \
        (replay ? replay->labels.name : device->vk.name) arguments;                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

HOOK(CmdBeginDebugUtilsLabelEXT, (VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label),
     (commands, label))
HOOK(CmdInsertDebugUtilsLabelEXT, (VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label),
     (commands, label))
HOOK(CmdEndDebugUtilsLabelEXT, (VkCommandBuffer commands), (commands))

#define ROW(name) GG_HOOK(name, hook_##name),
const struct gg_vulkan_hook gg_instance_label_hooks[] = {GG_LABEL_CALLS(ROW){0}};

/* Stands in for all that surrounds the replay stage: the monitor, the stages below and the driver.
 * It uses libc alone, so that it builds for 32 bits. */
#pragma once

#include "hud/vulkan/record-mode.h"

struct stand_in {
    /* Set these before stand_in_start(), or at any time. */
    uint32_t features;
    bool is_translator;
    enum gg_capture_level level, level_ahead;
    enum gg_override override;
    bool fences_signal;
    bool refuses_buffers;

    /* What the stages below saw. */
    unsigned begun, live_buffers, live_pools, live_fences, destroyed_layouts;
    uint32_t missed_draws[GG_OVERRIDES];
};

extern struct stand_in stand_in;
extern VkDevice stand_in_device;

/* No registry has this command. Its arguments fill the registers and reach the stack. */
typedef void(VKAPI_PTR *PFN_vkCmdDrawFuture)(VkCommandBuffer, uint32_t, float, uint64_t, uint32_t,
                                             uint32_t, uint32_t, uint32_t, float, uint64_t);

void stand_in_start(void);
/* Destroys the device, and leaves the counts. */
void stand_in_stop(void);
PFN_vkVoidFunction stand_in_find(const char *name);
#define VK(name) ((PFN_vk##name)stand_in_find("vk" #name))

VkCommandBuffer stand_in_allocate(VkCommandBufferLevel level);
void stand_in_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage);
/* Submits the buffer, and returns what ran: "{level previews override: commands}", as in
 * "{draws previews none: draw 3}". */
const char *stand_in_run(VkCommandBuffer commands);

/* What the layer adds to or changes in a command buffer. It is fixed when the buffer is begun. */
#pragma once

#include "hud/common/capture.h"
#include "hud/vulkan/calls.h"

struct gg_record_mode {
    enum gg_capture_level level;
    bool previews; /* only with GG_LEVEL_DRAWS, and never in a buffer that runs in every frame */
    enum gg_override override;
    /* A secondary buffer that runs once in one other buffer, whatever its usage flags allow. */
    bool is_private;
    /* The buffer has run in most recent frames. An override spares targets that are seldom drawn
     * to, so a substitute from before then must be recorded again. */
    bool is_regular;
};

/* The mode of the buffer that this thread is beginning. For the vkBeginCommandBuffer hooks of the
 * stages below GG_STAGE_REPLAY. */
struct gg_record_mode gg_record_mode(void);

/* The rest is for GG_STAGE_REPLAY, which chooses each buffer's mode. */

/* Calls `begin`, during which gg_record_mode() gives `mode`. */
VkResult gg_begin_in_mode(PFN_vkBeginCommandBuffer begin, VkCommandBuffer commands,
                          const VkCommandBufferBeginInfo *info, struct gg_record_mode mode);
/* For a buffer that is submitted now. */
struct gg_record_mode gg_record_mode_of_frame(void);
/* For one that is recorded now, and runs once within a few frames. */
struct gg_record_mode gg_record_mode_ahead(void);
/* For frames far from any capture, and without an override. */
struct gg_record_mode gg_record_mode_plain(void);
/* A private mode equals no other. */
bool gg_record_modes_equal(struct gg_record_mode a, struct gg_record_mode b);

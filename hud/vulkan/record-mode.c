#include "hud/vulkan/record-mode.h"

#include "hud/common/frame.h"
#include "hud/common/override.h"
#include "hud/common/thread-slot.h"

/* Points to the mode during gg_begin_in_mode(). Without it the mode is zero, which adds nothing. */
static struct gg_thread_slot beginning;

struct gg_record_mode gg_record_mode(void)
{
    const struct gg_record_mode *mode = gg_thread_slot_get(&beginning);
    return mode ? *mode : (struct gg_record_mode){0};
}

VkResult gg_begin_in_mode(PFN_vkBeginCommandBuffer begin, VkCommandBuffer commands,
                          const VkCommandBufferBeginInfo *info, struct gg_record_mode mode)
{
    gg_thread_slot_set(&beginning, &mode);
    const VkResult result = begin(commands, info);
    gg_thread_slot_set(&beginning, NULL);
    return result;
}

static struct gg_record_mode mode_at(enum gg_capture_level level)
{
    return (struct gg_record_mode){
        .level = level, .previews = level == GG_LEVEL_DRAWS, .override = gg_override_wanted()};
}

struct gg_record_mode gg_record_mode_of_frame(void)
{
    return mode_at(gg_capture_level_of(gg_frame_number()));
}

struct gg_record_mode gg_record_mode_ahead(void)
{
    return mode_at(gg_capture_level_ahead());
}

struct gg_record_mode gg_record_mode_plain(void)
{
    const bool times_passes = gg_link_wants(GG_FEATURE_PASS_TIMES);
    return (struct gg_record_mode){.level = times_passes ? GG_LEVEL_PASSES : GG_LEVEL_NONE};
}

bool gg_record_modes_equal(struct gg_record_mode a, struct gg_record_mode b)
{
    return a.level == b.level && a.previews == b.previews && a.override == b.override &&
           a.is_regular == b.is_regular && !a.is_private && !b.is_private;
}

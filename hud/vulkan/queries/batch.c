#include "hud/vulkan/queries/batch.h"

struct gg_command_recording *gg_batch_recording(struct gg_queries *queries,
                                                struct gg_batch_buffers buffers, uint32_t index)
{
    const char *item = buffers.items + index * buffers.stride;
    return gg_command_recording_find(queries, *(const VkCommandBuffer *)(item + buffers.offset));
}

static void submit_alone(const struct gg_queries *queries, VkQueue queue, struct gg_resets resets)
{
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = resets.count,
                                .pCommandBuffers = resets.items};
    if (resets.count)
        queries->device->vk.QueueSubmit(queue, 1, &batch, VK_NULL_HANDLE);
}

/* The validation layer takes a reset of counters anywhere in a submit call for one in the same
 * command buffer, which is forbidden. So it is a submit of its own unless the buffer repeats. */
static void prepare_counters(struct gg_command_recording *recording, VkQueue queue, uint64_t submit)
{
    struct gg_recorded_state *state = &recording->state;
    gg_counters_prepare_submit(&recording->queries->counters, &recording->lease,
                               state->simultaneous);
    if (!recording->lease.reset)
        return;
    state->repeats |= state->last_submit == submit;
    state->last_submit = submit;
    if (!state->repeats)
        submit_alone(recording->queries, queue, (struct gg_resets){{recording->lease.reset}, 1});
}

bool gg_batch_prepare(struct gg_queries *queries, VkQueue queue, uint64_t submit,
                      struct gg_batch_buffers buffers)
{
    bool needs_resets = false;
    for (uint32_t i = 0; i < buffers.count; i++) {
        struct gg_command_recording *recording = gg_batch_recording(queries, buffers, i);
        if (!recording)
            continue;
        prepare_counters(recording, queue, submit);
        needs_resets |= recording->state.repeats || gg_command_recording_has_queries(recording);
    }
    return needs_resets;
}

struct gg_resets gg_batch_resets(struct gg_queries *queries, struct gg_batch_buffers buffers,
                                 uint32_t index, enum gg_reset_place place)
{
    const struct gg_command_recording *recording = gg_batch_recording(queries, buffers, index);
    struct gg_resets resets = {0};
    const bool may_repeat =
        recording && recording->state.simultaneous && !recording->state.starts_resumed;
    if (!recording || may_repeat != (place == GG_RESET_BEFORE_BUFFER))
        return resets;
    if (gg_command_recording_has_queries(recording))
        resets.items[resets.count++] = recording->reset;
    if (recording->state.repeats)
        resets.items[resets.count++] = recording->lease.reset;
    return resets;
}

void gg_batch_submit_resets(struct gg_queries *queries, VkQueue queue,
                            struct gg_batch_buffers buffers)
{
    for (uint32_t i = 0; i < buffers.count; i++) {
        submit_alone(queries, queue, gg_batch_resets(queries, buffers, i, GG_RESET_BEFORE_BATCH));
        submit_alone(queries, queue, gg_batch_resets(queries, buffers, i, GG_RESET_BEFORE_BUFFER));
    }
}

enum gg_capture_level gg_batch_level(struct gg_queries *queries, struct gg_batch_buffers buffers)
{
    enum gg_capture_level level = GG_LEVEL_NONE;
    for (uint32_t i = 0; i < buffers.count; i++) {
        const struct gg_command_recording *recording = gg_batch_recording(queries, buffers, i);
        if (recording)
            level = GG_MAX(level, recording->state.highest_level);
    }
    return level;
}

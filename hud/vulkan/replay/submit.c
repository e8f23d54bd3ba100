#include "hud/vulkan/replay/submit.h"

#include "hud/common/frame.h"
#include "hud/common/override.h"
#include "hud/vulkan/replay/substitutes.h"

#include <stdlib.h>
#include <string.h>

/* A submit of substitutes that take previews. They also hold queries and perhaps the driver's
 * profiling lock, so we free them as soon as a fence of our own shows that they have run. */
struct gg_flight {
    struct gg_flight *next;
    VkFence fence; /* if it could not be submitted, the flight lasts as long as the device */
    struct gg_uses uses;
};

/* Where vkQueueSubmit or vkQueueSubmit2 keeps a batch's command buffers. */
struct layout {
    size_t batch_size, count_offset, items_offset, item_size, handle_offset;
};

static const struct layout layout1 = {
    sizeof(VkSubmitInfo), offsetof(VkSubmitInfo, commandBufferCount),
    offsetof(VkSubmitInfo, pCommandBuffers), sizeof(VkCommandBuffer), 0};
static const struct layout layout2 = {
    sizeof(VkSubmitInfo2), offsetof(VkSubmitInfo2, commandBufferInfoCount),
    offsetof(VkSubmitInfo2, pCommandBufferInfos), sizeof(VkCommandBufferSubmitInfo),
    offsetof(VkCommandBufferSubmitInfo, commandBuffer)};

struct submit {
    struct gg_replay *replay;
    const struct layout *layout;
    const char *batches;
    uint32_t count;
    struct gg_record_mode wanted;
    char *copy; /* of the batches and their items, once a buffer needs a substitute */
    struct gg_flight *flight;
};

static uint32_t item_count(const struct submit *submit, uint32_t batch)
{
    const struct layout *layout = submit->layout;
    return *(const uint32_t *)(submit->batches + batch * layout->batch_size + layout->count_offset);
}

static char **items_of(const struct submit *submit, uint32_t batch)
{
    const struct layout *layout = submit->layout;
    return (char **)(submit->batches + batch * layout->batch_size + layout->items_offset);
}

static VkCommandBuffer *handle_at(const struct submit *submit, uint32_t batch, uint32_t item)
{
    const struct layout *layout = submit->layout;
    return (VkCommandBuffer *)(*items_of(submit, batch) + item * layout->item_size +
                               layout->handle_offset);
}

static bool make_writable(struct submit *submit)
{
    if (submit->copy)
        return true;
    const size_t batches_size = submit->count * submit->layout->batch_size;
    size_t size = batches_size;
    for (uint32_t i = 0; i < submit->count; i++)
        size += item_count(submit, i) * submit->layout->item_size;
    submit->copy = malloc(size);
    if (!submit->copy)
        return false;
    submit->batches = memcpy(submit->copy, submit->batches, batches_size);
    char *room = submit->copy + batches_size;
    for (uint32_t i = 0; i < submit->count; i++) {
        size = item_count(submit, i) * submit->layout->item_size;
        if (size)
            *items_of(submit, i) = memcpy(room, *items_of(submit, i), size);
        room += size;
    }
    return true;
}

static bool add_to_flight(struct submit *submit, struct gg_substitute *substitute)
{
    if (!submit->flight)
        submit->flight = calloc(1, sizeof *submit->flight);
    return submit->flight && gg_uses_add(&submit->flight->uses, substitute);
}

/* NULL if there is none. */
static VkCommandBuffer find_substitute(struct submit *submit, struct gg_buffer *buffer,
                                       struct gg_record_mode mode)
{
    if (!buffer->journal.begin || !make_writable(submit))
        return NULL;
    const uint64_t start_ns = gg_clock_ns();
    pthread_mutex_lock(&submit->replay->lock);
    struct gg_substitute *substitute = gg_substitute_get(buffer, mode);
    const bool is_usable =
        substitute && (!substitute->mode.previews || add_to_flight(submit, substitute));
    pthread_mutex_unlock(&submit->replay->lock);
    gg_frame_add_overhead(start_ns);
    return is_usable ? substitute->handle : NULL;
}

/* Returns the substitute to run, or NULL for the game's own buffer. */
static VkCommandBuffer choose(struct submit *submit, struct gg_buffer *buffer)
{
    const struct gg_recording *recording = &buffer->recording;
    const struct gg_record_mode own = recording->mode,
                                wanted = gg_buffer_mode_of_run(buffer, submit->wanted);
    const bool runs_once = gg_buffer_note_run(buffer) && recording->expects_one_run;
    const bool has_override = own.override == wanted.override;
    /* Buffers that were recorded ahead of a capture may measure more than their frame needs. */
    const bool will_do =
        runs_once ? has_override && own.level >= wanted.level : gg_record_modes_equal(own, wanted);
    VkCommandBuffer substitute = will_do ? NULL : find_substitute(submit, buffer, wanted);
    if (substitute)
        return substitute;
    /* One that was recorded just before a switch is only late, and its frame's flags say so. */
    uint32_t counts[GG_DRAW_OUTCOMES] = {0};
    if (!has_override && !runs_once)
        counts[GG_DRAW_MISSED] = recording->draws;
    else if (has_override && wanted.override != GG_OVERRIDE_NONE)
        counts[GG_DRAW_MISSED] = recording->missed_draws;
    if (counts[GG_DRAW_MISSED])
        gg_override_note_draws(wanted.override, counts);
    return NULL;
}

static void end_flights(struct gg_replay *replay, bool is_idle)
{
    const struct gg_device_state *device = replay->device;
    struct gg_flight *unfinished = NULL;
    for (struct gg_flight *flight = replay->flights, *next; flight; flight = next) {
        next = flight->next;
        if (is_idle || (flight->fence &&
                        device->vk.GetFenceStatus(device->handle, flight->fence) == VK_SUCCESS)) {
            device->vk.DestroyFence(device->handle, flight->fence, NULL);
            gg_uses_clear(replay, &flight->uses);
            free(flight);
        } else {
            flight->next = unfinished;
            unfinished = flight;
        }
    }
    replay->flights = unfinished;
}

void gg_flights_finish(struct gg_replay *replay)
{
    end_flights(replay, true);
}

static void free_transients(struct gg_replay *replay)
{
    if ((!replay->transients && !replay->flights) || gg_capture_level_ahead() == GG_LEVEL_DRAWS)
        return;
    pthread_mutex_lock(&replay->lock);
    gg_substitutes_drop_transients(replay);
    end_flights(replay, false);
    pthread_mutex_unlock(&replay->lock);
}

static struct submit begin_submit(VkQueue queue, const struct layout *layout, const void *batches,
                                  uint32_t count)
{
    struct submit submit = {.replay = gg_replay_of(queue),
                            .layout = layout,
                            .batches = batches,
                            .count = count,
                            .wanted = gg_record_mode_of_frame()};
    free_transients(submit.replay);
    for (uint32_t batch = 0; batch < count; batch++) {
        for (uint32_t i = 0; i < item_count(&submit, batch); i++) {
            struct gg_buffer *buffer = gg_buffer_find(submit.replay, *handle_at(&submit, batch, i));
            VkCommandBuffer substitute = buffer ? choose(&submit, buffer) : NULL;
            if (substitute)
                *handle_at(&submit, batch, i) = substitute;
        }
    }
    return submit;
}

static VkFence submit_fence(const struct gg_device_state *device, VkQueue queue)
{
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    if (device->vk.CreateFence(device->handle, &info, NULL, &fence) != VK_SUCCESS)
        return VK_NULL_HANDLE;
    if (device->vk.QueueSubmit(queue, 0, NULL, fence) == VK_SUCCESS)
        return fence;
    device->vk.DestroyFence(device->handle, fence, NULL);
    return VK_NULL_HANDLE;
}

static VkResult end_submit(const struct submit *submit, VkQueue queue, VkResult result)
{
    struct gg_replay *replay = submit->replay;
    free(submit->copy);
    if (submit->flight) {
        submit->flight->fence = submit_fence(replay->device, queue);
        pthread_mutex_lock(&replay->lock);
        submit->flight->next = replay->flights;
        replay->flights = submit->flight;
        pthread_mutex_unlock(&replay->lock);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_submit(VkQueue queue, uint32_t count,
                                                   const VkSubmitInfo *given, VkFence fence)
{
    const struct submit submit = begin_submit(queue, &layout1, given, count);
    const void *batches = submit.batches;
    return end_submit(&submit, queue,
                      submit.replay->next.QueueSubmit(queue, count, batches, fence));
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_submit2(VkQueue queue, uint32_t count,
                                                    const VkSubmitInfo2 *given, VkFence fence)
{
    const struct submit submit = begin_submit(queue, &layout2, given, count);
    const void *batches = submit.batches;
    return end_submit(&submit, queue,
                      submit.replay->next.QueueSubmit2(queue, count, batches, fence));
}

const struct gg_vulkan_hook gg_replay_submit_hooks[] = {
    GG_HOOK(QueueSubmit, queue_submit),
    GG_HOOK(QueueSubmit2, queue_submit2),
    GG_HOOK(QueueSubmit2KHR, queue_submit2),
    {0},
};

/* The vkQueuePresentKHR hook: closes the frame and draws the HUD on the presented images. */
#include "hud/common/capture.h"
#include "hud/common/frame.h"
#include "hud/common/timed-calls.h"
#include "hud/vulkan/capture/screenshot.h"
#include "hud/vulkan/display/display.h"
#include "hud/vulkan/hooks.h"
#include "hud/vulkan/overlay/overlay.h"
#include "hud/vulkan/swapchain/frame-generation.h"

#define WARM_UP_TIMEOUT_NS (2 * GG_SECOND)

enum {
    MAX_SWAPCHAINS = 16, /* per present; further swapchains get no HUD */
    MAX_WAIT_SEMAPHORES = 64,
    TIMED_HUD_PERIOD = 16, /* time the HUD once in this many frames, as timing has a cost */
};

struct present_call {
    struct gg_queue *queue;
    VkPresentInfoKHR info;
    uint32_t frame;
    struct gg_swapchain *swapchains[MAX_SWAPCHAINS];
    struct gg_overlay *overlays[MAX_SWAPCHAINS];
    uint32_t swapchain_count;
    bool wants_hud;
    const struct gg_swapchain *largest;
    uint32_t capture; /* the request that wants this frame's image, or 0 */
    /* The semaphores that our submits signal. The present waits for these instead of the game's. */
    VkSemaphore our_semaphores[MAX_SWAPCHAINS];
    uint32_t our_semaphore_count;
    VkSemaphore waits[MAX_SWAPCHAINS]; /* storage for info.pWaitSemaphores */
    struct gg_display_request display;
};

static uint64_t area_of(const struct gg_swapchain *swapchain)
{
    return swapchain ? (uint64_t)swapchain->extent.width * swapchain->extent.height : 0;
}

static void find_swapchains(struct gg_device_state *device, struct present_call *present)
{
    static const struct gg_swapchain unknown;
    const struct gg_swapchain *largest = &unknown;
    present->swapchain_count = GG_MIN(present->info.swapchainCount, MAX_SWAPCHAINS);
    for (uint32_t i = 0; i < present->swapchain_count; i++) {
        present->swapchains[i] = gg_swapchain_find(device, present->info.pSwapchains[i]);
        if (area_of(present->swapchains[i]) > area_of(largest))
            largest = present->swapchains[i];
    }
    present->largest = largest;
}

static void close_frame(struct gg_device_state *device, struct present_call *present,
                        uint64_t time_ns)
{
    const struct gg_swapchain *largest = present->largest;
    const uint32_t flags = gg_capture_frame_flags() |
                           gg_frame_generation_flags(device, present->queue, &present->info);
    gg_frame_set_device(device->description_id, &device->description);
    const uint32_t display_fields = gg_display_ask(
        &present->display, &present->info, present->swapchains, present->swapchain_count, time_ns);
    present->frame =
        gg_frame_present(time_ns, largest->surface, largest->extent.width, largest->extent.height,
                         flags, GG_CALL_FIELDS | GG_FIELD_BIT(GG_PRESENT_FAILED) | display_fields);
    if (display_fields)
        gg_display_promise(&present->display, present->frame);
    present->capture = gg_capture_wants_image(present->frame);
    gg_capture_poll();
}

/* Our first submit waits for the game's semaphores. Later ones follow it in queue order. */
static bool submit(struct present_call *present, struct gg_swapchain *swapchain, uint32_t image,
                   const struct gg_command_list *work, bool with_timestamps)
{
    VkPipelineStageFlags stages[MAX_WAIT_SEMAPHORES];
    const uint32_t wait_count = present->our_semaphore_count ? 0 : present->info.waitSemaphoreCount;
    for (uint32_t i = 0; i < wait_count; i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

    struct gg_queue *queue = present->queue;
    pthread_mutex_lock(&queue->lock);
    const struct gg_timestamp_slot *timed =
        with_timestamps ? gg_timestamps_claim(queue, gg_clock_ns(), GG_BATCH_HUD) : NULL;
    struct gg_command_list list = {0};
    if (timed)
        list.items[list.count++] = timed->first;
    for (uint32_t i = 0; i < work->count; i++)
        list.items[list.count++] = work->items[i];
    if (timed)
        list.items[list.count++] = timed->last;
    const bool submitted =
        gg_swapchain_submit(swapchain, queue, image,
                            (VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                           .waitSemaphoreCount = wait_count,
                                           .pWaitSemaphores = present->info.pWaitSemaphores,
                                           .pWaitDstStageMask = stages,
                                           .commandBufferCount = list.count,
                                           .pCommandBuffers = list.items});
    gg_timestamps_submitted(queue, submitted ? VK_SUCCESS : VK_ERROR_UNKNOWN);
    pthread_mutex_unlock(&queue->lock);
    if (submitted)
        present->our_semaphores[present->our_semaphore_count++] = swapchain->images[image].finished;
    return submitted;
}

/* Makes the present, or our next submit, wait for what we have submitted so far. */
static void wait_on_our_semaphores(struct present_call *present)
{
    if (!present->our_semaphore_count)
        return;
    present->info.pWaitSemaphores = memcpy(present->waits, present->our_semaphores,
                                           present->our_semaphore_count * sizeof(VkSemaphore));
    present->info.waitSemaphoreCount = present->our_semaphore_count;
    present->our_semaphore_count = 0;
}

/* Under Zink the OpenGL hook draws the HUD, and our setup would only slow its frames. The monitor
 * publishes a panel on this link only if that hook is missing. */
static bool wants_hud(const struct gg_device_state *device, const struct gg_shared *shared)
{
    return gg_link_wants(GG_FEATURE_HUD) &&
           (device->description.translator != GG_TRANSLATOR_ZINK || shared->panel.version);
}

/* True if a pipeline had to be built. This cannot be done earlier: it needs the presenting queue,
 * which we may use only during a present, and whose type selects graphics or compute. */
static bool set_up_hud(struct present_call *present)
{
    bool built = false;
    for (uint32_t i = 0; i < present->swapchain_count; i++) {
        struct gg_swapchain *swapchain = present->swapchains[i];
        const uint32_t image = present->info.pImageIndices[i];
        struct gg_overlay *overlay = swapchain ? gg_overlay_get(swapchain, present->queue) : NULL;
        struct gg_command_list work = {0};
        present->overlays[i] = overlay;
        built |= overlay && gg_overlay_warm_up(overlay, image, &work);
        if (!work.count)
            continue;
        if (!submit(present, swapchain, image, &work, false))
            gg_overlay_disable(overlay);
        else if (swapchain->device->description.flags & GG_DEVICE_SOFTWARE)
            gg_swapchain_wait(swapchain, WARM_UP_TIMEOUT_NS);
    }
    wait_on_our_semaphores(present);
    return built;
}

static void add_our_work(struct present_call *present, struct gg_shared *shared)
{
    const bool with_timestamps = present->frame % TIMED_HUD_PERIOD == 0;
    enum gg_hud_problem problem = GG_HUD_FINE;
    for (uint32_t i = 0; i < present->swapchain_count; i++) {
        struct gg_swapchain *swapchain = present->swapchains[i];
        const uint32_t image = present->info.pImageIndices[i];
        if (!swapchain)
            continue;
        struct gg_command_list work = {0};
        gg_screenshot_collect(swapchain);
        if (present->capture && swapchain == present->largest)
            gg_screenshot_take(swapchain, present->queue, image, present->capture, &work);
        struct gg_overlay *overlay = present->overlays[i];
        if (present->wants_hud) {
            const enum gg_hud_problem found =
                overlay ? gg_overlay_draw(overlay, image, &shared->panel, &work) : GG_HUD_RESOURCES;
            problem = found ? found : problem;
        }
        if (work.count && !submit(present, swapchain, image, &work, with_timestamps)) {
            gg_overlay_disable(overlay);
            gg_screenshot_cancel(swapchain);
            problem = GG_HUD_RESOURCES;
        }
    }
    if (shared->status.hud_problem != problem)
        shared->status.hud_problem = problem;
    if (present->our_semaphore_count)
        gg_frame_exclude_own_work();
    wait_on_our_semaphores(present);
}

/* With several swapchains, the largest one's result counts. VK_SUBOPTIMAL_KHR is a success. */
static bool has_failed(const struct present_call *present, VkResult result)
{
    const VkResult *results = present->info.pResults;
    /* Only these errors concern one swapchain; after others, `results` may not be filled in. */
    const bool per_swapchain =
        result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_ERROR_SURFACE_LOST_KHR;
    for (uint32_t i = 0; per_swapchain && results && i < present->swapchain_count; i++) {
        if (present->swapchains[i] == present->largest)
            return results[i] < 0;
    }
    return result < 0;
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_present(VkQueue handle, const VkPresentInfoKHR *info)
{
    struct gg_device_state *device = gg_device_of(handle);
    struct gg_shared *shared = gg_link_shared();
    if (!shared) {
        if (device->queries) /* the profiling lock may still be held */
            gg_devices_collect();
        return device->vk.QueuePresentKHR(handle, info);
    }

    uint64_t time_ns = gg_clock_ns();
    struct present_call present = {.queue = gg_device_find_queue(device, handle), .info = *info};
    const bool can_add_work = present.queue && info->waitSemaphoreCount <= MAX_WAIT_SEMAPHORES;
    present.wants_hud = can_add_work && wants_hud(device, shared);
    find_swapchains(device, &present);
    /* Frame times start at the first present, so setup before that timestamp slows no frame. */
    if (present.wants_hud && set_up_hud(&present)) {
        time_ns = gg_clock_ns();
        if (gg_frame_number())
            gg_frame_add_flags(GG_PRESENT_HUD_SETUP);
    }
    close_frame(device, &present, time_ns);
    if (can_add_work)
        add_our_work(&present, shared);
    const uint64_t called_ns = gg_frame_add_overhead(time_ns);

    VkResult result = device->vk.QueuePresentKHR(handle, &present.info);

    const uint64_t returned_ns = gg_clock_ns();
    gg_frame_present_returned(called_ns, returned_ns);
    gg_frame_send_field(present.frame, GG_PRESENT_FAILED, has_failed(&present, result));
    result = gg_display_presented(&present.display, result);
    gg_devices_collect();
    gg_frame_add_overhead(returned_ns);
    return result;
}

const struct gg_vulkan_hook gg_present_hooks[] = {
    GG_HOOK(QueuePresentKHR, queue_present),
    {0},
};

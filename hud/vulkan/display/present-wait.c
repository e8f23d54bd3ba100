/* Screen times from VK_KHR_present_wait and present_wait2: the time at which a wait returns, if it
 * had to block. The wait is the game's own where that times every frame, as DXVK's does, and
 * otherwise that of a thread of ours. */
#include "hud/common/link.h"
#include "hud/vulkan/display/source.h"
#include "hud/vulkan/hooks.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The longest that our thread can delay the destruction of a swapchain. */
#define TIMEOUT_NS (10 * GG_MILLISECOND)
#define GIVE_UP_NS (2 * GG_SECOND)
/* A shorter wait may only have read an event that had arrived long before. */
#define MIN_BLOCKED_NS 100000u
#define MAX_UNWATCHED 16u
#define EXIT_TIMEOUT_MS 100

/* exit() must not tear the driver down under our threads. */
static _Atomic pid_t exit_guard_process;
static atomic_bool exiting;
static _Atomic unsigned threads_in_driver;

static void leave_driver_at_exit(void)
{
    exiting = true;
    for (int i = 0; i < EXIT_TIMEOUT_MS && threads_in_driver && getpid() == exit_guard_process; i++)
        usleep(1000);
}

static bool has_version_2(const struct gg_display *display)
{
    return display->flags & VK_SWAPCHAIN_CREATE_PRESENT_WAIT_2_BIT_KHR &&
           display->device->display_extensions.usable & GG_EXT_PRESENT_WAIT_2 &&
           display->device->vk.WaitForPresent2KHR;
}

static bool has_version_1(const struct gg_display *display)
{
    return display->device->display_extensions.usable & GG_EXT_PRESENT_WAIT &&
           display->device->vk.WaitForPresentKHR;
}

static VkResult wait_for(const struct gg_display *display, uint64_t id, uint64_t timeout_ns)
{
    const struct gg_device_state *device = display->device;
    const VkPresentWait2InfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_WAIT_2_INFO_KHR, NULL, id,
                                        timeout_ns};
    VkResult result = VK_ERROR_UNKNOWN;
    threads_in_driver++;
    if (!exiting && has_version_2(display))
        result = device->vk.WaitForPresent2KHR(device->handle, display->swapchain, &info);
    else if (!exiting)
        result = device->vk.WaitForPresentKHR(device->handle, display->swapchain, id, timeout_ns);
    threads_in_driver--;
    return result;
}

/* The screen time, or 0. `pending_ns` is when the image was seen not to be shown yet, or 0. */
static uint64_t time_of_return(VkResult result, uint64_t pending_ns)
{
    const uint64_t now_ns = gg_clock_ns();
    const bool was_shown = result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR;
    return was_shown && pending_ns && now_ns - pending_ns >= MIN_BLOCKED_NS ? now_ns : 0;
}

static uint64_t watch(const struct gg_display *display, uint64_t id)
{
    VkResult result = wait_for(display, id, 0);
    const uint64_t pending_ns = gg_clock_ns();
    if (result != VK_TIMEOUT)
        return 0;
    for (;;) {
        result = wait_for(display, id, TIMEOUT_NS);
        if (result != VK_TIMEOUT || display->stopped || gg_clock_ns() - pending_ns > GIVE_UP_NS)
            return time_of_return(result, pending_ns);
    }
}

/* The oldest unanswered present that is ours to watch, or 0. Waiting for one is valid only after
 * its call has succeeded. */
static uint32_t next_to_watch(const struct gg_display *display)
{
    const struct gg_screen_times *times = &display->times;
    for (uint32_t number = times->retired + 1; (int32_t)(display->presented - number) >= 0;
         number++) {
        if (display->questions[number % GG_AWAITED_PRESENTS].source == GG_DISPLAY_PRESENT_WAIT &&
            gg_screen_times_is_open(times, number))
            return number;
    }
    return 0;
}

static void *run_thread(void *argument)
{
    struct gg_display *display = argument;
    pthread_setname_np(pthread_self(), "gpugauge-wait");
    pthread_mutex_lock(&display->lock);
    while (!display->stopped) {
        const uint32_t number = next_to_watch(display);
        if (!number) {
            pthread_cond_wait(&display->wait.wake, &display->lock);
            continue;
        }
        const uint64_t id = display->questions[number % GG_AWAITED_PRESENTS].id;
        pthread_mutex_unlock(&display->lock);
        const uint64_t shown_ns = watch(display, id);
        pthread_mutex_lock(&display->lock);
        if (shown_ns)
            gg_display_answer(display, number, shown_ns);
        else
            gg_screen_times_give_up(&display->times, number);
        gg_screen_times_send(&display->times, gg_clock_ns());
    }
    pthread_mutex_unlock(&display->lock);
    return NULL;
}

/* The thread inherits a mask of all signals, so that none of the game's handlers runs on it. */
static void start_thread(struct gg_display *display)
{
    struct gg_present_wait *wait = &display->wait;
    const int saved_errno = errno;
    wait->may_start_thread = false;
    wait->process = getpid();
    if (!atomic_exchange(&exit_guard_process, wait->process))
        atexit(leave_driver_at_exit);
    pthread_cond_init(&wait->wake, NULL);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    wait->has_thread = pthread_create(&wait->thread, NULL, run_thread, display) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
}

void gg_present_wait_wake(struct gg_display *display)
{
    if (display->wait.has_thread)
        pthread_cond_signal(&display->wait.wake);
}

void gg_present_wait_stop(struct gg_display *display)
{
    struct gg_present_wait *wait = &display->wait;
    if (!wait->has_thread || wait->process != getpid())
        return;
    pthread_cond_signal(&wait->wake);
    pthread_join(wait->thread, NULL);
    pthread_cond_destroy(&wait->wake);
}

void gg_present_wait_start(struct gg_display *display, bool may_be_on_wayland)
{
    const char *mode = getenv("MESA_VK_WSI_PRESENT_MODE");
    display->wait.mode_is_overridden =
        mode && (strcmp(mode, "mailbox") == 0 || strcmp(mode, "immediate") == 0);
    /* On Wayland a wait reads the connection, and the game's own reads then wait for our thread. */
    display->wait.may_start_thread = display->device->physical.is_mesa && !may_be_on_wayland;
}

bool gg_present_wait_ask(struct gg_display *display, struct gg_display_request *request)
{
    struct gg_present_wait *wait = &display->wait;
    /* In other modes an image can be replaced, which ends its wait just as showing it does. */
    const bool shows_every_image = (display->mode == VK_PRESENT_MODE_FIFO_KHR ||
                                    display->mode == VK_PRESENT_MODE_FIFO_RELAXED_KHR) &&
                                   !wait->mode_is_overridden;
    /* On Wayland, Mesa also ends a wait when the image is discarded, or after 100 ms. */
    if (!shows_every_image || display->timing.stage || display->wayland_surface.surface ||
        !(has_version_2(display) || has_version_1(display)))
        return false;
    request->id = GG_MAX(gg_display_games_id(request, VK_STRUCTURE_TYPE_PRESENT_ID_2_KHR),
                         gg_display_games_id(request, VK_STRUCTURE_TYPE_PRESENT_ID_KHR));
    const bool game_may_wait = display->device->display_extensions.games & GG_EXT_ANY_WAIT;
    if (!(game_may_wait || wait->may_start_thread || wait->has_thread) ||
        !(request->id || gg_display_add_id(display, request)))
        return false;
    if (wait->may_start_thread && (!game_may_wait || ++wait->unwatched > MAX_UNWATCHED))
        start_thread(display);
    return true;
}

static bool needs_games_wait(struct gg_device_state *device, VkSwapchainKHR swapchain,
                             uint64_t timeout_ns)
{
    struct gg_display *display = timeout_ns ? gg_display_lock(device, swapchain) : NULL;
    if (!display)
        return false;
    const bool needed = !display->wait.has_thread &&
                        display->questions[display->times.added % GG_AWAITED_PRESENTS].source ==
                            GG_DISPLAY_PRESENT_WAIT;
    gg_display_unlock(display);
    return needed;
}

static void take_games_wait(struct gg_device_state *device, VkSwapchainKHR swapchain, uint64_t id,
                            VkResult result, uint64_t pending_ns)
{
    const uint64_t shown_ns = time_of_return(result, pending_ns);
    struct gg_display *display = result == VK_TIMEOUT ? NULL : gg_display_lock(device, swapchain);
    if (!display)
        return;
    const uint32_t number = gg_display_find(display, GG_DISPLAY_PRESENT_WAIT, id);
    if (number)
        gg_display_skip_to(display, number, false);
    if (number && shown_ns) {
        gg_display_answer(display, number, shown_ns);
        display->wait.unwatched--;
    } else if (number) {
        gg_screen_times_give_up(&display->times, number);
    }
    gg_display_unlock(display);
}

/* These two first wait with no timeout, to learn whether the game's wait will block. */
static VKAPI_ATTR VkResult VKAPI_CALL wait_for_present(VkDevice handle, VkSwapchainKHR swapchain,
                                                       uint64_t id, uint64_t timeout_ns)
{
    struct gg_device_state *device = gg_device_of(handle);
    const PFN_vkWaitForPresentKHR wait = device->vk.WaitForPresentKHR;
    if (!needs_games_wait(device, swapchain, timeout_ns))
        return wait(handle, swapchain, id, timeout_ns);
    const uint64_t pending_ns = wait(handle, swapchain, id, 0) == VK_TIMEOUT ? gg_clock_ns() : 0;
    const VkResult result = wait(handle, swapchain, id, timeout_ns);
    take_games_wait(device, swapchain, id, result, pending_ns);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_for_present2(VkDevice handle, VkSwapchainKHR swapchain,
                                                        const VkPresentWait2InfoKHR *info)
{
    struct gg_device_state *device = gg_device_of(handle);
    const PFN_vkWaitForPresent2KHR wait = device->vk.WaitForPresent2KHR;
    if (!needs_games_wait(device, swapchain, info->timeout))
        return wait(handle, swapchain, info);
    VkPresentWait2InfoKHR at_once = *info;
    at_once.timeout = 0;
    const uint64_t pending_ns = wait(handle, swapchain, &at_once) == VK_TIMEOUT ? gg_clock_ns() : 0;
    const VkResult result = wait(handle, swapchain, info);
    take_games_wait(device, swapchain, info->presentId, result, pending_ns);
    return result;
}

const struct gg_vulkan_hook gg_present_wait_hooks[] = {
    GG_HOOK(WaitForPresentKHR, wait_for_present),
    GG_HOOK(WaitForPresent2KHR, wait_for_present2),
    {0},
};

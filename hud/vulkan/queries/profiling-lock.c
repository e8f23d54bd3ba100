#include "hud/vulkan/queries/profiling-lock.h"

#include "hud/common/link.h"
#include "hud/vulkan/device.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIN_BACKOFF_NS GG_SECOND
#define MAX_BACKOFF_NS (64 * GG_SECOND)

/* Keeps the stream that one of the game's devices opens or closes out of another's count. */
static pthread_mutex_t streams_lock = PTHREAD_MUTEX_INITIALIZER;

static struct gg_performance_level read_level(const struct gg_device_state *device)
{
    struct gg_performance_level level = {0};
    if (device->description.vendor_id != GG_VENDOR_AMD)
        return level;
    char path[96];
    snprintf(path, sizeof path, "/sys/class/drm/%s/device/power_dpm_force_performance_level",
             device->description.drm_node);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return level;
    if (read(file, level.name, sizeof level.name - 1) > 0)
        level.name[strcspn(level.name, "\n")] = '\0';
    close(file);
    return level;
}

/* These are the levels that the kernel reports to RADV. It takes all others for `auto`. */
static bool is_profiling_level(const struct gg_performance_level *level)
{
    return strncmp(level->name, "profile_", strlen("profile_")) == 0;
}

/* RADV pins the clocks while the lock is held, and sets the level to `auto` afterwards, whatever
 * it was before. With RADV_PROFILE_PSTATE=none it touches only a profiling level. Such a level may
 * also mean another profiler, which RADV would let reset our counters. */
static enum gg_query_problem check_level(const struct gg_device_state *device)
{
    if (device->description.vendor_id != GG_VENDOR_AMD)
        return GG_QUERY_FINE;
    const struct gg_performance_level level = read_level(device);
    const char *pstate = getenv("RADV_PROFILE_PSTATE");
    if (!*level.name)
        return GG_QUERY_LEVEL_UNKNOWN;
    if (is_profiling_level(&level))
        return GG_QUERY_LEVEL_PINNED;
    return strcmp(level.name, "auto") == 0 || (pstate && strcmp(pstate, "none") == 0)
               ? GG_QUERY_FINE
               : GG_QUERY_LEVEL_SET;
}

/* How many of Intel's OA streams this process has open. */
static unsigned count_oa_streams(void)
{
    unsigned count = 0;
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return 0;
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        char target[32] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0)
            count += strcmp(target, "anon_inode:[i915_perf]") == 0 ||
                     strcmp(target, "anon_inode:[xe_oa]") == 0;
    }
    closedir(descriptors);
    return count;
}

/* If the OA unit is taken, ANV on i915 reports success and uses descriptor 0 as its stream. The
 * next query would then lose the device, and a release would close the game's standard input. So
 * on Intel the lock counts only if a stream has appeared. */
static enum gg_query_problem try_lock(const struct gg_device_state *device)
{
    const VkAcquireProfilingLockInfoKHR no_wait = {
        .sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
    const bool is_intel = device->description.vendor_id == GG_VENDOR_INTEL;
    pthread_mutex_lock(&streams_lock);
    const unsigned streams = is_intel ? count_oa_streams() : 0;
    const bool locked =
        device->vk.AcquireProfilingLockKHR(device->handle, &no_wait) == VK_SUCCESS &&
        (!is_intel || count_oa_streams() > streams);
    pthread_mutex_unlock(&streams_lock);
    return locked ? GG_QUERY_FINE : GG_QUERY_LOCKED;
}

/* Tells the monitor, which keeps its own OA stream closed meanwhile. */
static void set_held(struct gg_profiling_lock *lock, bool held)
{
    struct gg_shared *shared = gg_link_shared();
    lock->held = held;
    if (shared)
        shared->status.profiling_locks += held ? 1u : -1u;
}

enum gg_query_problem gg_profiling_lock_acquire(struct gg_profiling_lock *lock,
                                                const struct gg_device_state *device)
{
    if (lock->held)
        return GG_QUERY_FINE;
    const uint64_t now_ns = gg_clock_ns();
    if (now_ns < lock->retry_ns)
        return lock->refusal;
    const int saved_errno = errno;
    lock->refusal = check_level(device);
    if (!lock->refusal)
        lock->refusal = try_lock(device);
    if (lock->refusal) {
        const bool driver_refused = lock->refusal == GG_QUERY_LOCKED;
        lock->backoff_ns = GG_MAX(driver_refused ? 2 * lock->backoff_ns : 0, MIN_BACKOFF_NS);
        lock->backoff_ns = GG_MIN(lock->backoff_ns, MAX_BACKOFF_NS);
        lock->retry_ns = now_ns + lock->backoff_ns;
    } else {
        lock->backoff_ns = 0;
        lock->level = read_level(device);
        set_held(lock, true);
    }
    errno = saved_errno;
    return lock->refusal;
}

void gg_profiling_lock_release(struct gg_profiling_lock *lock, const struct gg_device_state *device)
{
    if (!lock->held)
        return;
    const int saved_errno = errno;
    const struct gg_performance_level level = read_level(device);
    if (!is_profiling_level(&level) || strcmp(level.name, lock->level.name) == 0) {
        pthread_mutex_lock(&streams_lock);
        device->vk.ReleaseProfilingLockKHR(device->handle);
        pthread_mutex_unlock(&streams_lock);
        set_held(lock, false);
    }
    errno = saved_errno;
}

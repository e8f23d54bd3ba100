#include "hud/frame.h"

#include "counters/util.h"

#include <time.h>

/* One word holds the frame's number, this flag and its batch count, so that a batch submitted
 * during another thread's present is counted in the very frame that it names. */
#define NUMBER_SHIFT 32
#define UNTIMED_BIT (UINT64_C(1) << 31)
#define COUNT_MASK (UNTIMED_BIT - 1)

static struct {
    _Atomic uint64_t open;
    _Atomic uint32_t overhead_ns;
    _Atomic uint32_t device_id;
    atomic_flag naming_device;
    _Atomic uint32_t flags;
} self = {.naming_device = ATOMIC_FLAG_INIT};

static _Thread_local uint64_t previous_cpu_ns;

uint32_t gg_frame_number(void)
{
    return (uint32_t)(self.open >> NUMBER_SHIFT);
}

uint32_t gg_frame_add_batch(void)
{
    /* A program that never presents must not carry into the number. */
    if ((self.open & COUNT_MASK) > COUNT_MASK / 2)
        return (uint32_t)(atomic_fetch_or(&self.open, UNTIMED_BIT) >> NUMBER_SHIFT);
    return (uint32_t)(self.open++ >> NUMBER_SHIFT);
}

void gg_frame_add_untimed_work(void)
{
    self.open |= UNTIMED_BIT;
}

void gg_frame_send_batch(uint32_t frame, uint32_t thread, const struct gg_batch *batch)
{
    gg_link_send(&(struct gg_event){
        .type = GG_EVENT_BATCH, .thread = thread, .frame = frame, .batch = *batch});
}

void gg_frame_add_overhead(uint64_t since_ns)
{
    self.overhead_ns += (uint32_t)(gg_clock_ns() - since_ns);
}

void gg_frame_add_flags(uint32_t flags)
{
    self.flags |= flags;
}

static uint64_t thread_cpu_ns(void)
{
    struct timespec ran;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ran);
    return (uint64_t)ran.tv_sec * GG_SECOND + (uint64_t)ran.tv_nsec;
}

static uint64_t close_frame(void)
{
    uint64_t open = self.open;
    while (!atomic_compare_exchange_weak(&self.open, &open,
                                         ((open >> NUMBER_SHIFT) + 1) << NUMBER_SHIFT))
        continue;
    return open;
}

uint32_t gg_frame_present(uint64_t time_ns, uint32_t surface, uint32_t width, uint32_t height,
                          uint32_t flags)
{
    const uint64_t closed = close_frame();
    struct gg_event event = {
        .type = GG_EVENT_PRESENT,
        .thread = gg_thread_id(),
        .frame = (uint32_t)(closed >> NUMBER_SHIFT),
        .present = {.time_ns = time_ns,
                    .batch_count = (uint32_t)(closed & COUNT_MASK),
                    .flags = flags | atomic_exchange(&self.flags, 0) |
                             (closed & UNTIMED_BIT ? GG_PRESENT_UNTIMED_WORK : 0),
                    .overhead_ns = atomic_exchange(&self.overhead_ns, 0),
                    .surface = surface,
                    .width = (uint16_t)GG_MIN(width, UINT16_MAX),
                    .height = (uint16_t)GG_MIN(height, UINT16_MAX)}};
    const uint64_t cpu_ns = thread_cpu_ns();
    if (previous_cpu_ns)
        event.present.cpu_busy_ns = cpu_ns - previous_cpu_ns;
    else
        event.present.flags |= GG_PRESENT_CPU_UNKNOWN;
    previous_cpu_ns = cpu_ns;

    struct gg_shared *shared = gg_link_shared();
    gg_link_send(&event);
    if (shared)
        shared->status.frames_presented++;
    gg_link_watch(time_ns);
    return event.frame;
}

void gg_frame_exclude_own_work(void)
{
    previous_cpu_ns = thread_cpu_ns();
}

void gg_frame_end_present(uint32_t frame, bool failed)
{
    gg_link_send(&(struct gg_event){.type = GG_EVENT_PRESENT_END,
                                    .thread = gg_thread_id(),
                                    .frame = frame,
                                    .present_end = {failed}});
}

void gg_frame_set_device(uint32_t id, const struct gg_device *device)
{
    struct gg_shared *shared = gg_link_shared();
    if (!shared || self.device_id == id || atomic_flag_test_and_set(&self.naming_device))
        return;
    shared->status.device_sequence++;
    shared->status.device = *device;
    shared->status.device_sequence++;
    self.device_id = id;
    atomic_flag_clear(&self.naming_device);
}

bool gg_frame_counts_device(uint32_t id)
{
    const uint32_t presenting = self.device_id;
    return !presenting || presenting == id;
}

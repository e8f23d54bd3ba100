#include "hud/frame.h"

#include "counters/util.h"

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
    /* Of the thread that presented last. */
    _Atomic uint32_t thread;
    _Atomic uint64_t resumed_ns;
    _Atomic uint64_t waited_ns;
} self = {.naming_device = ATOMIC_FLAG_INIT};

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

uint64_t gg_frame_begin_wait(void)
{
    return self.thread == gg_thread_id() ? gg_clock_ns() : 0;
}

void gg_frame_end_wait(uint64_t begin_ns)
{
    if (begin_ns && self.thread == gg_thread_id())
        self.waited_ns += gg_clock_ns() - begin_ns;
}

static uint64_t close_frame(void)
{
    uint64_t open = self.open;
    while (!atomic_compare_exchange_weak(&self.open, &open,
                                         ((open >> NUMBER_SHIFT) + 1) << NUMBER_SHIFT))
        continue;
    return open;
}

uint32_t gg_frame_present(uint64_t time_ns, uint32_t surface, uint32_t width, uint32_t height)
{
    const uint64_t closed = close_frame();
    struct gg_event event = {
        .type = GG_EVENT_PRESENT,
        .thread = gg_thread_id(),
        .frame = (uint32_t)(closed >> NUMBER_SHIFT),
        .present = {.time_ns = time_ns,
                    .batch_count = (uint32_t)(closed & COUNT_MASK),
                    .flags = closed & UNTIMED_BIT ? GG_PRESENT_UNTIMED_WORK : 0,
                    .overhead_ns = atomic_exchange(&self.overhead_ns, 0),
                    .surface = surface,
                    .width = (uint16_t)GG_MIN(width, UINT16_MAX),
                    .height = (uint16_t)GG_MIN(height, UINT16_MAX)}};
    const uint64_t idle_until_ns = self.resumed_ns + self.waited_ns;
    if (atomic_exchange(&self.thread, 0) == event.thread && time_ns >= idle_until_ns)
        event.present.cpu_busy_ns = time_ns - idle_until_ns;
    else
        event.present.flags |= GG_PRESENT_CPU_UNKNOWN;

    struct gg_shared *shared = gg_link_shared();
    gg_link_send(&event);
    if (shared)
        shared->status.frames_presented++;
    gg_link_watch(time_ns);
    return event.frame;
}

void gg_frame_resume(void)
{
    self.waited_ns = 0;
    self.resumed_ns = gg_clock_ns();
    self.thread = gg_thread_id();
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

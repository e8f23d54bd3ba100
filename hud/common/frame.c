#include "hud/common/frame.h"

#include "common/base/macros.h"
#include "hud/common/timed-calls.h"

#include <errno.h>
#include <time.h>

/* One atomic word holds the frame's number, the untimed flag and the batch count, so that a batch
 * submitted during another thread's present is counted in the same frame that its event names. */
#define NUMBER_SHIFT 32
#define UNTIMED_BIT (UINT64_C(1) << 31)
#define COUNT_MASK (UNTIMED_BIT - 1)

static struct {
    _Atomic uint64_t open;
    _Atomic uint32_t overhead_ns;
    _Atomic uint32_t device_id;
    atomic_bool over_vulkan; /* the Vulkan link may have this link's screen times */
    atomic_flag setting_device;
    _Atomic uint32_t flags;
    /* The thread that presented last, and its CPU clock then. */
    _Atomic uint32_t thread;
    _Atomic uint64_t cpu_clock_ns;
    _Atomic uint32_t hud_cpu_ns;
    _Atomic uint64_t returned_ns;   /* from the last present call, or 0 */
    _Atomic int32_t windows_gained; /* opened minus closed, since the last present */
} self = {.setting_device = ATOMIC_FLAG_INIT};

uint32_t gg_frame_number(void)
{
    return (uint32_t)(self.open >> NUMBER_SHIFT);
}

uint32_t gg_frame_add_batch(void)
{
    /* In a program that never presents, the count must not overflow into the other fields. */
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

uint64_t gg_frame_add_overhead(uint64_t since_ns)
{
    const uint64_t now_ns = gg_clock_ns();
    self.overhead_ns += (uint32_t)(now_ns - since_ns);
    return now_ns;
}

void gg_frame_add_flags(uint32_t flags)
{
    self.flags |= flags;
}

/* 0 if the clock's thread has exited. */
static uint64_t read_cpu_clock(clockid_t clock)
{
    const int saved_errno = errno;
    struct timespec ran = {0};
    clock_gettime(clock, &ran);
    errno = saved_errno;
    return (uint64_t)ran.tv_sec * GG_SECOND + (uint64_t)ran.tv_nsec;
}

/* Builds a CPU clock id in the kernel's encoding, as pthread_getcpuclockid()
 * and clock_getcpuclockid() do. */
static clockid_t cpu_clock_of(uint32_t id)
{
    enum {
        SCHEDULER_CLOCK = 2,
        PER_THREAD = 4
    };
    return (clockid_t)(~id << 3 | SCHEDULER_CLOCK | (id & GG_WHOLE_PROCESS ? 0 : PER_THREAD));
}

static void send_nominated_clocks(const struct gg_control *control, uint32_t frame, uint32_t thread)
{
    struct gg_event event = {.type = GG_EVENT_THREAD_CLOCKS, .thread = thread, .frame = frame};
    struct gg_thread_clocks *clocks = &event.thread_clocks;
    size_t count = 0;
    for (size_t i = 0; i < GG_NOMINATED_THREADS; i++) {
        const uint32_t id = atomic_load_explicit(&control->threads[i], memory_order_relaxed);
        if (id && id != thread && (clocks->ran_ns[count] = read_cpu_clock(cpu_clock_of(id))))
            clocks->ids[count++] = id;
    }
    if (count)
        gg_link_send(&event);
}

static uint64_t close_frame(void)
{
    uint64_t open = self.open;
    while (!atomic_compare_exchange_weak(&self.open, &open,
                                         ((open >> NUMBER_SHIFT) + 1) << NUMBER_SHIFT))
        continue;
    return open;
}

void gg_frame_note_window_opened(void)
{
    struct gg_shared *shared = gg_link_shared();
    if (!shared || ++self.windows_gained < 0)
        return;
    const uint64_t closed_ns = shared->status.closed_ns;
    if (closed_ns && !shared->status.exited) {
        shared->status.windowless_ns += gg_clock_ns() - closed_ns;
        shared->status.closed_ns = 0;
    }
}

void gg_frame_note_window_closed(void)
{
    struct gg_shared *shared = gg_link_shared();
    if (shared && --self.windows_gained < 0)
        atomic_compare_exchange_strong(&shared->status.closed_ns, &(uint64_t){0}, gg_clock_ns());
}

static void publish_open_frame(struct gg_status *status, uint64_t time_ns)
{
    atomic_store_explicit(&status->presented_ns, time_ns, memory_order_release);
    atomic_store_explicit(&status->closed_ns, 0, memory_order_release);
    atomic_store_explicit(&status->windowless_ns, 0, memory_order_release);
    atomic_store_explicit(&self.windows_gained, 0, memory_order_relaxed);
    status->frames_presented++;
}

uint32_t gg_frame_present(uint64_t time_ns, uint32_t surface, uint32_t width, uint32_t height,
                          uint32_t flags, uint32_t promised_fields)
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
                    .height = (uint16_t)GG_MIN(height, UINT16_MAX),
                    .promised_fields = promised_fields}};
    struct gg_shared *shared = gg_link_shared();
    if (shared && !(flags & GG_PRESENT_CPU_UNKNOWN)) {
        send_nominated_clocks(&shared->control, event.frame, event.thread);
        event.present.hud_cpu_ns = atomic_exchange(&self.hud_cpu_ns, 0);
        event.present.cpu_clock_ns = read_cpu_clock(CLOCK_THREAD_CPUTIME_ID);
        self.cpu_clock_ns = event.present.cpu_clock_ns;
        self.thread = event.thread;
    }
    event.present.zero_fields = gg_timed_calls_close_frame(event.frame, promised_fields);
    if ((promised_fields & GG_FIELD_BIT(GG_SCREEN_TIME) || self.over_vulkan) && self.returned_ns)
        gg_frame_send_field(event.frame, GG_CPU_START, (double)self.returned_ns);
    gg_link_send(&event);
    if (shared)
        publish_open_frame(&shared->status, time_ns);
    gg_link_watch(time_ns);
    return event.frame;
}

void gg_frame_present_returned(uint64_t called_ns, uint64_t returned_ns)
{
    gg_timed_calls_add_present(returned_ns - called_ns);
    atomic_store_explicit(&self.returned_ns, returned_ns, memory_order_relaxed);
}

void gg_frame_exclude_own_work(void)
{
    const uint64_t at_present_ns = self.cpu_clock_ns;
    if (self.thread == gg_thread_id())
        self.hud_cpu_ns = (uint32_t)(read_cpu_clock(CLOCK_THREAD_CPUTIME_ID) - at_present_ns);
}

void gg_frame_send_field(uint32_t frame, uint32_t field, double number)
{
    gg_link_send(&(struct gg_event){.type = GG_EVENT_FIELD,
                                    .thread = gg_thread_id(),
                                    .frame = frame,
                                    .value = {.number = number, .field = field}});
}

void gg_frame_set_device(uint32_t id, const struct gg_device *device)
{
    struct gg_shared *shared = gg_link_shared();
    if (!shared || self.device_id == id || atomic_flag_test_and_set(&self.setting_device))
        return;
    shared->status.device_sequence++;
    shared->status.device = *device;
    shared->status.device_sequence++;
    self.over_vulkan = device->flags & GG_DEVICE_OVER_VULKAN;
    self.device_id = id;
    atomic_flag_clear(&self.setting_device);
}

bool gg_frame_counts_device(uint32_t id)
{
    const uint32_t presenting = self.device_id;
    return !presenting || presenting == id;
}

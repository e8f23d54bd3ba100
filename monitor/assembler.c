#include "monitor/assembler.h"

#include "counters/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How long a present may trail the next one, which another thread sent. */
#define PRESENT_PATIENCE_NS (100 * GG_MILLISECOND)
/* No event is this far ahead of our clock, and no batch or frame's work this long. */
#define FUTURE_SLACK_NS (5 * GG_SECOND)
#define LONGEST_WORK_NS (3600 * GG_SECOND)
#define LIMITING_SHARE 0.75
#define MOST_CARRIED 64

struct interval {
    uint64_t begin_ns, end_ns;
};

struct slot {
    struct gg_present present;
    uint64_t arrived_ns; /* of the present; 0 before it */
    struct interval *batches;
    uint32_t batch_count;
    uint32_t lost_batch_count;
};

struct gg_assembler {
    gg_frame_receiver *receive;
    void *context;
    uint32_t device_flags;
    bool started;
    uint32_t oldest; /* the frame that is delivered next */
    uint32_t waiting_presents;
    uint64_t previous_ns;
    /* Work of delivered frames that went on after their presents: in order, and apart. */
    struct interval carried[MOST_CARRIED];
    size_t carried_count;
    struct gg_assembler_totals totals;
    struct slot slots[GG_ASSEMBLER_WINDOW];
};

const char *gg_limit_name(enum gg_limit limit)
{
    static const char *const names[] = {[GG_LIMIT_UNKNOWN] = "",
                                        [GG_LIMIT_CPU] = "cpu",
                                        [GG_LIMIT_GPU] = "gpu",
                                        [GG_LIMIT_WAIT] = "wait"};
    return names[limit];
}

struct gg_assembler *gg_assembler_create(gg_frame_receiver *receive, void *context)
{
    struct gg_assembler *assembler = calloc(1, sizeof *assembler);
    if (assembler) {
        assembler->receive = receive;
        assembler->context = context;
    }
    return assembler;
}

void gg_assembler_destroy(struct gg_assembler *assembler)
{
    for (size_t i = 0; assembler && i < GG_ASSEMBLER_WINDOW; i++)
        free(assembler->slots[i].batches);
    free(assembler);
}

void gg_assembler_set_device(struct gg_assembler *assembler, uint32_t flags)
{
    assembler->device_flags = flags;
}

const struct gg_assembler_totals *gg_assembler_totals(const struct gg_assembler *assembler)
{
    return &assembler->totals;
}

static struct slot *slot_of(struct gg_assembler *assembler, uint32_t frame)
{
    return &assembler->slots[frame % GG_ASSEMBLER_WINDOW];
}

static double milliseconds(uint64_t ns)
{
    return (double)ns / (double)GG_MILLISECOND;
}

static int compare_intervals(const void *one, const void *other)
{
    const struct interval *a = one, *b = other;
    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

/* Leaves the union, in order and apart, and returns its count. */
static size_t unite(struct interval *intervals, size_t count)
{
    if (count > 1)
        qsort(intervals, count, sizeof *intervals, compare_intervals);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && intervals[i].begin_ns <= intervals[kept - 1].end_ns)
            intervals[kept - 1].end_ns = GG_MAX(intervals[kept - 1].end_ns, intervals[i].end_ns);
        else
            intervals[kept++] = intervals[i];
    }
    return kept;
}

static uint64_t length_within(const struct interval *intervals, size_t count, uint64_t begin_ns,
                              uint64_t end_ns)
{
    uint64_t length = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t from = GG_MAX(intervals[i].begin_ns, begin_ns);
        uint64_t to = GG_MIN(intervals[i].end_ns, end_ns);
        length += to > from ? to - from : 0;
    }
    return length;
}

/* How long the GPU worked during the frame, for this frame or earlier ones. */
static double occupied_ms(struct gg_assembler *assembler, const struct gg_frame *frame,
                          const struct interval *own, size_t own_count)
{
    if (!(assembler->device_flags & GG_DEVICE_CALIBRATED))
        return 0;
    struct interval all[2 * MOST_CARRIED];
    size_t count = assembler->carried_count;
    memcpy(all, assembler->carried, count * sizeof *all);
    for (size_t i = own_count - GG_MIN(own_count, MOST_CARRIED); i < own_count; i++)
        all[count++] = own[i];
    count = unite(all, count);
    assembler->carried_count = 0;
    for (size_t i = 0; i < count && assembler->carried_count < MOST_CARRIED; i++) {
        if (all[i].end_ns > frame->end_ns)
            assembler->carried[assembler->carried_count++] = all[i];
    }
    return milliseconds(length_within(all, count, frame->begin_ns, frame->end_ns));
}

static enum gg_limit limit_of(const struct gg_frame *frame, double occupied)
{
    double enough = frame->frame_ms * LIMITING_SHARE;
    double cpu = frame->cpu_busy_ms;
    double gpu = fmax(frame->gpu_busy_ms, occupied);
    if (gpu >= enough && !(cpu > gpu))
        return GG_LIMIT_GPU;
    if (cpu >= enough)
        return GG_LIMIT_CPU;
    return isnan(enough + cpu + frame->gpu_busy_ms) ? GG_LIMIT_UNKNOWN : GG_LIMIT_WAIT;
}

static void deliver_slot(struct gg_assembler *assembler, struct slot *slot)
{
    const struct gg_present *present = &slot->present;
    struct gg_frame frame = {
        .end_ns = GG_MAX(present->time_ns, assembler->previous_ns),
        .frame_ms = NAN,
        .cpu_busy_ms = NAN,
        .gpu_busy_ms = NAN,
        .gpu_span_ms = NAN,
        .link_frame = assembler->oldest,
        .lost_before = assembler->oldest - assembler->totals.next_frame,
        .overhead_ns = present->overhead_ns,
        .surface = present->surface,
        .width = present->width,
        .height = present->height,
    };
    bool follows = assembler->previous_ns && !frame.lost_before;
    frame.begin_ns = follows ? assembler->previous_ns : frame.end_ns;
    if (frame.end_ns > frame.begin_ns)
        frame.frame_ms = milliseconds(frame.end_ns - frame.begin_ns);
    if (!(present->flags & GG_PRESENT_CPU_UNKNOWN) && present->cpu_busy_ns <= LONGEST_WORK_NS)
        frame.cpu_busy_ms = milliseconds(present->cpu_busy_ns);

    bool whole = assembler->device_flags & GG_DEVICE_TIMESTAMPS &&
                 !(present->flags & GG_PRESENT_UNTIMED_WORK) && !slot->lost_batch_count &&
                 slot->batch_count == present->batch_count;
    size_t count = unite(slot->batches, slot->batch_count);
    uint64_t span_ns = count ? slot->batches[count - 1].end_ns - slot->batches[0].begin_ns : 0;
    if (assembler->device_flags & GG_DEVICE_SPANS_ONLY) {
        frame.gpu_span_ms = whole && count ? milliseconds(span_ns) : NAN;
        count = 0;
    } else if (whole && span_ns <= LONGEST_WORK_NS) {
        frame.gpu_busy_ms = milliseconds(length_within(slot->batches, count, 0, UINT64_MAX));
        frame.gpu_span_ms = milliseconds(span_ns);
    }
    frame.limit = limit_of(&frame, occupied_ms(assembler, &frame, slot->batches, count));

    assembler->previous_ns = frame.end_ns;
    assembler->totals.next_frame = assembler->oldest + 1;
    assembler->waiting_presents--;
    assembler->receive(assembler->context, &frame);
}

static void retire_oldest(struct gg_assembler *assembler)
{
    struct slot *slot = slot_of(assembler, assembler->oldest);
    if (slot->arrived_ns)
        deliver_slot(assembler, slot);
    free(slot->batches);
    *slot = (struct slot){0};
    assembler->oldest++;
}

/* NULL for a frame that has gone by. */
static struct slot *make_room(struct gg_assembler *assembler, uint32_t frame)
{
    if (!assembler->started) {
        assembler->started = true;
        assembler->oldest = frame < GG_ASSEMBLER_WINDOW ? 0 : frame;
        assembler->totals.next_frame = assembler->oldest;
    }
    if (frame - assembler->oldest > INT32_MAX)
        return NULL;
    for (size_t i = 0; i < GG_ASSEMBLER_WINDOW && frame - assembler->oldest >= GG_ASSEMBLER_WINDOW;
         i++)
        retire_oldest(assembler);
    if (frame - assembler->oldest >= GG_ASSEMBLER_WINDOW)
        assembler->oldest = frame - (GG_ASSEMBLER_WINDOW - 1);
    return slot_of(assembler, frame);
}

static bool add_present(struct gg_assembler *assembler, const struct gg_event *event,
                        uint64_t now_ns)
{
    const struct gg_present *present = &event->present;
    if (!present->time_ns || present->time_ns > now_ns + FUTURE_SLACK_NS)
        return false;
    struct slot *slot = make_room(assembler, event->frame);
    if (!slot || slot->arrived_ns)
        return false;
    slot->present = *present;
    slot->arrived_ns = now_ns;
    assembler->waiting_presents++;
    assembler->totals.presents++;
    assembler->totals.last_present_ns = GG_MAX(assembler->totals.last_present_ns, present->time_ns);
    return true;
}

static bool add_batch(struct gg_assembler *assembler, const struct gg_event *event)
{
    const struct gg_batch *batch = &event->batch;
    bool lost = batch->flags & GG_BATCH_LOST;
    bool sound = !lost && batch->end_ns >= batch->begin_ns &&
                 batch->end_ns - batch->begin_ns <= LONGEST_WORK_NS;
    if (batch->flags & GG_BATCH_HUD) {
        assembler->totals.hud_batches += sound;
        assembler->totals.hud_gpu_ns += sound ? batch->end_ns - batch->begin_ns : 0;
        return sound || lost;
    }
    if (batch->flags & GG_BATCH_SIDE_QUEUE)
        return sound || lost;
    struct slot *slot = make_room(assembler, event->frame);
    if (!slot)
        return true;
    struct interval *batches = sound && slot->batch_count < GG_MOST_BATCHES_IN_FRAME
                                   ? gg_grow(slot->batches, slot->batch_count, sizeof *batches)
                                   : NULL;
    if (batches) {
        slot->batches = batches;
        batches[slot->batch_count++] = (struct interval){batch->begin_ns, batch->end_ns};
    } else {
        slot->lost_batch_count++;
    }
    return sound || lost;
}

void gg_assembler_add(struct gg_assembler *assembler, const struct gg_event *event, uint64_t now_ns)
{
    if (event->type == GG_EVENT_PRESENT)
        assembler->totals.invalid_events += !add_present(assembler, event, now_ns);
    else if (event->type == GG_EVENT_BATCH)
        assembler->totals.invalid_events += !add_batch(assembler, event);
}

static bool is_due(const struct slot *slot, uint64_t now_ns)
{
    return slot->batch_count + slot->lost_batch_count >= slot->present.batch_count ||
           now_ns - slot->arrived_ns > GG_BATCH_PATIENCE_NS;
}

void gg_assembler_deliver(struct gg_assembler *assembler, uint64_t now_ns)
{
    while (assembler->waiting_presents) {
        uint32_t first = assembler->oldest;
        while (!slot_of(assembler, first)->arrived_ns)
            first++;
        const struct slot *slot = slot_of(assembler, first);
        if (!is_due(slot, now_ns) ||
            (first != assembler->oldest && now_ns - slot->arrived_ns <= PRESENT_PATIENCE_NS))
            return;
        while (assembler->oldest != first + 1)
            retire_oldest(assembler);
    }
}

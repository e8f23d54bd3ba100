#include "monitor/causes/work.h"

#include "common/base/macros.h"
#include "common/stats/percentile.h"
#include "monitor/frames/builder.h"

#include <stdlib.h>

/* A usual amount is the median over this many frame times before the stutter. */
#define USUAL_SLICES 7
/* How many frames a game can submit ahead of the GPU, generously. */
#define MAX_FRAMES_IN_FLIGHT 8

static bool is_sound(uint64_t begin_ns, uint64_t end_ns)
{
    return begin_ns <= end_ns && end_ns - begin_ns <= GG_MAX_WORK_NS;
}

static void add_batch(struct gg_work *work, const struct gg_event *event, uint32_t device_flags)
{
    const struct gg_batch *batch = &event->batch;
    if (batch->flags & (GG_BATCH_HUD | GG_BATCH_SIDE_QUEUE))
        return;
    if (batch->flags & GG_BATCH_LOST || !is_sound(batch->begin_ns, batch->end_ns)) {
        work->untimed_until_ns = GG_MAX(work->untimed_until_ns, batch->submit_ns);
        return;
    }
    /* Within a span, the GPU is known to have worked only after the swap call. */
    const uint64_t working_ns = device_flags & GG_DEVICE_SPANS_ONLY
                                    ? work->presents_ns[event->frame % GG_KEPT_PRESENTS]
                                    : 0;
    struct gg_kept_batch *kept = &work->batches[work->batch_count++ % GG_KEPT_BATCHES];
    work->untimed_until_ns = GG_MAX(work->untimed_until_ns, kept->end_ns);
    *kept = (struct gg_kept_batch){GG_MIN(GG_MAX(batch->begin_ns, working_ns), batch->end_ns),
                                   batch->end_ns, event->frame};
}

void gg_work_add(struct gg_work *work, const struct gg_event *event, uint32_t device_flags)
{
    if (event->type == GG_EVENT_PRESENT) {
        work->presents_ns[event->frame % GG_KEPT_PRESENTS] = event->present.time_ns;
        if (event->present.flags & GG_PRESENT_UNTIMED_WORK ||
            !(device_flags & GG_DEVICE_CALIBRATED) || device_flags & GG_DEVICE_SPANS_ONLY)
            work->untimed_until_ns = GG_MAX(work->untimed_until_ns, event->present.time_ns);
    } else if (event->type == GG_EVENT_BATCH && device_flags & GG_DEVICE_CALIBRATED) {
        add_batch(work, event, device_flags);
    } else if (event->type == GG_EVENT_CALL && event->call.kind < GG_CALL_KINDS &&
               is_sound(event->call.begin_ns, event->call.end_ns)) {
        work->calls[work->call_count++ % GG_KEPT_CALLS] =
            (struct gg_kept_call){event->call, event->thread};
    }
}

static uint64_t to_ns(double ms)
{
    return (uint64_t)(ms * (double)GG_MILLISECOND);
}

/* The frame, and the slices before it. */
static struct gg_interval span_of_interest(const struct gg_frame *frame, double usual_ms)
{
    const uint64_t before_ns = GG_MIN(USUAL_SLICES * to_ns(usual_ms), frame->begin_ns);
    return (struct gg_interval){frame->begin_ns - before_ns, frame->end_ns};
}

static bool overlaps(uint64_t begin_ns, uint64_t end_ns, struct gg_interval span)
{
    return end_ns > span.begin_ns && begin_ns < span.end_ns;
}

static double cover_in_frame_ms(const struct gg_intervals *merged, const struct gg_frame *frame)
{
    return gg_milliseconds(
        gg_intervals_cover_ns(merged, (struct gg_interval){frame->begin_ns, frame->end_ns}));
}

static double usual_cover_ms(const struct gg_intervals *merged, const struct gg_frame *frame,
                             double usual_ms)
{
    const uint64_t first_ns = span_of_interest(frame, usual_ms).begin_ns;
    const uint64_t slice_ns = (frame->begin_ns - first_ns) / USUAL_SLICES;
    double covers_ms[USUAL_SLICES];
    for (size_t i = 0; i < USUAL_SLICES; i++) {
        const uint64_t begin_ns = first_ns + i * slice_ns;
        covers_ms[i] = gg_milliseconds(
            gg_intervals_cover_ns(merged, (struct gg_interval){begin_ns, begin_ns + slice_ns}));
    }
    return gg_median(covers_ms, USUAL_SLICES);
}

/* The union of the batches in `span` that the link's frames from `first` to `last` submitted. */
static struct gg_intervals merge_batches(const struct gg_work *work, struct gg_interval span,
                                         uint32_t first, uint32_t last)
{
    struct gg_intervals merged = {0};
    for (size_t i = 0; i < GG_MIN(work->batch_count, GG_KEPT_BATCHES); i++) {
        const struct gg_kept_batch *batch = &work->batches[i];
        if (batch->frame - first <= last - first && overlaps(batch->begin_ns, batch->end_ns, span))
            gg_intervals_add(&merged, (struct gg_interval){batch->begin_ns, batch->end_ns});
    }
    gg_intervals_merge(&merged);
    return merged;
}

/* One frame's work is taken, and not the sum: when the CPU stalls, the GPU goes on through a queue
 * of ordinary frames, which is no cause. */
struct gg_gpu_work gg_work_on_gpu(const struct gg_work *work, const struct gg_frame *frame,
                                  double usual_ms)
{
    const struct gg_interval span = span_of_interest(frame, usual_ms);
    struct gg_intervals all = merge_batches(work, span, 0, UINT32_MAX);
    struct gg_gpu_work most = {.known = work->untimed_until_ns < frame->begin_ns,
                               .usual_ms = usual_cover_ms(&all, frame, usual_ms)};
    free(all.items);

    const uint32_t first = frame->link_frame - frame->merged_before;
    for (uint32_t earlier = 0; earlier < MAX_FRAMES_IN_FLIGHT; earlier++) {
        struct gg_intervals own = merge_batches(work, span, first - earlier,
                                                earlier ? first - earlier : frame->link_frame);
        const double ms = cover_in_frame_ms(&own, frame);
        /* The frame did not wait for work that went on long after it. */
        if (ms > most.ms && own.items[own.count - 1].end_ns <= frame->end_ns + to_ns(usual_ms)) {
            most.ms = ms;
            most.begin_ns = own.items[0].begin_ns;
            most.end_ns = own.items[own.count - 1].end_ns;
            most.frames_earlier = earlier;
        }
        free(own.items);
    }
    return most;
}

static enum gg_call_group group_of(uint32_t kind)
{
    return GG_IS_COMPILE(kind)      ? GG_COMPILING
           : GG_IS_ALLOCATION(kind) ? GG_ALLOCATING
                                    : GG_WAITING_FOR_GPU;
}

struct gg_call_total gg_work_in_calls(const struct gg_work *work, const struct gg_frame *frame,
                                      double usual_ms, uint32_t thread, enum gg_call_group group)
{
    const struct gg_interval span = span_of_interest(frame, usual_ms);
    struct gg_call_total total = {0};
    struct gg_intervals merged = {0};
    uint64_t kind_ns[GG_CALL_KINDS] = {0}, kind_counts[GG_CALL_KINDS] = {0}, last_ns = 0;
    for (size_t i = 0; i < GG_MIN(work->call_count, GG_KEPT_CALLS); i++) {
        const struct gg_call *call = &work->calls[i].call;
        if (work->calls[i].thread != thread || group_of(call->kind) != group ||
            !overlaps(call->begin_ns, call->end_ns, span))
            continue;
        gg_intervals_add(&merged, (struct gg_interval){call->begin_ns, call->end_ns});
        if (call->end_ns <= frame->begin_ns)
            continue;
        kind_counts[call->kind] += call->count;
        kind_ns[call->kind] += call->end_ns - call->begin_ns;
        total.bytes += call->bytes;
        last_ns = GG_MAX(last_ns, call->end_ns);
        if (kind_ns[call->kind] >= kind_ns[total.longest_kind])
            total.longest_kind = call->kind;
    }
    total.count = kind_counts[total.longest_kind];
    gg_intervals_merge(&merged);
    total.ms = cover_in_frame_ms(&merged, frame);
    total.usual_ms = usual_cover_ms(&merged, frame, usual_ms);
    total.ended_before_ms = gg_milliseconds(frame->end_ns) - gg_milliseconds(last_ns);
    free(merged.items);
    return total;
}

static uint64_t time_in_frame_ns(const struct gg_call *call, const struct gg_frame *frame)
{
    const struct gg_interval part =
        gg_interval_clip((struct gg_interval){call->begin_ns, call->end_ns},
                         (struct gg_interval){frame->begin_ns, frame->end_ns});
    return part.end_ns - part.begin_ns;
}

uint32_t gg_work_longest_caller(const struct gg_work *work, const struct gg_frame *frame)
{
    uint64_t longest_ns = 0;
    uint32_t thread = 0;
    for (size_t i = 0; i < GG_MIN(work->call_count, GG_KEPT_CALLS); i++) {
        const uint64_t ns = time_in_frame_ns(&work->calls[i].call, frame);
        if (ns > longest_ns && group_of(work->calls[i].call.kind) != GG_WAITING_FOR_GPU) {
            longest_ns = ns;
            thread = work->calls[i].thread;
        }
    }
    return thread;
}

bool gg_work_is_sole_caller(const struct gg_work *work, const struct gg_frame *frame,
                            uint32_t thread, enum gg_call_group group)
{
    bool calls = false;
    for (size_t i = 0; i < GG_MIN(work->call_count, GG_KEPT_CALLS); i++) {
        const struct gg_kept_call *kept = &work->calls[i];
        if (group_of(kept->call.kind) != group || !time_in_frame_ns(&kept->call, frame))
            continue;
        if (kept->thread != thread)
            return false;
        calls = true;
    }
    return calls;
}

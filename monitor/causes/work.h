/* A game's latest timed calls and GPU batches. They are kept by their time, since work that delays
 * a frame often belongs to an earlier one. */
#pragma once

#include "common/frame/frame.h"
#include "common/protocol/protocol.h"
#include "monitor/causes/facts.h"

#define GG_KEPT_CALLS 4096u
#define GG_KEPT_BATCHES 4096u
#define GG_KEPT_PRESENTS 256u

/* Initialise with zeros. The counts are of all that was ever added. */
struct gg_work {
    uint64_t call_count, batch_count;
    uint64_t untimed_until_ns; /* GPU work before this may be missing */
    uint64_t presents_ns[GG_KEPT_PRESENTS];
    struct gg_kept_call {
        struct gg_call call;
        uint32_t thread;
    } calls[GG_KEPT_CALLS];
    struct gg_kept_batch {
        uint64_t begin_ns, end_ns;
        uint32_t frame;
    } batches[GG_KEPT_BATCHES];
};

/* Takes any event of the link that presents. `device_flags` are enum gg_device_flag. */
void gg_work_add(struct gg_work *work, const struct gg_event *event, uint32_t device_flags);
/* `usual_ms` is the usual frame time. */
struct gg_gpu_work gg_work_on_gpu(const struct gg_work *work, const struct gg_frame *frame,
                                  double usual_ms);
struct gg_call_total gg_work_in_calls(const struct gg_work *work, const struct gg_frame *frame,
                                      double usual_ms, uint32_t thread, enum gg_call_group group);
/* The thread of the longest compile or allocation in the frame, or 0. */
uint32_t gg_work_longest_caller(const struct gg_work *work, const struct gg_frame *frame);
/* True if the frame has calls of this group, and all are the thread's. */
bool gg_work_is_sole_caller(const struct gg_work *work, const struct gg_frame *frame,
                            uint32_t thread, enum gg_call_group group);

/* Words a cause's evidence. It has no commas, so that a log's cell needs no quotes. */
#pragma once

#include "common/base/macros.h"
#include "common/frame/cause.h"
#include "monitor/causes/facts.h"

struct gg_figure {
    char text[32];
};

/* A whole number, with a decimal only below 10. */
struct gg_figure gg_figure(double number);

/* These append to the evidence. Text that does not fit whole is left out. */
void gg_evidence_add(struct gg_stutter *stutter, const char *format, ...) GG_PRINTF(2, 3);
void gg_evidence_add_calls(struct gg_stutter *stutter, const struct gg_call_total *calls,
                           const char *thread);
void gg_evidence_add_gpu(struct gg_stutter *stutter, const struct gg_gpu_work *gpu);
void gg_evidence_add_faults(struct gg_stutter *stutter, const struct gg_own_thread *thread,
                            double ms);

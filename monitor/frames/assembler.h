/* Groups one link's events by present, and delivers each frame once all its events arrive. */
#pragma once

#include "monitor/frames/builder.h"

/* A frame waits for its batches and promised fields for at most this many frames, or this long. */
#define GG_ASSEMBLER_WINDOW 256u
#define GG_BATCH_TIMEOUT_NS UINT64_C(10000000000)
/* A frame waits this long for its own screen time and the next shown frame's. */
#define GG_SCREEN_TIMEOUT_NS UINT64_C(1000000000)

struct gg_assembler;

struct gg_assembler_totals {
    uint64_t presents;
    uint64_t last_present_ns;
    uint32_t promised_fields; /* the union over all presents so far */
    uint64_t invalid_events;
    uint64_t hud_batches;
    uint64_t hud_gpu_ns;
    uint32_t next_frame; /* the link's frame number that follows the last delivered present */
    bool several_windows;
};

/* Receives frames in order. The receiver fills in each frame's number, CPU time and limit. */
typedef void gg_frame_receiver(void *context, const struct gg_frame *frame,
                               const struct gg_frame_load *load);

struct gg_assembler *gg_assembler_create(gg_frame_receiver *receive, void *context);
void gg_assembler_destroy(struct gg_assembler *assembler);
/* `flags` are enum gg_device_flag. Without GG_DEVICE_TIMESTAMPS, frames have no GPU times. */
void gg_assembler_set_device(struct gg_assembler *assembler, uint32_t flags);
/* Makes the OpenGL assembler take its busy time from the batches of Zink's Vulkan link, and that
 * link's screen times where it has none of its own. */
void gg_assembler_use_zink_batches(struct gg_assembler *opengl, struct gg_assembler *vulkan);
/* Ignores events that do not concern frames. Delivers frames only to make room for newer ones. */
void gg_assembler_add(struct gg_assembler *assembler, const struct gg_event *event,
                      uint64_t now_ns);
/* Delivers the frames that are complete or have timed out. UINT64_MAX delivers them all. */
void gg_assembler_deliver(struct gg_assembler *assembler, uint64_t now_ns);
/* The time of the latest present, delivered or not, that is not known to have failed; or 0. */
uint64_t gg_assembler_shown_ns(const struct gg_assembler *assembler);
const struct gg_assembler_totals *gg_assembler_totals(const struct gg_assembler *assembler);

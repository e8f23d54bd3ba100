/* Puts one link's presents and batches together into frames. */
#pragma once

#include "hud/protocol.h"
#include "monitor/frame.h"

#include <stdbool.h>

/* A frame's batches are given up after this many later frames, or this long. */
#define GG_ASSEMBLER_WINDOW 256u
#define GG_BATCH_PATIENCE_NS UINT64_C(10000000000)
#define GG_MOST_BATCHES_IN_FRAME 16384u

struct gg_assembler;

struct gg_assembler_totals {
    uint64_t presents;
    uint64_t last_present_ns;
    uint64_t invalid_events;
    uint64_t hud_batches;
    uint64_t hud_gpu_ns;
    uint32_t next_frame; /* the one after the last that was delivered */
};

/* Frames are delivered in order. Their `number` is left to the receiver. */
typedef void gg_frame_receiver(void *context, const struct gg_frame *frame);

struct gg_assembler *gg_assembler_create(gg_frame_receiver *receive, void *context);
void gg_assembler_destroy(struct gg_assembler *assembler);
/* enum gg_device_flag; without GG_DEVICE_TIMESTAMPS frames have no GPU times. */
void gg_assembler_set_device(struct gg_assembler *assembler, uint32_t flags);
/* Passes over events of other types. It delivers frames only to make room. */
void gg_assembler_add(struct gg_assembler *assembler, const struct gg_event *event,
                      uint64_t now_ns);
/* Delivers the frames that are whole or overdue: all of them, for UINT64_MAX. */
void gg_assembler_deliver(struct gg_assembler *assembler, uint64_t now_ns);
const struct gg_assembler_totals *gg_assembler_totals(const struct gg_assembler *assembler);

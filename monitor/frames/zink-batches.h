/* Under Zink, OpenGL's frames are carried out by Vulkan batches that our layer times. This ring
 * keeps the latest batches, to find the busy time inside an OpenGL frame's span. */
#pragma once

#include "monitor/frames/intervals.h"

#include <stdbool.h>

#define GG_MAX_ZINK_BATCHES 4096u

/* Initialise with zeros. */
struct gg_zink_batches {
    uint64_t count;          /* of all batches ever added */
    uint64_t known_until_ns; /* Zink has one queue, so no earlier batch is still to come */
    uint64_t known_from_ns;  /* earlier batches were lost or overwritten */
    bool after_loss;
    struct gg_interval batches[GG_MAX_ZINK_BATCHES];
};

void gg_zink_batches_add(struct gg_zink_batches *zink, struct gg_interval batch);
/* Records that a batch was not timed. */
void gg_zink_batches_add_loss(struct gg_zink_batches *zink);
/* False if batches in the span are missing. */
bool gg_zink_batches_busy_ns(const struct gg_zink_batches *zink, struct gg_interval span,
                             uint64_t *busy_ns);

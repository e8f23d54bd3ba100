/* The parts of the rig for NVK, on Ampere. */
#pragma once

#include "tests/drivers/rig.h"

/* nvidia-methods.c: runs a pushbuffer. A method's data may go on in the next one. */
void nvidia_play(const uint32_t *words, uint32_t count);

/* nvk-queries.c: takes a launch descriptor (QMD). Does nothing unless it copies query results. */
void nvk_copy_query_results(uint64_t descriptor);

/* What a report of four words holds. */
struct nvidia_report {
    uint64_t value, timestamp_ns;
};

/* Puts CUPTI's timestamps on CLOCK_MONOTONIC. NVIDIA says only that they are "CPU based", so the
 * offset is bounded by cause and effect: no sample begins before sampling was started, and none
 * ends after it was decoded. */
#pragma once

#include "common/base/macros.h"

#define GG_CUPTI_SYSTEM_CLOCKS 4

/* Offsets are what must be added to a timestamp. */
struct gg_cupti_clock {
    int64_t system_offsets[GG_CUPTI_SYSTEM_CLOCKS];
    uint64_t started_ns;
    int64_t lowest;
    int64_t highest;
    int64_t recent_highest; /* by the decodes since the last check for drift */
    unsigned decodes;
    bool is_known;
    int64_t offset;
};

/* The offset of each of the system's clocks. */
void gg_cupti_read_system_offsets(int64_t offsets[GG_CUPTI_SYSTEM_CLOCKS]);
/* `started_ns` is a time just before sampling was started. */
void gg_cupti_clock_init(struct gg_cupti_clock *clock, uint64_t started_ns,
                         const int64_t system_offsets[GG_CUPTI_SYSTEM_CLOCKS]);
/* Takes in a decode that returned by `decoded_ns`, with samples stamped from `first` to `last`.
 * False if the offset cannot be found or no longer holds: sampling must then start anew. */
bool gg_cupti_clock_add(struct gg_cupti_clock *clock, uint64_t first, uint64_t last,
                        uint64_t decoded_ns);

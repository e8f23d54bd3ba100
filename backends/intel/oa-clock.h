/* Maps the low 32 bits of the OA timestamp to CLOCK_MONOTONIC. */
#pragma once

#include "common/base/macros.h"

/* Both clocks at one instant. Recordings store this struct, so its layout must stay. */
struct gg_oa_clock_pair {
    uint64_t ticks;
    uint64_t ns;
    uint64_t uncertainty_ns;
};

struct gg_oa_clock {
    struct gg_oa_clock_pair anchor; /* its time is 0 before the first pair */
    double nominal_tick_ns;
    double tick_ns;
};

void gg_oa_clock_init(struct gg_oa_clock *clock, uint64_t ticks_per_second);
bool gg_oa_clock_wants_pair(const struct gg_oa_clock *clock, uint64_t now_ns);
/* False if the GPU's clock has jumped, so that older timestamps can no longer be converted. */
bool gg_oa_clock_add_pair(struct gg_oa_clock *clock, struct gg_oa_clock_pair pair);
/* `ticks` may be up to 1/16 of the 32-bit range after the last pair; other values precede it. */
uint64_t gg_oa_clock_to_ns(const struct gg_oa_clock *clock, uint32_t ticks);

/* The layouts of OA reports. A report is a snapshot of counters that only grow, and wrap. */
#pragma once

#include "backends/intel/platform.h"

/* Where each counter's growth is summed, whatever the layout. */
enum gg_oa_slot {
    GG_OA_TICKS,  /* of the timestamp */
    GG_OA_CLOCKS, /* of the graphics core */
    GG_OA_A,
    GG_OA_B = GG_OA_A + 45,
    GG_OA_C = GG_OA_B + 8,
    GG_OA_PEC = GG_OA_C + 8,
    GG_OA_SLOTS = GG_OA_PEC + 64,
};

#define GG_OA_MAX_REPORT_SIZE 576

struct gg_oa_layout {
    size_t size;
    size_t timestamp_offset;
    uint32_t i915_format;
    uint32_t xe_format;
    uint8_t a_count;
    bool has_clocks;
    bool has_pec; /* in place of B and C */
    /* Adds the growth from one report to the next. The reports need no alignment. */
    void (*accumulate)(uint64_t *restrict totals, const uint8_t *before, const uint8_t *after);
};

const struct gg_oa_layout *gg_oa_layout_of(const struct gg_intel_platform *platform, bool media);
bool gg_oa_layout_has(const struct gg_oa_layout *layout, size_t slot);

/* The low half is enough to place a report in time. */
uint32_t gg_oa_timestamp(const struct gg_oa_layout *layout, const uint8_t *report);
/* False for a report that a context switch or a trigger caused. From Broadwell on. */
bool gg_oa_is_periodic(const uint8_t *report);

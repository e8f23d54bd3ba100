/* The OA source's counters: the slots of a report, then constants that describe the GPU. */
#pragma once

#include "backends/core/source.h"
#include "backends/intel/oa-report.h"

enum gg_oa_constant {
    GG_OA_VERSION = GG_OA_SLOTS,
    GG_OA_TIER,
    GG_OA_REVISION,
    GG_OA_TIMESTAMP_HZ,
    GG_OA_EUS,
    GG_OA_EU_THREADS,
    GG_OA_SLICES,
    GG_OA_SLICE_MASK,
    GG_OA_SLICE_STRIDE,
    GG_OA_SUBSLICES,
    GG_OA_LOW_SUBSLICES, /* in slices 0 to 3 */
    GG_OA_SUBSLICE_MASK,
    GG_OA_L3_BANKS,
    GG_OA_L3_NODES,
    GG_OA_MEMORY_QUEUES,
    GG_OA_COPY_ENGINES,
    GG_OA_COMPUTE_ENGINES,
    GG_OA_COUNTERS,
};

extern const struct gg_counter gg_oa_counters[GG_OA_COUNTERS];

/* GG_OA_COUNTERS if there is none of that name. */
size_t gg_oa_find_counter(const char *name);

/* The GPU's topology, as the driver reports it. A count or mask of 0 is unknown. */
struct gg_oa_hardware {
    const struct gg_intel_platform *platform;
    uint64_t timestamp_hz;
    uint64_t subslice_mask; /* with the platform's slice stride */
    uint64_t l3_bank_mask;
    uint32_t eus;
    uint32_t compute_engines;
    uint8_t revision;
};

/* NaN if the value is unknown, or the counter is not a constant. */
double gg_oa_constant(const struct gg_oa_hardware *hardware, size_t counter);

/* Names of the counters that come from queries in a Vulkan game's command buffers. */
#pragma once

#include "common/protocol/queries.h"

#define GG_STATISTIC_PREFIX "statistics."
#define GG_BLOCK_PREFIX "blocks."
#define GG_BLOCK_NOTE                                                                              \
    "the driver pins the GPU's clocks and idles it around each pass while it counts"

/* X(our name, RADV's name, gg_counter_sum). Ratios are weighted by cycles; a ratio that can be NaN
 * has its own sum of weights. vram_read_bytes comes last, so that it is dropped first: it needs all
 * the L2 counters of a pass. */
/* clang-format off */
#define GG_BLOCK_COUNTERS(X) \
    X(active_cycles, "GPU active cycles", GG_SUM_VALUES) \
    X(waves, "Waves", GG_SUM_VALUES) \
    X(instructions, "Instructions", GG_SUM_VALUES) \
    X(valu_instructions, "VALU Instructions", GG_SUM_VALUES) \
    X(salu_instructions, "SALU Instructions", GG_SUM_VALUES) \
    X(vmem_loads, "VMEM Load Instructions", GG_SUM_VALUES) \
    X(smem_loads, "SMEM Load Instructions", GG_SUM_VALUES) \
    X(vmem_stores, "VMEM Store Instructions", GG_SUM_VALUES) \
    X(lds_instructions, "LDS Instructions", GG_SUM_VALUES) \
    X(gds_instructions, "GDS Instructions", GG_SUM_VALUES) \
    X(valu_busy_pct_cycles, "VALU Busy", GG_SUM_WEIGHTED) \
    X(salu_busy_pct_cycles, "SALU Busy", GG_SUM_WEIGHTED) \
    X(l0_hit_pct_cycles, "L0 cache hit ratio", GG_SUM_WEIGHTED) \
    X(l0_cycles, "L0 cache hit ratio", GG_SUM_WEIGHTS) \
    X(l1_hit_pct_cycles, "L1 cache hit ratio", GG_SUM_WEIGHTED) \
    X(l1_cycles, "L1 cache hit ratio", GG_SUM_WEIGHTS) \
    X(l2_hit_pct_cycles, "L2 cache hit ratio", GG_SUM_WEIGHTED) \
    X(l2_cycles, "L2 cache hit ratio", GG_SUM_WEIGHTS) \
    X(vram_written_bytes, "VRAM write size", GG_SUM_VALUES) \
    X(vram_read_bytes, "VRAM read size", GG_SUM_VALUES)
/* clang-format on */

/* Names of the counters that come from queries in a Vulkan game's command buffers. */
#pragma once

#include "common/protocol/queries.h"

#define GG_STATISTIC_PREFIX "statistics."
#define GG_BLOCK_PREFIX "blocks."
#define GG_BLOCK_NOTE                                                                              \
    "the driver idles the GPU around each pass and normally pins the GPU's clocks; "               \
    "whatever else runs during a pass is counted too"
#define GG_ONLY_BOUNDS_WRITTEN                                                                     \
    "RADV counts a write of 64 bytes as 96; frame_vram_written_min_mib and _max_mib give the "     \
    "bounds"

/* X(our name, RADV's name, gg_counter_sum). Ratios are weighted by cycles; a ratio that can be NaN
 * has its own sum of weights. vram_read_bytes comes late, so that it is dropped first: it needs all
 * the L2 counters of a pass. */
/* clang-format off */
#define GG_BLOCK_COUNTERS(X) \
    X(active_cycles, "GPU active cycles", GG_SUM_CYCLES) \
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
    X(vram_written_max_bytes, "VRAM write size", GG_SUM_VALUES) \
    X(vram_read_bytes, "VRAM read size", GG_SUM_VALUES) \
    X(vram_written_bytes, "", GG_SUM_VALUES)

/* The same for ANV, whose names differ between chips. The first counter chooses which of Intel's
 * sets is programmed, and those that it lacks are dropped. */
#define GG_ANV_COUNTERS(X) \
    X(eu_occupancy_pct_cycles, \
      "EU Thread Occupancy|XVE Thread Occupancy|XVE Threads Occupancy All", GG_SUM_WEIGHTED) \
    X(eu_active_pct_cycles, "EU Active|XVE Active", GG_SUM_WEIGHTED) \
    X(eu_stall_pct_cycles, "EU Stall|XVE Stall", GG_SUM_WEIGHTED) \
    X(gpu_cycles, "GPU Core Clocks", GG_SUM_CYCLES) \
    X(gpu_time_ns, "GPU Time Elapsed", GG_SUM_TIME) \
    X(vs_threads, "VS Threads Dispatched", GG_SUM_VALUES) \
    X(ps_threads, "FS Threads Dispatched", GG_SUM_VALUES) \
    X(cs_threads, "CS Threads Dispatched", GG_SUM_VALUES) \
    X(input_vertices, "IA Vertex", GG_SUM_VALUES) \
    X(compute_groups, "GpGpu Threadgroup Count", GG_SUM_VALUES) \
    X(rasterized_pixels, "Rasterized Pixels", GG_SUM_VALUES) \
    X(rasterized_samples, "Rasterizer Sample Output", GG_SUM_VALUES) \
    X(hiz_failed_pixels, "Early Hi-Depth Test Fails", GG_SUM_VALUES) \
    X(early_z_failed_pixels, "Early Depth Test Fails", GG_SUM_VALUES) \
    X(written_pixels, "Samples Written", GG_SUM_VALUES) \
    X(sampler_texels, "Sampler Texels", GG_SUM_VALUES) \
    X(sampler_missed_texels, "Sampler Texels Misses", GG_SUM_VALUES) \
    X(l3_hits, "L3 Hit", GG_SUM_VALUES) \
    X(l3_misses, "L3 Miss", GG_SUM_VALUES) \
    X(mem_read_bytes, "GTI Read Throughput|GPU Memory Byte Read", GG_SUM_VALUES) \
    X(mem_written_bytes, "GTI Write Throughput|GPU Memory Byte Write", GG_SUM_VALUES)
/* clang-format on */

/* What a draw or a dispatch costs on the i915 stand-in. Its units are the vertices of all
 * instances, or the work groups. The driver's own clears and copies cost nothing. */
#pragma once

enum {
    /* Time, clocks and EU shares stop growing at PLANTED_MAX_TIMED_UNITS. The clock is 1 GHz. */
    PLANTED_NS_PER_UNIT = 5000,
    PLANTED_MAX_TIMED_UNITS = 200,
    PLANTED_DRAW_ACTIVE_PCT = 40,
    PLANTED_DRAW_STALL_PCT = 20,
    PLANTED_DRAW_OCCUPANCY_PCT = 60,
    PLANTED_DISPATCH_ACTIVE_PCT = 70,
    PLANTED_DISPATCH_STALL_PCT = 10,
    PLANTED_DISPATCH_OCCUPANCY_PCT = 90,

    /* For each vertex, under the names of Intel's counters. */
    PLANTED_VS_THREADS = 1,
    PLANTED_PS_THREADS = 50,
    PLANTED_RASTERIZED_PIXELS = 1000,
    PLANTED_HI_DEPTH_TEST_FAILS = 120,
    PLANTED_EARLY_DEPTH_TEST_FAILS = 80,
    PLANTED_SAMPLES_WRITTEN = 800,
    PLANTED_SAMPLER_TEXELS = 1600,
    PLANTED_SAMPLER_TEXEL_MISSES = 160,
    PLANTED_FRAGMENT_INVOCATIONS = 800,

    /* For each work group. */
    PLANTED_CS_THREADS = 4,
    PLANTED_COMPUTE_INVOCATIONS = 64,

    /* For each unit of either kind. Before Arc, only the set ComputeBasic has them. */
    PLANTED_BYTES_READ = 4096,
    PLANTED_BYTES_WRITTEN = 1024,
};

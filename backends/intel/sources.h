#pragma once

#include "backends/core/source.h"

extern const struct gg_source_type gg_intel_clock_source;
extern const struct gg_source_type gg_intel_driver_source;
extern const struct gg_source_type gg_intel_gt_source;
extern const struct gg_source_type gg_intel_memory_source;
extern const struct gg_source_type gg_intel_oa_source;
extern const struct gg_source_type gg_intel_pmu_source;
extern const struct gg_source_type gg_intel_rapl_source;

/* Whether the GPU's driver is i915 or xe. */
bool gg_intel_applies(const struct gpugauge_gpu *gpu);
bool gg_intel_is_xe(const struct gpugauge_gpu *gpu);
bool gg_intel_is_built_in(const struct gpugauge_gpu *gpu);

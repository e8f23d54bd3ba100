#include "backends/intel/sources.h"

const struct gg_source_type *const gg_intel_sources[] = {
    &gg_intel_clock_source, &gg_intel_gt_source,     &gg_intel_memory_source, &gg_intel_rapl_source,
    &gg_intel_pmu_source,   &gg_intel_driver_source, &gg_intel_oa_source,     NULL,
};

bool gg_intel_is_xe(const struct gpugauge_gpu *gpu)
{
    return strcmp(gpu->driver, "xe") == 0;
}

bool gg_intel_applies(const struct gpugauge_gpu *gpu)
{
    return gg_intel_is_xe(gpu) || strcmp(gpu->driver, "i915") == 0;
}

bool gg_intel_is_built_in(const struct gpugauge_gpu *gpu)
{
    return strcmp(gpu->pci_address, "0000:00:02.0") == 0;
}

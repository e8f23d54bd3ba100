#include "backends/amd/amd.h"

const struct gg_source_type *const gg_amd_sources[] = {
    &gg_amd_table_source,
    &gg_amd_smoothed_table_source,
    &gg_amd_busy_source,
    &gg_amd_memory_source,
    &gg_amd_pcie_source,
    &gg_amd_info_source,
    &gg_amd_timestamp_source,
    &gg_amd_blocks_source,
    &gg_amd_radeon_source,
    &gg_amd_level_source,
    NULL,
};

bool gg_amd_is_amdgpu(const struct gpugauge_gpu *gpu)
{
    return strcmp(gpu->driver, "amdgpu") == 0;
}

bool gg_amd_is_radeon(const struct gpugauge_gpu *gpu)
{
    return strcmp(gpu->driver, "radeon") == 0;
}

/* The sources of the amdgpu and radeon drivers. */
#pragma once

#include "backends/core/source.h"

extern const struct gg_source_type gg_amd_table_source, gg_amd_smoothed_table_source,
    gg_amd_busy_source, gg_amd_memory_source, gg_amd_pcie_source, gg_amd_info_source,
    gg_amd_timestamp_source, gg_amd_blocks_source, gg_amd_radeon_source, gg_amd_level_source;

#define GG_AMD_MIB (1024.0 * 1024.0)

bool gg_amd_is_amdgpu(const struct gpugauge_gpu *gpu);
bool gg_amd_is_radeon(const struct gpugauge_gpu *gpu);

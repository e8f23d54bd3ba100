/* Whether amdgpu's performance level holds the clocks fixed, as RADV has it do while it counts. */
#include "backends/amd/amd.h"

#define FILE_NAME "power_dpm_force_performance_level"

static const struct gg_counter counters[] = {{.name = "amd_level.clocks_pinned", .kind = GG_FLAGS}};

static void read_level(struct gg_source *source)
{
    char level[32];
    if (!gg_io_read_line(source->io, level, sizeof level, "%s/" FILE_NAME,
                         source->gpu->device_path))
        gg_source_absent_errno(source, 0, FILE_NAME);
    else if (strcmp(level, "auto") == 0)
        gg_source_set(source, 0, 0);
    else if (strncmp(level, "profile_", strlen("profile_")) == 0 || strcmp(level, "high") == 0 ||
             strcmp(level, "low") == 0)
        gg_source_set(source, 0, 1);
    else
        gg_source_absent(
            source, 0, GPUGAUGE_GAP, NULL,
            "the performance level is set by hand, and may allow one clock or several");
}

const struct gg_source_type gg_amd_level_source = {
    .name = "amd-level",
    .verified = "the real RADV on a simulated kernel; no hardware",
    .counters = counters,
    .counter_count = GG_COUNT(counters),
    .method = GPUGAUGE_HELD,
    .period_ns = 100 * GG_MILLISECOND,
    .min_period_ns = 20 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_amd_is_amdgpu,
    .open = read_level,
    .read = read_level,
};

/* amdgpu's sysfs files of one value each, apart from hwmon. */
#include "backends/amd/amd.h"

#include <stdlib.h>

#define FIRST_RDNA_ID 0x7310

static const struct gg_counter busy_counters[] = {
    {.name = "amd_busy.load_pct"},
    {.name = "amd_busy.memory_load_pct"},
    {.name = "amd_busy.video_load_pct"},
};
static const char *const busy_files[] = {"gpu_busy_percent", "mem_busy_percent",
                                         "vcn_busy_percent"};

static const struct gg_counter memory_counters[] = {
    {.name = "amd_memory.vram_used_mib"},
    {.name = "amd_memory.vram_total_mib", GG_CONSTANT},
    {.name = "amd_memory.visible_vram_used_mib"},
    {.name = "amd_memory.visible_vram_total_mib", GG_CONSTANT},
    {.name = "amd_memory.gtt_used_mib"},
    {.name = "amd_memory.gtt_total_mib", GG_CONSTANT},
};
static const char *const memory_files[] = {
    "mem_info_vram_used",      "mem_info_vram_total", "mem_info_vis_vram_used",
    "mem_info_vis_vram_total", "mem_info_gtt_used",   "mem_info_gtt_total",
};

/* A file that fails makes only its own counter absent. */
static void read_file(struct gg_source *source, size_t counter, const char *file)
{
    bool is_busy = source->type == &gg_amd_busy_source;
    int64_t number;
    if (!gg_io_read_integer(source->io, &number, "%s/%s", source->gpu->device_path, file))
        gg_source_absent_errno(source, counter, file);
    else if (number < 0 || (is_busy && number > 100))
        gg_source_absent(source, counter, GPUGAUGE_UNSUPPORTED, NULL, "%s is out of range", file);
    else
        gg_source_set(source, counter, (double)number / (is_busy ? 1 : GG_AMD_MIB));
}

/* While the sampler is being prepared, nothing is wanted yet, so try every file. */
static void read_files(struct gg_source *source, const char *const *files, size_t count)
{
    bool is_probing = !gg_source_wants(source, GG_ALL_COUNTERS);
    for (size_t i = 0; i < count; i++) {
        if (is_probing || gg_source_wants(source, i))
            read_file(source, i, files[i]);
    }
}

static void read_busy(struct gg_source *source)
{
    read_files(source, busy_files, GG_COUNT(busy_files));
}

static void read_memory(struct gg_source *source)
{
    read_files(source, memory_files, GG_COUNT(memory_files));
}

const struct gg_source_type gg_amd_busy_source = {
    .name = "amd-busy",
    .verified = "real sysfs captures",
    .note = "the firmware smooths these values",
    .counters = busy_counters,
    .counter_count = GG_COUNT(busy_counters),
    .method = GPUGAUGE_HELD,
    .period_ns = 50 * GG_MILLISECOND,
    .min_period_ns = 20 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_amd_is_amdgpu,
    .open = read_busy,
    .read = read_busy,
};

const struct gg_source_type gg_amd_memory_source = {
    .name = "amd-memory",
    .verified = "real sysfs captures",
    .counters = memory_counters,
    .counter_count = GG_COUNT(memory_counters),
    .method = GPUGAUGE_HELD,
    .period_ns = 100 * GG_MILLISECOND,
    .needs_gpu = true,
    .applies = gg_amd_is_amdgpu,
    .open = read_memory,
    .read = read_memory,
};

/* pcie_bw counts packets, not bytes, and each read sleeps for the second that it counts. */
static const struct gg_counter pcie_counters[] = {
    {"amd_pcie.received_packets_hz", GG_LEVEL, GG_SECOND},
    {"amd_pcie.sent_packets_hz", GG_LEVEL, GG_SECOND},
};

static void open_pcie(struct gg_source *source)
{
    /* Older kernels have the file on RDNA cards too, but do not implement it there. */
    if (source->gpu->device_id < FIRST_RDNA_ID &&
        gg_io_exists(source->io, "%s/pcie_bw", source->gpu->device_path))
        gg_source_offer(source, GG_ALL_COUNTERS);
}

static void read_pcie(struct gg_source *source)
{
    char line[96];
    if (!gg_io_read_line(source->io, line, sizeof line, "%s/pcie_bw", source->gpu->device_path)) {
        gg_source_absent_errno(source, GG_ALL_COUNTERS, "pcie_bw");
        return;
    }
    char *end = line;
    for (size_t i = 0; i < GG_COUNT(pcie_counters); i++) {
        const char *start = end;
        unsigned long long packets = strtoull(start, &end, 10);
        if (end != start && packets != UINT64_MAX)
            gg_source_set(source, i, (double)packets);
    }
}

const struct gg_source_type gg_amd_pcie_source = {
    .name = "amd-pcie",
    .verified = "our fake kernel only",
    .counters = pcie_counters,
    .counter_count = GG_COUNT(pcie_counters),
    .method = GPUGAUGE_HELD,
    .period_ns = GG_SECOND,
    .min_period_ns = GG_SECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_amd_is_amdgpu,
    .open = open_pcie,
    .read = read_pcie,
};

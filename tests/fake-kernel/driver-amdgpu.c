/* amdgpu's INFO ioctl and fdinfo, modelled on amdgpu_kms.c and amdgpu_fdinfo.c. */
#include "tests/fake-kernel/amd.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <string.h>

#define MAX_REGISTERS 128

/* The offsets that may be read, and the families that allow them. */
static const struct {
    uint32_t first, last, first_family, last_family;
} allowed[] = {
    {0x2002, 0x2002, 110, 999}, {0x2004, 0x2006, 110, 999}, {0x200e, 0x200f, 120, 999},
    {0x2084, 0x2089, 120, 999}, {0x219c, 0x219e, 110, 999}, {0x21a0, 0x21a0, 110, 999},
    {0x263e, 0x263e, 110, 999}, {0x0393, 0x0394, 110, 135}, {0x09d8, 0x09d8, 110, 135},
    {0x263d, 0x263d, 110, 135}, {0x2644, 0x2673, 110, 135}, {0xa0d4, 0xa0d5, 110, 135},
};

/* Queries that give one number. A rate is added up from when the GPU was plugged in. */
static const struct {
    uint32_t query, sensor;
    const char *key;
    double factor;
    size_t size;
    bool is_rate;
} numbers[] = {
    {AMDGPU_INFO_NUM_BYTES_MOVED, 0, "moved_mib_s", FAKE_MIB, 8, true},
    {AMDGPU_INFO_NUM_EVICTIONS, 0, "evictions_hz", 1, 8, true},
    {AMDGPU_INFO_NUM_VRAM_CPU_PAGE_FAULTS, 0, "cpu_faults_hz", 1, 8, true},
    {AMDGPU_INFO_VRAM_LOST_COUNTER, 0, "vram_losses", 1, 4, false},
    {AMDGPU_INFO_VRAM_USAGE, 0, "vram_used_mib", FAKE_MIB, 8, false},
    {AMDGPU_INFO_GTT_USAGE, 0, "gtt_used_mib", FAKE_MIB, 8, false},
    {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_GFX_SCLK, "clock_mhz", 1, 4, false},
    {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_GFX_MCLK, "mem_clock_mhz", 1, 4, false},
    {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_GPU_TEMP, "temp_c", 1000, 4, false},
    {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_GPU_LOAD, "load_pct", 1, 4, false},
    {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_GPU_AVG_POWER, "power_w", 1, 4, false},
    {AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_VDDGFX, "voltage_mv", 1, 4, false},
};

static long reply(const struct drm_amdgpu_info *info, const void *answer, size_t size)
{
    memcpy((void *)(uintptr_t)info->return_pointer, answer, GG_MIN(size, info->return_size));
    return 0;
}

static uint64_t scaled(const struct fake_gpu *gpu, const char *key, double factor)
{
    return (uint64_t)(fake_amd_value(gpu, key) * factor);
}

static long read_registers(struct fake_gpu *gpu, const struct drm_amdgpu_info *info)
{
    uint32_t values[MAX_REGISTERS];
    uint64_t family = scaled(gpu, "family", 1);
    if (info->read_mmr_reg.count > MAX_REGISTERS)
        return -EINVAL;
    for (uint32_t i = 0; i < info->read_mmr_reg.count; i++) {
        uint32_t offset = info->read_mmr_reg.dword_offset + i;
        bool is_allowed = false;
        for (size_t j = 0; j < GG_COUNT(allowed); j++)
            is_allowed |= offset >= allowed[j].first && offset <= allowed[j].last &&
                          family >= allowed[j].first_family && family <= allowed[j].last_family;
        if (!is_allowed)
            return -EFAULT;
        values[i] = fake_amd_read_register(gpu, offset);
    }
    return reply(info, values, info->read_mmr_reg.count * sizeof *values);
}

static long describe_device(const struct fake_gpu *gpu, const struct drm_amdgpu_info *info)
{
    struct drm_amdgpu_info_device device = {
        .device_id = gpu->device_id,
        .family = (uint32_t)scaled(gpu, "family", 1),
        .num_shader_engines = 1,
        .gpu_counter_freq = (uint32_t)scaled(gpu, "timestamp_khz", 1),
        .max_engine_clock = scaled(gpu, "max_clock_mhz", 1000),
        .max_memory_clock = scaled(gpu, "max_mem_clock_mhz", 1000),
        .cu_active_number = (uint32_t)scaled(gpu, "compute_units", 1),
        .ids_flags = scaled(gpu, "apu", AMDGPU_IDS_FLAGS_FUSION),
        .virtual_address_offset = 1 << 21,
        .virtual_address_max = UINT64_C(1) << 47,
        .virtual_address_alignment = FAKE_PAGE_SIZE,
        .vram_bit_width = (uint32_t)scaled(gpu, "bus_bits", 1),
    };
    return reply(info, &device, sizeof device);
}

static long give_number(const struct fake_gpu *gpu, const struct drm_amdgpu_info *info)
{
    bool is_sensor = info->query == AMDGPU_INFO_SENSOR;
    for (size_t i = 0; i < GG_COUNT(numbers); i++) {
        const char *key = numbers[i].key;
        if (numbers[i].query != info->query ||
            (is_sensor && numbers[i].sensor != info->sensor_info.type))
            continue;
        fake_note("%s", key);
        if (strstr(fake_text(gpu, "lacks", ""), key) ||
            (is_sensor && fake_value(gpu, "firmware_fails", 0)))
            break;
        double value = numbers[i].is_rate
                           ? fake_integral(gpu, key, gpu->plugged_ns, fake_now_ns(), 0)
                           : fake_amd_value(gpu, key);
        return reply(info, &(uint64_t){(uint64_t)(value * numbers[i].factor)}, numbers[i].size);
    }
    return -EINVAL;
}

static long answer(struct fake_gpu *gpu, unsigned long request, void *argument)
{
    const struct drm_amdgpu_info *info = argument;
    if (request != DRM_IOCTL_AMDGPU_INFO) {
        fake_note("command");
        return -EINVAL;
    }
    if (!info->return_size || !info->return_pointer)
        return -EINVAL;
    uint64_t vram = scaled(gpu, "vram_total_mib", FAKE_MIB);
    uint64_t gtt = scaled(gpu, "gtt_total_mib", FAKE_MIB);
    switch (info->query) {
    case AMDGPU_INFO_ACCEL_WORKING:
        return reply(info, &(uint32_t){1}, sizeof(uint32_t));
    case AMDGPU_INFO_DEV_INFO:
        return describe_device(gpu, info);
    case AMDGPU_INFO_HW_IP_INFO: {
        uint32_t version = (uint32_t)scaled(gpu, "gfx_version", 1);
        uint32_t engine[8] = {version >> 16, [6] = !fake_value(gpu, "compute_only", 0), version};
        return reply(info, engine, sizeof engine);
    }
    case AMDGPU_INFO_READ_MMR_REG:
        return read_registers(gpu, info);
    case AMDGPU_INFO_TIMESTAMP: {
        double ms = (double)(fake_now_ns() - gpu->plugged_ns) / 1e6;
        return reply(info, &(uint64_t){scaled(gpu, "timestamp_khz", ms)}, sizeof(uint64_t));
    }
    case AMDGPU_INFO_VRAM_GTT: {
        struct drm_amdgpu_info_vram_gtt sizes = {vram, vram, gtt};
        return reply(info, &sizes, sizeof sizes);
    }
    case AMDGPU_INFO_MEMORY: {
        struct drm_amdgpu_memory_info memory = {.vram.total_heap_size = vram,
                                                .gtt.total_heap_size = gtt};
        return reply(info, &memory, sizeof memory);
    }
    default:
        return give_number(gpu, info);
    }
}

static void show_client(struct fake_gpu *gpu, FILE *page)
{
    fprintf(page, "drm-memory-vram:\t%.0f KiB\n", 1024 * fake_amd_value(gpu, "game_vram_mib"));
    fprintf(page, "drm-memory-gtt: \t%.0f KiB\n", 1024 * fake_amd_value(gpu, "game_gtt_mib"));
    double busy_ns = 1e7 * fake_integral(gpu, "game_load_pct", gpu->plugged_ns, fake_now_ns(), 0);
    if (busy_ns > 0)
        fprintf(page, "drm-engine-gfx:\t%.0f ns\n", busy_ns);
}

const struct fake_driver fake_amdgpu_driver = {
    .name = "amdgpu",
    .version_major = 3,
    .version_minor = 61,
    .plug = fake_amdgpu_plug,
    .show = fake_amdgpu_show,
    .ioctl = answer,
    .fdinfo = show_client,
};

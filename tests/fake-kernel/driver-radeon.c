/* The radeon driver, modelled on radeon_kms.c. `generation` is 5 (before GCN), 6 or 7. */
#include "tests/fake-kernel/amd.h"

#include <errno.h>
#include <radeon_drm.h>
#include <string.h>

static const struct {
    uint32_t request;
    const char *key;
    double factor;
    size_t size;
} numbers[] = {
    {RADEON_INFO_VRAM_USAGE, "vram_used_mib", FAKE_MIB, 8},
    {RADEON_INFO_GTT_USAGE, "gtt_used_mib", FAKE_MIB, 8},
    {RADEON_INFO_CURRENT_GPU_SCLK, "clock_mhz", 1, 4},
    {RADEON_INFO_CURRENT_GPU_MCLK, "mem_clock_mhz", 1, 4},
    {RADEON_INFO_MAX_SCLK, "max_clock_mhz", 1000, 4},
};

static void plug(struct fake_gpu *gpu)
{
    fake_add_file(gpu, "radeon\n", "hwmon/hwmon0/name");
    fake_add_live_file(gpu, "temp1_input", "hwmon/hwmon0/temp1_input");
}

static int show(struct fake_gpu *gpu, const char *name, FILE *page)
{
    (void)name;
    return fake_is_asleep(gpu) ? -EINVAL
                               : fprintf(page, "%.0f\n", 1000 * fake_amd_value(gpu, "temp_c"));
}

static long give_tile_modes(void *value, bool has_them, size_t count)
{
    if (has_them)
        memset(value, 0, count * sizeof(uint32_t));
    return has_them ? 0 : -EINVAL;
}

static long give_info(struct fake_gpu *gpu, uint32_t request, uint32_t *value)
{
    double generation = fake_value(gpu, "generation", 6);
    if (request == RADEON_INFO_SI_TILE_MODE_ARRAY)
        return give_tile_modes(value, generation >= 6, 32);
    if (request == RADEON_INFO_CIK_MACROTILE_MODE_ARRAY)
        return give_tile_modes(value, generation >= 7, 16);
    if (request == RADEON_INFO_READ_REG && (*value == 0x8010 || *value == 0x8008)) {
        *value = fake_amd_read_register(gpu, *value / 4);
        return 0;
    }
    for (size_t i = 0; i < GG_COUNT(numbers); i++) {
        if (numbers[i].request != request)
            continue;
        uint64_t number = (uint64_t)(fake_amd_value(gpu, numbers[i].key) * numbers[i].factor);
        memcpy(value, &number, numbers[i].size);
        return 0;
    }
    return -EINVAL;
}

static long answer(struct fake_gpu *gpu, unsigned long request, void *argument)
{
    if (request == DRM_IOCTL_RADEON_GEM_INFO) {
        struct drm_radeon_gem_info *sizes = argument;
        sizes->gart_size = (uint64_t)(fake_amd_value(gpu, "gtt_total_mib") * FAKE_MIB);
        sizes->vram_size = (uint64_t)(fake_amd_value(gpu, "vram_total_mib") * FAKE_MIB);
        sizes->vram_visible = sizes->vram_size;
        return 0;
    }
    const struct drm_radeon_info *info = argument;
    return request == DRM_IOCTL_RADEON_INFO
               ? give_info(gpu, info->request, (uint32_t *)(uintptr_t)info->value)
               : -EINVAL;
}

const struct fake_driver fake_radeon_driver = {
    .name = "radeon",
    .version_major = 2,
    .version_minor = 50,
    .plug = plug,
    .show = show,
    .ioctl = answer,
};

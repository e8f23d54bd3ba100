#include "tests/fake-kernel/amd.h"

#include <math.h>
#include <string.h>

/* From RDNA3 on, the driver's maximum is the advertised game clock, which real clocks pass. */
#define RDNA3 0x0b0000
#define NAVI31_GAME_CLOCK_MHZ 2371

static const struct {
    const char *key;
    double value;
} defaults[] = {
    {"family", 143},          {"gfx_version", 0x0a0300},
    {"compute_units", 60},    {"bus_bits", 256},
    {"max_clock_mhz", 2475},  {"max_mem_clock_mhz", 1000},
    {"timestamp_khz", 1e5},   {"vram_total_mib", 16368},
    {"gtt_total_mib", 15971}, {"vram_used_mib", 780},
    {"gtt_used_mib", 476},    {"clock_mhz", 500},
    {"mem_clock_mhz", 96},    {"temp_c", 40},
    {"hotspot_c", 45},        {"mem_temp_c", 42},
    {"power_w", 9},           {"voltage_mv", 775},
};

double fake_amd_value(const struct fake_gpu *gpu, const char *key)
{
    double fallback = 0;
    for (size_t i = 0; i < GG_COUNT(defaults); i++) {
        if (strcmp(defaults[i].key, key) == 0)
            fallback = defaults[i].value;
    }
    if (strcmp(key, "max_clock_mhz") == 0 && fake_value(gpu, "gfx_version", 0) >= RDNA3)
        fallback = NAVI31_GAME_CLOCK_MHZ;
    return fake_value(gpu, key, fallback);
}

uint32_t fake_amd_read_register(struct fake_gpu *gpu, uint32_t dword_offset)
{
    fake_note("register %#x", dword_offset);
    if (fake_value(gpu, "powered_off", 0))
        return UINT32_MAX;
    /* Golden-ratio steps spread evenly over [0, 1), so even a few reads match the scripted
     * share. */
    static double phases[16];
    double *phase = &phases[dword_offset % GG_COUNT(phases)];
    *phase = fmod(*phase + (sqrt(5) - 1) / 2, 1);
    uint32_t value = 0;
    for (unsigned bit = 0; bit < 32; bit++) {
        char key[32];
        snprintf(key, sizeof key, "%#x:%u", dword_offset, bit);
        value |= (uint32_t)(100 * *phase < fake_value(gpu, key, 0)) << bit;
    }
    return value;
}

#include "backends/core/throttle.h"
#include "backends/amd/table.h"

#include <math.h>

/* A limit that affects only the CPU cores is not a GPU throttle reason. */
#define CPU_ONLY 0
#define NEAR_LIMIT_C 10
#define MIN_HOTSPOT_LIMIT_C 100

/* One row for each flag name (`words`) of the metric amd_throttlers, in the same order. */
static const struct {
    uint8_t first, count, reason;
} groups[] = {
    {GG_AMD_PPT, 4, GG_THROTTLE_POWER},
    {GG_AMD_SPL, 1, GG_THROTTLE_POWER},
    {GG_AMD_FAST_PPT, 1, GG_THROTTLE_POWER},
    {GG_AMD_SLOW_PPT, 2, GG_THROTTLE_POWER},
    {GG_AMD_TDC_GFX, 5, GG_THROTTLE_CURRENT},
    {GG_AMD_EDC_GFX, 2, GG_THROTTLE_CURRENT},
    {GG_AMD_EDC_CPU, 1, CPU_ONLY},
    {GG_AMD_HOT_GPU, 1, GG_THROTTLE_THERMAL},
    {GG_AMD_HOT_CPU, 1, CPU_ONLY},
    {GG_AMD_HOT_MEMORY, 1, GG_THROTTLE_THERMAL},
    {GG_AMD_HOT_EDGE, 1, GG_THROTTLE_THERMAL},
    {GG_AMD_HOT_SPOT, 1, GG_THROTTLE_THERMAL},
    {GG_AMD_HOT_SOC, 1, GG_THROTTLE_THERMAL},
    {GG_AMD_HOT_REGULATOR, 8, GG_THROTTLE_THERMAL},
    {GG_AMD_PROCHOT_CPU, 2, GG_THROTTLE_THERMAL},
    {GG_AMD_PPM, 2, GG_THROTTLE_OTHER},
};

/* The throttler that each bit of an APU's own throttle status word stands for. */
static const uint8_t apu_word[] = {
    GG_AMD_SPL,         GG_AMD_FAST_PPT, GG_AMD_SLOW_PPT, GG_AMD_APU_PPT, GG_AMD_HOT_CPU,
    GG_AMD_HOT_GPU,     GG_AMD_HOT_SOC,  GG_AMD_TDC_VDD,  GG_AMD_TDC_SOC, GG_AMD_PROCHOT_CPU,
    GG_AMD_PROCHOT_GFX, GG_AMD_EDC_CPU,  GG_AMD_EDC_GFX,
};

static bool find_throttlers(const struct gg_amd_table *table, const struct gg_amd_table *previous,
                            uint64_t *throttlers)
{
    double word = table->values[GG_AMD_THROTTLE_WORD];
    *throttlers = 0;
    if (table->has_throttlers) {
        *throttlers = table->throttlers;
    } else if (table->chip.has_apu_throttle_word && !isnan(word)) {
        for (size_t i = 0; i < GG_COUNT(apu_word); i++)
            *throttlers |= ((uint64_t)word >> i & 1) << apu_word[i];
    } else if (table->counted_throttlers && previous) {
        /* A throttler was active if its residency grew. A decrease is a reset. */
        for (size_t i = 0; i < GG_COUNT(table->residency); i++)
            *throttlers |= (uint64_t)(table->residency[i] > previous->residency[i]) << i;
        *throttlers &= table->counted_throttlers;
    } else {
        return false;
    }
    return true;
}

void gg_amd_decode_throttling(struct gg_amd_table *table, const struct gg_amd_table *previous,
                              double hotspot_limit_c)
{
    uint64_t throttlers;
    if (!find_throttlers(table, previous, &throttlers))
        return;
    double limit_c = hotspot_limit_c > 0 ? hotspot_limit_c : MIN_HOTSPOT_LIMIT_C;
    if (table->chip.has_false_hotspot_bit &&
        table->values[GG_AMD_HOTSPOT_TEMP] < limit_c - NEAR_LIMIT_C)
        throttlers &= ~(UINT64_C(1) << GG_AMD_HOT_SPOT);

    unsigned words = 0;
    unsigned reasons = 0;
    for (size_t i = 0; i < GG_COUNT(groups); i++) {
        uint64_t mask = ((UINT64_C(1) << groups[i].count) - 1) << groups[i].first;
        if (throttlers & mask) {
            words |= 1U << i;
            reasons |= groups[i].reason;
        }
        throttlers &= ~mask;
    }
    if (throttlers) {
        words |= 1U << (GG_COUNT(groups) - 1);
        reasons |= GG_THROTTLE_OTHER;
    }
    table->values[GG_AMD_THROTTLERS] = words;
    table->values[GG_AMD_THROTTLE_REASONS] = reasons;
}

#include "backends/intel/platform.h"

#define MAX_RANGES 8

/* The first row whose ranges include the id wins. A range without an end is a single id. */
static const struct {
    struct gg_intel_platform platform;
    uint16_t ranges[MAX_RANGES][2];
} table[] = {
    {{"hsw", 750, 0, 7, 3},
     {{0x0402, 0x042e}, {0x0a02, 0x0a2e}, {0x0c02, 0x0c2e}, {0x0d02, 0x0d2e}}},
    {{"bdw", 800, 0, 7, 3}, {{0x1602, 0x163e}}},
    {{"chv", 800, 0, 7, 3}, {{0x22b0, 0x22b3}}},
    {{"sklgt1", 900, 1, 7, 3}, {{0x1902, 0x190e}, {0x1913}, {0x1915}, {0x1917}}},
    {{"sklgt2", 900, 2, 7, 3}, {{0x1912, 0x1921}}},
    {{"sklgt3", 900, 3, 7, 3}, {{0x1923, 0x192d}}},
    {{"sklgt4", 900, 4, 7, 3}, {{0x1932, 0x193d}}},
    {{"bxt", 900, 0, 6, 3}, {{0x0a84}, {0x1a84, 0x1a85}, {0x5a84, 0x5a85}}},
    {{"glk", 900, 0, 6, 3}, {{0x3184, 0x3185}}},
    {{"kblgt1", 900, 1, 7, 3}, {{0x5902, 0x590e}, {0x5913}, {0x5915}}},
    {{"kblgt2", 900, 2, 7, 3}, {{0x5912, 0x5921}, {0x87c0}}},
    {{"kblgt3", 900, 3, 7, 3}, {{0x5923, 0x5927}}},
    {{"kblgt4", 900, 4, 7, 3}, {{0x593b}}},
    {{"cflgt1", 900, 1, 7, 3},
     {{0x3e90}, {0x3e93}, {0x3e99}, {0x3e9c}, {0x3ea1}, {0x3ea4}, {0x9b21}, {0x9ba2, 0x9bac}}},
    {{"cflgt3", 900, 3, 7, 3}, {{0x3ea2}, {0x3ea5, 0x3ea8}}},
    {{"cflgt2", 900, 2, 7, 3}, {{0x3e91, 0x3ea9}, {0x87ca}, {0x9b41}, {0x9bc2, 0x9bf6}}},
    {{"cnl", 1000, 0, 7, 3}, {{0x5a40, 0x5a5c}}},
    {{"icl", 1100, 0, 7, 8}, {{0x8a50, 0x8a71}}},
    {{"ehl", 1100, 0, 7, 8}, {{0x4500}, {0x4541, 0x4571}, {0x4e51, 0x4e71}}},
    {{"tglgt1", 1200, 1, 7, 8}, {{0x9a60, 0x9a70}}},
    {{"tglgt2", 1200, 2, 7, 8}, {{0x9a40, 0x9af8}}},
    {{"rkl", 1200, 0, 7, 8}, {{0x4c80, 0x4c9a}}},
    {{"adl", 1200, 0, 7, 8}, {{0x4626, 0x46d4}, {0xa720, 0xa7ad}}},
    {{"dg1", 1210, 0, 7, 8}, {{0x4905, 0x4909}}},
    {{"acmgt1", 1255, 1, 8, 4},
     {{0x5693, 0x5695}, {0x56a5, 0x56a6}, {0x56b0, 0x56b1}, {0x56ba, 0x56bd}, {0x56c1}}},
    {{"acmgt2", 1255, 2, 8, 4}, {{0x5696, 0x5697}, {0x56a3, 0x56a4}, {0x56b2, 0x56b3}}},
    {{"acmgt3", 1255, 3, 8, 4}, {{0x5690, 0x5692}, {0x56a0, 0x56a2}, {0x56be, 0x56c2}}},
    {{"pvc", 1260, 0, 8, 8}, {{0x0b69}, {0x0b6e}, {0x0bd0, 0x0be5}}},
    {{"mtlgt2", 1270, 2, 8, 4}, {{0x7d40}, {0x7d45}, {0x7d60}}},
    {{"mtlgt3", 1270, 3, 8, 4}, {{0x7d55}, {0x7dd5}}},
    /* Arrow Lake has Meteor Lake's counters, and so its tiers, but other register programs. */
    {{"arlgt1", 1270, 2, 8, 4}, {{0x7d41}, {0x7d67}, {0xb640}}},
    {{"arlgt2", 1270, 3, 8, 4}, {{0x7d51}, {0x7dd1}}},
    {{"bmg", 2001, 0, 8, 4}, {{0xe202, 0xe223}}},
    {{"lnl", 2004, 0, 8, 4}, {{0x6420}, {0x64a0}, {0x64b0}}},
    {{"ptl", 3000, 1, 10, 6}, {{0xb090}, {0xb0a0}, {0xfd80, 0xfd81}}},
    {{"ptl", 3000, 2, 10, 6}, {{0xb080, 0xb08f}, {0xb0b0}}},
};

const struct gg_intel_platform *gg_intel_find_platform(uint16_t device_id)
{
    for (size_t row = 0; row < GG_COUNT(table); row++) {
        for (size_t i = 0; i < MAX_RANGES && table[row].ranges[i][0]; i++) {
            const uint16_t *range = table[row].ranges[i];
            if (device_id >= range[0] && device_id <= GG_MAX(range[0], range[1]))
                return &table[row].platform;
        }
    }
    return NULL;
}

const struct gg_intel_platform *gg_intel_platform_at(size_t index)
{
    return index < GG_COUNT(table) ? &table[index].platform : NULL;
}

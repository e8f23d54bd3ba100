#include "backends/amd/layouts.h"

/* clang-format off */
#define FIELD(location, target, encoding, width, count) \
    {location, GG_AMD_##target, GG_AMD_##encoding, width, count}
#define U8(location, target, encoding) FIELD(location, target, encoding, 1, 1)
#define U16(location, target, encoding) FIELD(location, target, encoding, 2, 1)
#define U32(location, target, encoding) FIELD(location, target, encoding, 4, 1)
#define U64(location, target, encoding) FIELD(location, target, encoding, 8, 1)
#define U16S(location, count, target, encoding) FIELD(location, target, encoding, 2, count)
#define ATTRIBUTE(id, target, encoding) FIELD(id, target, encoding, 0, 1)

/* Groups of fields that several revisions have, at different offsets. */
#define CARD_SENSORS(at) \
    U16(at, CHIP_TEMP, DEGREES), \
    U16((at) + 2, HOTSPOT_TEMP, DEGREES), \
    U16((at) + 4, MEMORY_TEMP, DEGREES), \
    U16((at) + 6, CORE_REGULATOR_TEMP, DEGREES), \
    U16((at) + 8, SOC_REGULATOR_TEMP, DEGREES), \
    U16((at) + 10, MEMORY_REGULATOR_TEMP, DEGREES), \
    U16((at) + 12, LOAD, ACTIVITY), \
    U16((at) + 14, MEMORY_LOAD, ACTIVITY), \
    U16((at) + 16, VIDEO_LOAD, ACTIVITY), \
    U16((at) + 18, GPU_POWER, SOCKET)
#define INSTINCT_LINK(at) \
    U16(at, PCIE_LANES, WHOLE), \
    U16((at) + 2, PCIE_SPEED, TENTHS)
#define INSTINCT_CLOCKS(at) \
    U16S(at, 8, CLOCK, WHOLE), \
    U16S((at) + 16, 4, SOC_CLOCK, WHOLE), \
    U16S((at) + 24, 4, VIDEO_CLOCK, WHOLE), \
    U16((at) + 40, MEMORY_CLOCK, WHOLE)
#define INSTINCT_RESIDENCIES(at) \
    U32(at, PROCHOT_GFX, RESIDENCY), \
    U32((at) + 4, PPT, RESIDENCY), \
    U32((at) + 8, HOT_GPU, RESIDENCY), \
    U32((at) + 12, HOT_REGULATOR, RESIDENCY), \
    U32((at) + 16, HOT_MEMORY, RESIDENCY)
#define APU_POWER(at) \
    U16(at, PACKAGE_POWER, SOCKET), \
    U16((at) + 2, CPU_POWER, THOUSANDTHS), \
    U16((at) + 4, SOC_POWER, THOUSANDTHS), \
    U16((at) + 6, GPU_POWER, THOUSANDTHS)
/* Six mean clocks, then the same six as current values, which some APUs leave out. */
#define APU_CLOCKS(at) \
    U16((at) + 12, CLOCK, WHOLE), U16(at, MEAN_CLOCK, WHOLE), \
    U16((at) + 14, SOC_CLOCK, WHOLE), U16((at) + 2, SOC_CLOCK, WHOLE), \
    U16((at) + 16, MEMORY_CLOCK, WHOLE), U16((at) + 4, MEMORY_CLOCK, WHOLE), \
    U16((at) + 18, FABRIC_CLOCK, WHOLE), U16((at) + 6, FABRIC_CLOCK, WHOLE), \
    U16((at) + 20, VIDEO_CLOCK, WHOLE), U16((at) + 8, VIDEO_CLOCK, WHOLE)

/* The mean memory clock is left out: on RDNA3 and 4 it can be twice the true one. */
static const struct gg_amd_field card[] = {
    U16(40, MEAN_CLOCK, WHOLE),
    U16(54, CLOCK, WHOLE),
    U16(56, SOC_CLOCK, WHOLE),
    U16(58, MEMORY_CLOCK, WHOLE),
    U16(60, VIDEO_CLOCK, WHOLE),
    U32(68, THROTTLE_WORD, WHOLE),
    U16(72, FAN, WHOLE),
    {0},
};

static const struct gg_amd_field v1_0[] = {
    CARD_SENSORS(16),
    U8(74, PCIE_LANES, WHOLE),
    U8(75, PCIE_SPEED, TENTHS),
    {0},
};

static const struct gg_amd_field v1_1[] = {
    CARD_SENSORS(4),
    U16(74, PCIE_LANES, WHOLE),
    U16(76, PCIE_SPEED, TENTHS),
    U16(104, SOC_VOLTAGE, WHOLE),
    U16(106, CORE_VOLTAGE, WHOLE),
    U16(108, MEMORY_VOLTAGE, WHOLE),
    U64(112, THROTTLERS, THROTTLER_BITS),
    {0},
};

static const struct gg_amd_field instinct[] = {
    U16(4, HOTSPOT_TEMP, DEGREES),
    U16(6, MEMORY_TEMP, DEGREES),
    U16(8, SOC_REGULATOR_TEMP, DEGREES),
    U16(10, GPU_POWER, SOCKET),
    U16(12, LOAD, ACTIVITY),
    U16(14, MEMORY_LOAD, ACTIVITY),
    {0},
};

/* In 1.4 and 1.5 the driver always writes a throttle word of 0. */
static const struct gg_amd_field v1_4[] = {
    U16S(16, 4, VIDEO_LOAD, ACTIVITY),
    U64(24, ENERGY, Q16),
    INSTINCT_LINK(48),
    INSTINCT_CLOCKS(240),
    {0},
};

static const struct gg_amd_field v1_5[] = {
    U16S(16, 4, VIDEO_LOAD, ACTIVITY),
    U64(88, ENERGY, Q16),
    INSTINCT_LINK(112),
    INSTINCT_CLOCKS(312),
    {0},
};

static const struct gg_amd_field v1_6[] = {
    U64(16, ENERGY, Q16),
    INSTINCT_RESIDENCIES(36),
    INSTINCT_LINK(60),
    INSTINCT_CLOCKS(264),
    {0},
};

static const struct gg_amd_field v1_7[] = {
    U64(24, ENERGY, Q16),
    INSTINCT_RESIDENCIES(44),
    INSTINCT_LINK(68),
    INSTINCT_CLOCKS(296),
    {0},
};

static const struct gg_amd_field v1_9[] = {
    ATTRIBUTE(0, HOTSPOT_TEMP, DEGREES),
    ATTRIBUTE(1, MEMORY_TEMP, DEGREES),
    ATTRIBUTE(2, SOC_REGULATOR_TEMP, DEGREES),
    ATTRIBUTE(3, GPU_POWER, SOCKET),
    ATTRIBUTE(4, LOAD, ACTIVITY),
    ATTRIBUTE(5, MEMORY_LOAD, ACTIVITY),
    ATTRIBUTE(7, ENERGY, Q16),
    ATTRIBUTE(10, PROCHOT_GFX, RESIDENCY),
    ATTRIBUTE(11, PPT, RESIDENCY),
    ATTRIBUTE(12, HOT_GPU, RESIDENCY),
    ATTRIBUTE(13, HOT_REGULATOR, RESIDENCY),
    ATTRIBUTE(14, HOT_MEMORY, RESIDENCY),
    ATTRIBUTE(16, PCIE_LANES, WHOLE),
    ATTRIBUTE(17, PCIE_SPEED, TENTHS),
    ATTRIBUTE(33, CLOCK, WHOLE),
    ATTRIBUTE(34, SOC_CLOCK, WHOLE),
    ATTRIBUTE(35, VIDEO_CLOCK, WHOLE),
    ATTRIBUTE(37, MEMORY_CLOCK, WHOLE),
    {0},
};

static const struct gg_amd_field v2_0[] = {
    U16(16, CHIP_TEMP, CENTIDEGREES),
    U16(18, SOC_TEMP, CENTIDEGREES),
    U16(40, LOAD, ACTIVITY),
    U16(42, VIDEO_LOAD, ACTIVITY),
    APU_POWER(44),
    APU_CLOCKS(68),
    U32(112, THROTTLE_WORD, WHOLE),
    {0},
};

static const struct gg_amd_field v2_1[] = {
    U16(4, CHIP_TEMP, CENTIDEGREES),
    U16(6, SOC_TEMP, CENTIDEGREES),
    U16(28, LOAD, ACTIVITY),
    U16(30, VIDEO_LOAD, ACTIVITY),
    APU_POWER(40),
    APU_CLOCKS(64),
    U32(108, THROTTLE_WORD, WHOLE),
    U64(120, THROTTLERS, THROTTLER_BITS),
    U16(154, SOC_VOLTAGE, WHOLE),
    U16(156, CORE_VOLTAGE, WHOLE),
    U16(162, CORE_CURRENT, THOUSANDTHS),
    {0},
};

static const struct gg_amd_field v3_0[] = {
    U16(4, CHIP_TEMP, CENTIDEGREES),
    U16(6, SOC_TEMP, CENTIDEGREES),
    U16(40, SKIN_TEMP, CENTIDEGREES),
    U16(42, LOAD, ACTIVITY),
    U16(44, VIDEO_LOAD, HUNDREDTHS),
    U16S(46, 8, NPU_LOAD, WHOLE),
    U16(94, DRAM_READ, WHOLE),
    U16(96, DRAM_WRITE, WHOLE),
    U16(116, NPU_POWER, THOUSANDTHS),
    U32(120, PACKAGE_POWER, SOCKET), /* the APU alone: the socket's, at 112, adds a discrete GPU */
    U32(124, GPU_POWER, THOUSANDTHS),
    U32(132, CPU_POWER, THOUSANDTHS),
    U16(174, MEAN_CLOCK, WHOLE),
    U16(176, SOC_CLOCK, WHOLE),
    U16(182, FABRIC_CLOCK, WHOLE),
    U16(184, VIDEO_CLOCK, WHOLE),
    U16(186, MEMORY_CLOCK, WHOLE),
    U16(224, CLOCK_LIMIT, WHOLE),
    U32(228, PROCHOT_GFX, RESIDENCY),
    U32(232, SPL, RESIDENCY),
    U32(236, FAST_PPT, RESIDENCY),
    U32(240, SLOW_PPT, RESIDENCY),
    U32(244, HOT_CPU, RESIDENCY),
    U32(248, HOT_GPU, RESIDENCY),
    U32(252, HOT_SOC, RESIDENCY),
    {0},
};

static const struct gg_amd_layout layouts[] = {
    {1, 0, 80, {card, v1_0}},
    {1, 1, 96, {card, v1_1}},
    {1, 2, 104, {card, v1_1}},
    {1, 3, 120, {card, v1_1}},
    {1, 4, 288, {instinct, v1_4}},
    {1, 5, 360, {instinct, v1_5}},
    {1, 6, 1664, {instinct, v1_6}},
    {1, 7, 2208, {instinct, v1_7}},
    {1, 8, 3872, {instinct, v1_7}},
    {1, 9, 0, {v1_9}},
    {2, 0, 120, {v2_0}},
    {2, 1, 120, {v2_1}},
    {2, 2, 128, {v2_1}},
    {2, 3, 152, {v2_1}},
    {2, 4, 168, {v2_1}},
    {3, 0, 264, {v3_0}},
};
/* clang-format on */

const struct gg_amd_layout *gg_amd_find_layout(unsigned format, unsigned revision)
{
    for (size_t i = 0; i < GG_COUNT(layouts); i++) {
        if (layouts[i].format == format && layouts[i].revision == revision)
            return &layouts[i];
    }
    return NULL;
}

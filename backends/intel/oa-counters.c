#include "backends/intel/oa-counters.h"

#include <math.h>

#define ONE(name)                                                                                  \
    {                                                                                              \
        "oa." name, GG_AMOUNT, 0                                                                   \
    }
#define FIVE(name) ONE(name "0"), ONE(name "1"), ONE(name "2"), ONE(name "3"), ONE(name "4")
#define EIGHT(name) FIVE(name), ONE(name "5"), ONE(name "6"), ONE(name "7")
#define TEN(name) EIGHT(name), ONE(name "8"), ONE(name "9")
#define CONSTANT(name)                                                                             \
    {                                                                                              \
        "oa." name, GG_CONSTANT, 0                                                                 \
    }

// clang-format off
const struct gg_counter gg_oa_counters[GG_OA_COUNTERS] = {
    [GG_OA_TICKS] = ONE("ticks"),
    [GG_OA_CLOCKS] = ONE("clocks"),
    [GG_OA_A] = TEN("a"), TEN("a1"), TEN("a2"), TEN("a3"), FIVE("a4"),
    [GG_OA_B] = EIGHT("b"),
    [GG_OA_C] = EIGHT("c"),
    [GG_OA_PEC] = TEN("pec"), TEN("pec1"), TEN("pec2"), TEN("pec3"), TEN("pec4"), TEN("pec5"),
                  ONE("pec60"), ONE("pec61"), ONE("pec62"), ONE("pec63"),
    [GG_OA_VERSION] = CONSTANT("version"),
    [GG_OA_TIER] = CONSTANT("tier"),
    [GG_OA_REVISION] = CONSTANT("revision"),
    [GG_OA_TIMESTAMP_HZ] = CONSTANT("timestamp_hz"),
    [GG_OA_EUS] = CONSTANT("eus"),
    [GG_OA_EU_THREADS] = CONSTANT("eu_threads"),
    [GG_OA_SLICES] = CONSTANT("slices"),
    [GG_OA_SLICE_MASK] = CONSTANT("slice_mask"),
    [GG_OA_SLICE_STRIDE] = CONSTANT("slice_stride"),
    [GG_OA_SUBSLICES] = CONSTANT("subslices"),
    [GG_OA_LOW_SUBSLICES] = CONSTANT("low_subslices"),
    [GG_OA_SUBSLICE_MASK] = CONSTANT("subslice_mask"),
    [GG_OA_L3_BANKS] = CONSTANT("l3_banks"),
    [GG_OA_L3_NODES] = CONSTANT("l3_nodes"),
    [GG_OA_MEMORY_QUEUES] = CONSTANT("memory_queues"),
    [GG_OA_COPY_ENGINES] = CONSTANT("copy_engines"),
    [GG_OA_COMPUTE_ENGINES] = CONSTANT("compute_engines"),
};
// clang-format on

size_t gg_oa_find_counter(const char *name)
{
    size_t counter = 0;
    while (counter < GG_OA_COUNTERS && strcmp(gg_oa_counters[counter].name, name) != 0)
        counter++;
    return counter;
}

/* A bit for each group of `size` bits that has any set. */
static uint64_t groups_of(uint64_t mask, unsigned size)
{
    uint64_t groups = 0;
    for (unsigned bit = 0; bit < 64; bit++)
        groups |= (mask >> bit & 1) << (bit / size);
    return groups;
}

static double unless_zero(uint64_t number)
{
    return number ? (double)number : NAN;
}

static double count_of(uint64_t mask)
{
    return unless_zero((uint64_t)__builtin_popcountll(mask));
}

/* The counts of L3 nodes, queues and copy engines follow Intel's metrics-discovery. */
double gg_oa_constant(const struct gg_oa_hardware *hardware, size_t counter)
{
    const struct gg_intel_platform *platform = hardware->platform;
    switch (counter) {
    case GG_OA_VERSION:
        return platform->version / 100.0;
    case GG_OA_TIER:
        return platform->tier;
    case GG_OA_REVISION:
        return hardware->revision;
    case GG_OA_TIMESTAMP_HZ:
        return unless_zero(hardware->timestamp_hz);
    case GG_OA_EUS:
        return unless_zero(hardware->eus);
    case GG_OA_EU_THREADS:
        return platform->eu_threads;
    case GG_OA_SLICES:
        return count_of(groups_of(hardware->subslice_mask, platform->slice_stride));
    case GG_OA_SLICE_MASK:
        return unless_zero(groups_of(hardware->subslice_mask, platform->slice_stride));
    case GG_OA_SLICE_STRIDE:
        return platform->slice_stride;
    case GG_OA_SUBSLICES:
        return count_of(hardware->subslice_mask);
    case GG_OA_LOW_SUBSLICES:
        return count_of(hardware->subslice_mask &
                        ((UINT64_C(1) << 4 * platform->slice_stride) - 1));
    case GG_OA_SUBSLICE_MASK:
        /* More bits would round the low ones away in a double. */
        return unless_zero(hardware->subslice_mask & ((UINT64_C(1) << 53) - 1));
    case GG_OA_L3_BANKS:
        return count_of(hardware->l3_bank_mask);
    case GG_OA_L3_NODES:
        return count_of(groups_of(hardware->l3_bank_mask, 4));
    case GG_OA_MEMORY_QUEUES:
        if (platform->version == 3000 && platform->tier == 1)
            return 2;
        return count_of(groups_of(hardware->l3_bank_mask, 4));
    case GG_OA_COPY_ENGINES:
        return count_of(groups_of(hardware->l3_bank_mask, 8));
    case GG_OA_COMPUTE_ENGINES:
        return unless_zero(hardware->compute_engines);
    default:
        return NAN;
    }
}

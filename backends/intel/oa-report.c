#include "backends/intel/oa-report.h"

#include <string.h>

#define LOW_BITS(count) ((UINT64_C(1) << (count)) - 1)
#define REASON_TIMER (UINT32_C(1) << 19)

/* Inlined with constant counts, each loop becomes vector code. */
#define INLINE static inline __attribute__((always_inline))

/* An ifunc resolver picks the AVX2 clone at load time, which is too early for ThreadSanitizer. */
#if defined __x86_64__ && defined __GLIBC__ && !defined __SANITIZE_THREAD__ && !defined __clang__
#define WITH_AVX2_CLONE __attribute__((target_clones("avx2", "default"))) static
#else
#define WITH_AVX2_CLONE static
#endif

INLINE uint32_t load32(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

INLINE uint64_t load64(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

INLINE void add32(uint64_t *restrict totals, const uint8_t *before, const uint8_t *after,
                  size_t offset, size_t count)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        totals[i] += load32(after + offset + 4 * i) - load32(before + offset + 4 * i);
}

/* The 40-bit counters A0 to A31 have their low words from byte 16, and their high bytes from byte
 * 160. `high_mask` is 0 for a counter that has only 32 bits. */
INLINE void add40(uint64_t *restrict totals, const uint8_t *before, const uint8_t *after,
                  const uint8_t high_mask[32])
{
    for (size_t i = 0; i < 32; i++) {
        uint32_t from = load32(before + 16 + 4 * i);
        uint32_t to = load32(after + 16 + 4 * i);
        uint8_t high = (uint8_t)(after[160 + i] - before[160 + i] - (to < from)) & high_mask[i];
        totals[i] += (uint64_t)high << 32 | (to - from);
    }
}

INLINE void add_wide_header(uint64_t *restrict totals, const uint8_t *before, const uint8_t *after)
{
    totals[GG_OA_TICKS] += (load64(after + 8) - load64(before + 8)) & LOW_BITS(56);
    totals[GG_OA_CLOCKS] += load64(after + 24) - load64(before + 24);
}

INLINE void add_broadwell_fields(uint64_t *restrict totals, const uint8_t *before,
                                 const uint8_t *after, const uint8_t high_mask[32])
{
    add32(totals + GG_OA_TICKS, before, after, 4, 1);
    add32(totals + GG_OA_CLOCKS, before, after, 12, 1);
    add40(totals + GG_OA_A, before, after, high_mask);
    add32(totals + GG_OA_A + 32, before, after, 144, 4);
    add32(totals + GG_OA_B, before, after, 192, 16);
}

WITH_AVX2_CLONE void add_haswell(uint64_t *restrict totals, const uint8_t *before,
                                 const uint8_t *after)
{
    add32(totals + GG_OA_TICKS, before, after, 4, 1);
    add32(totals + GG_OA_A, before, after, 12, 1);
    add32(totals + GG_OA_A + 1, before, after, 16, 4);
    add32(totals + GG_OA_A + 5, before, after, 32, 40 + 16);
}

#define WIDE4 0xff, 0xff, 0xff, 0xff
#define NARROW4 0, 0, 0, 0

WITH_AVX2_CLONE void add_broadwell(uint64_t *restrict totals, const uint8_t *before,
                                   const uint8_t *after)
{
    static const uint8_t high_mask[32] = {WIDE4, WIDE4, WIDE4, WIDE4, WIDE4, WIDE4, WIDE4, WIDE4};
    add_broadwell_fields(totals, before, after, high_mask);
}

/* A36 and A37 are stored in the unused high bytes of the 32-bit counters. */
WITH_AVX2_CLONE void add_alchemist(uint64_t *restrict totals, const uint8_t *before,
                                   const uint8_t *after)
{
    static const uint8_t high_mask[32] = {NARROW4, WIDE4, WIDE4,   WIDE4,
                                          WIDE4,   WIDE4, NARROW4, WIDE4};
    add_broadwell_fields(totals, before, after, high_mask);
    add32(totals + GG_OA_A + 36, before, after, 160, 1);
    add32(totals + GG_OA_A + 37, before, after, 184, 1);
}

WITH_AVX2_CLONE void add_xe2(uint64_t *restrict totals, const uint8_t *before, const uint8_t *after)
{
    add_wide_header(totals, before, after);
    for (size_t i = 0; i < 64; i++)
        totals[GG_OA_PEC + i] += load64(after + 32 + 8 * i) - load64(before + 32 + 8 * i);
}

static void add_media(uint64_t *restrict totals, const uint8_t *before, const uint8_t *after)
{
    add_wide_header(totals, before, after);
    add32(totals + GG_OA_A, before, after, 32, 8);
    add32(totals + GG_OA_B, before, after, 64, 16);
}

const struct gg_oa_layout *gg_oa_layout_of(const struct gg_intel_platform *platform, bool media)
{
    static const struct gg_oa_layout haswell = {256, 4, 5, 0, 45, false, false, add_haswell};
    static const struct gg_oa_layout broadwell = {256, 4,    10,    0x500,
                                                  36,  true, false, add_broadwell};
    static const struct gg_oa_layout alchemist = {256, 4,    12,    0x500,
                                                  38,  true, false, add_alchemist};
    static const struct gg_oa_layout xe2 = {576, 8, 0, 0x10105, 0, true, true, add_xe2};
    static const struct gg_oa_layout media_unit = {128, 8, 14, 0x204, 8, true, false, add_media};
    if (media)
        return &media_unit;
    if (platform->version >= 2000)
        return &xe2;
    if (platform->version >= 1255)
        return &alchemist;
    return platform->version >= 800 ? &broadwell : &haswell;
}

bool gg_oa_layout_has(const struct gg_oa_layout *layout, size_t slot)
{
    if (slot < GG_OA_A)
        return slot == GG_OA_TICKS || layout->has_clocks;
    if (slot < GG_OA_B)
        return slot - GG_OA_A < layout->a_count;
    return layout->has_pec == (slot >= GG_OA_PEC);
}

uint32_t gg_oa_timestamp(const struct gg_oa_layout *layout, const uint8_t *report)
{
    return load32(report + layout->timestamp_offset);
}

bool gg_oa_is_periodic(const uint8_t *report)
{
    return load32(report) & REASON_TIMER;
}

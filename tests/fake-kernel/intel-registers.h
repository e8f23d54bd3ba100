/* The registers that the kernel lets an OA config write. */
#pragma once

#include "tests/fake-kernel/intel.h"

#define FAKE_ANY_VERSION 9999

static const uint32_t fake_oa_flex_registers[7] = {0xe458, 0xe558, 0xe658, 0xe758,
                                                   0xe45c, 0xe55c, 0xe65c};

/* From i915_perf.c and xe_oa.c, for the versions from `first` to before `end`. */
static const struct fake_oa_range {
    enum fake_oa_list list;
    unsigned first, end;
    uint32_t low, high;
} fake_oa_whitelist[] = {
    {FAKE_OA_BOOLEAN, 0, 1200, 0x2710, 0x272c},
    {FAKE_OA_BOOLEAN, 0, 1200, 0x2740, 0x275c},
    {FAKE_OA_BOOLEAN, 0, 1200, 0x2770, 0x27ac},
    {FAKE_OA_BOOLEAN, 1200, FAKE_ANY_VERSION, 0x2b2c, 0x2b2c},
    {FAKE_OA_BOOLEAN, 1200, FAKE_ANY_VERSION, 0xd900, 0xd97c},
    {FAKE_OA_BOOLEAN, 1200, FAKE_ANY_VERSION, 0xdc00, 0xdc44},
    {FAKE_OA_BOOLEAN, 1255, FAKE_ANY_VERSION, 0xdc48, 0xdc48},
    {FAKE_OA_BOOLEAN, 1255, FAKE_ANY_VERSION, 0xdd00, 0xdd48},
    {FAKE_OA_BOOLEAN, 1270, FAKE_ANY_VERSION, 0x393000, 0x39307c},
    {FAKE_OA_BOOLEAN, 1270, FAKE_ANY_VERSION, 0x393200, 0x39323c},
    {FAKE_OA_BOOLEAN, 2000, FAKE_ANY_VERSION, 0x394200, 0x39423c},
    {FAKE_OA_BOOLEAN, 2000, FAKE_ANY_VERSION, 0x394a00, 0x394a3c},
    {FAKE_OA_MUX, 0, 1200, 0x91b8, 0x91cc},
    {FAKE_OA_MUX, 0, 1200, 0x9800, 0x9888},
    {FAKE_OA_MUX, 0, 1200, 0xe180, 0xe180},
    {FAKE_OA_MUX, 0, 800, 0x9e80, 0x9ea4},
    {FAKE_OA_MUX, 0, 800, 0x9ec0, 0x9ec0},
    {FAKE_OA_MUX, 0, 800, 0x25100, 0x2ff90},
    {FAKE_OA_MUX, 800, 900, 0x182300, 0x1823a4}, /* Cherryview alone */
    {FAKE_OA_MUX, 800, 1200, 0xd00, 0xd2c},
    {FAKE_OA_MUX, 800, 1270, 0x20cc, 0x20cc},
    {FAKE_OA_MUX, 1100, 1200, 0x91c8, 0x91dc},
    {FAKE_OA_MUX, 1200, 2000, 0xd00, 0xd04},
    {FAKE_OA_MUX, 1200, 2000, 0xd0c, 0xd2c},
    {FAKE_OA_MUX, 1200, 2000, 0x9840, 0x9840},
    {FAKE_OA_MUX, 1200, 2000, 0x9884, 0x9888},
    {FAKE_OA_MUX, 1270, 2000, 0x38d100, 0x38d114},
    {FAKE_OA_MUX, 2000, FAKE_ANY_VERSION, 0x5194, 0x5194},
    {FAKE_OA_MUX, 2000, FAKE_ANY_VERSION, 0x8704, 0x8704},
    {FAKE_OA_MUX, 2000, FAKE_ANY_VERSION, 0xb01c, 0xb01c},
    {FAKE_OA_MUX, 2000, FAKE_ANY_VERSION, 0xb1bc, 0xb1bc},
    {FAKE_OA_MUX, 2000, FAKE_ANY_VERSION, 0xd0e0, 0xd0f4},
    {FAKE_OA_MUX, 2000, FAKE_ANY_VERSION, 0xe18c, 0xe18c},
    {FAKE_OA_MUX, 2000, FAKE_ANY_VERSION, 0xe590, 0xe590},
    {FAKE_OA_MUX, 2000, FAKE_ANY_VERSION, 0x13000, 0x137fc},
    {FAKE_OA_MUX, 2000, FAKE_ANY_VERSION, 0x145194, 0x145194},
    {FAKE_OA_MUX, 2000, FAKE_ANY_VERSION, 0x145340, 0x14537c},
};

/* `lists` is a mask of enum fake_oa_list. */
static inline bool fake_oa_allows(unsigned version, unsigned lists, uint32_t address)
{
    for (size_t i = 0; i < GG_COUNT(fake_oa_flex_registers); i++) {
        if (lists & FAKE_OA_FLEX && version >= 800 && fake_oa_flex_registers[i] == address)
            return true;
    }
    for (size_t i = 0; i < GG_COUNT(fake_oa_whitelist); i++) {
        const struct fake_oa_range *range = &fake_oa_whitelist[i];
        if (range->list & lists && version >= range->first && version < range->end &&
            address >= range->low && address <= range->high)
            return true;
    }
    return false;
}

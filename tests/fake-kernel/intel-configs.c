/* OA configs: the kernel's whitelists and its table of ids. */
#include "tests/fake-kernel/intel.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define MAX_CONFIGS 2048
#define ANY 9999

static const uint32_t flex_registers[7] = {0xe458, 0xe558, 0xe658, 0xe758, 0xe45c, 0xe55c, 0xe65c};

/* From i915_perf.c and xe_oa.c, for the versions from `first` to before `end`. */
static const struct range {
    enum fake_oa_list list;
    unsigned first, end;
    uint32_t low, high;
} whitelist[] = {
    {FAKE_OA_BOOLEAN, 0, 1200, 0x2710, 0x272c},
    {FAKE_OA_BOOLEAN, 0, 1200, 0x2740, 0x275c},
    {FAKE_OA_BOOLEAN, 0, 1200, 0x2770, 0x27ac},
    {FAKE_OA_BOOLEAN, 1200, ANY, 0x2b2c, 0x2b2c},
    {FAKE_OA_BOOLEAN, 1200, ANY, 0xd900, 0xd97c},
    {FAKE_OA_BOOLEAN, 1200, ANY, 0xdc00, 0xdc44},
    {FAKE_OA_BOOLEAN, 1255, ANY, 0xdc48, 0xdc48},
    {FAKE_OA_BOOLEAN, 1255, ANY, 0xdd00, 0xdd48},
    {FAKE_OA_BOOLEAN, 1270, ANY, 0x393000, 0x39307c},
    {FAKE_OA_BOOLEAN, 1270, ANY, 0x393200, 0x39323c},
    {FAKE_OA_BOOLEAN, 2000, ANY, 0x394200, 0x39423c},
    {FAKE_OA_BOOLEAN, 2000, ANY, 0x394a00, 0x394a3c},
    {FAKE_OA_MUX, 0, 1200, 0x91b8, 0x91cc},
    {FAKE_OA_MUX, 0, 1200, 0x9800, 0x9888},
    {FAKE_OA_MUX, 0, 1200, 0xe180, 0xe180},
    {FAKE_OA_MUX, 0, 800, 0x9e80, 0x9ea4},
    {FAKE_OA_MUX, 0, 800, 0x9ec0, 0x9ec0},
    {FAKE_OA_MUX, 0, 800, 0x25100, 0x2ff90},
    {FAKE_OA_MUX, 800, 1200, 0xd00, 0xd2c},
    {FAKE_OA_MUX, 800, 1270, 0x20cc, 0x20cc},
    {FAKE_OA_MUX, 1100, 1200, 0x91c8, 0x91dc},
    {FAKE_OA_MUX, 1200, 2000, 0xd00, 0xd04},
    {FAKE_OA_MUX, 1200, 2000, 0xd0c, 0xd2c},
    {FAKE_OA_MUX, 1200, 2000, 0x9840, 0x9840},
    {FAKE_OA_MUX, 1200, 2000, 0x9884, 0x9888},
    {FAKE_OA_MUX, 1270, 2000, 0x38d100, 0x38d114},
    {FAKE_OA_MUX, 2000, ANY, 0x5194, 0x5194},
    {FAKE_OA_MUX, 2000, ANY, 0x8704, 0x8704},
    {FAKE_OA_MUX, 2000, ANY, 0xb01c, 0xb01c},
    {FAKE_OA_MUX, 2000, ANY, 0xb1bc, 0xb1bc},
    {FAKE_OA_MUX, 2000, ANY, 0xd0e0, 0xd0f4},
    {FAKE_OA_MUX, 2000, ANY, 0xe18c, 0xe18c},
    {FAKE_OA_MUX, 2000, ANY, 0xe590, 0xe590},
    {FAKE_OA_MUX, 2000, ANY, 0x13000, 0x137fc},
    {FAKE_OA_MUX, 2000, ANY, 0x145194, 0x145194},
    {FAKE_OA_MUX, 2000, ANY, 0x145340, 0x14537c},
};

_Static_assert(MAX_CONFIGS * sizeof(struct fake_oa_config) <= FAKE_SHARED_SIZE, "configs fit");

static bool is_xe(const struct fake_gpu *gpu)
{
    return strcmp(gpu->driver->name, "xe") == 0;
}

bool fake_oa_is_allowed(struct fake_gpu *gpu)
{
    const char *sysctl = is_xe(gpu) ? "/proc/sys/dev/xe/observation_paranoid"
                                    : "/proc/sys/dev/i915/perf_stream_paranoid";
    return !fake_file_number(gpu, sysctl, 1) || fake_value(gpu, "capable", 0);
}

static bool add_write(unsigned version, struct fake_oa_config *config, unsigned lists,
                      uint32_t address, uint32_t value)
{
    for (size_t i = 0; lists & FAKE_OA_FLEX && version >= 800 && i < GG_COUNT(flex_registers);
         i++) {
        if (flex_registers[i] == address) {
            config->flex[i] = value;
            return true;
        }
    }
    if (address >= 0x13000 && address < 0x13100 && address % 8 == 0)
        config->pec_events[(address - 0x13000) / 8] = value;
    if (address >= 0x13300 && address < 0x13400 && address % 8 == 0)
        config->pec_events[32 + (address - 0x13300) / 8] = value;
    for (const struct range *range = whitelist; range < whitelist + GG_COUNT(whitelist); range++) {
        if (range->list & lists && version >= range->first && version < range->end &&
            address >= range->low && address <= range->high)
            return true;
    }
    return false;
}

bool fake_oa_add_writes(const struct fake_gpu *gpu, struct fake_oa_config *config, unsigned lists,
                        uint64_t pairs, uint32_t count)
{
    const uint32_t *words = (const uint32_t *)(uintptr_t)pairs;
    for (size_t i = 0; i < count; i++) {
        if (!add_write(fake_intel_chip(gpu)->version, config, lists, words[2 * i],
                       words[2 * i + 1])) {
            fake_note("register=0x%x", words[2 * i]);
            return false;
        }
    }
    return true;
}

long fake_oa_add_config(struct fake_gpu *gpu, struct fake_oa_config *config, const char uuid[36])
{
    for (size_t i = 0; i < 36; i++) {
        bool is_dash = i == 8 || i == 13 || i == 18 || i == 23;
        if (is_dash ? uuid[i] != '-' : !isxdigit((unsigned char)uuid[i]))
            return -EINVAL;
    }
    memcpy(config->uuid, uuid, 36);
    struct fake_oa_config *table = gpu->shared;
    long id = -ENOSPC;
    for (long i = MAX_CONFIGS - 1; i >= (is_xe(gpu) ? 1 : 2); i--) {
        if (strcmp(table[i].uuid, config->uuid) == 0)
            return -EADDRINUSE;
        id = table[i].uuid[0] ? id : i;
    }
    if (id < 0)
        return id;
    table[id] = *config;
    char text[24];
    snprintf(text, sizeof text, "%ld\n", id);
    fake_add_file(gpu, text, "drm/%s/metrics/%s/id", gpu->card, config->uuid);
    fake_note("added=%s", config->uuid);
    return id;
}

const struct fake_oa_config *fake_oa_find_config(struct fake_gpu *gpu, uint64_t id)
{
    const struct fake_oa_config *table = gpu->shared;
    return id < MAX_CONFIGS && table[id].uuid[0] ? &table[id] : NULL;
}

long fake_oa_remove_config(struct fake_gpu *gpu, uint64_t id)
{
    if (!fake_oa_is_allowed(gpu))
        return -EACCES;
    if (!fake_oa_find_config(gpu, id))
        return -ENOENT;
    if (fake_value(gpu, "refuse_removal", 0))
        return -EFAULT;
    char *uuid = ((struct fake_oa_config *)gpu->shared)[id].uuid;
    fake_remove_file(gpu, "drm/%s/metrics/%s/id", gpu->card, uuid);
    fake_remove_file(gpu, "drm/%s/metrics/%s", gpu->card, uuid);
    fake_note("removed=%s", uuid);
    uuid[0] = '\0';
    return 0;
}

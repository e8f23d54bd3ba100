/* OA configs: what they make the unit count, and the kernel's table of ids. */
#include "tests/fake-kernel/intel-registers.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define MAX_CONFIGS 2048
#define NOA_WRITE 0x9888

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
    for (size_t i = 0; i < GG_COUNT(fake_oa_flex_registers); i++) {
        if (fake_oa_flex_registers[i] == address)
            config->flex[i] = value;
    }
    config->has_mux_program |= address == NOA_WRITE;
    if (address >= 0x13000 && address < 0x13100 && address % 8 == 0)
        config->pec_events[(address - 0x13000) / 8] = value;
    if (address >= 0x13300 && address < 0x13400 && address % 8 == 0)
        config->pec_events[32 + (address - 0x13300) / 8] = value;
    return fake_oa_allows(version, lists, address);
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

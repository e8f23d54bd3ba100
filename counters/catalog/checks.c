#include "counters/catalog/checks.h"

#include <ctype.h>
#include <stdlib.h>

#define VERSION_PARTS 3
#define VERSION_PART_BITS 16

bool gg_rule_is_usable(const struct gg_rule *rule)
{
    return rule->test.is_compiled && !rule->test.problem;
}

void gg_rule_clear(struct gg_rule *rule)
{
    for (size_t i = 0; i < rule->member_count; i++)
        free(rule->members[i].name);
    free(rule->members);
    free(rule->reason);
    gg_alternative_finish(&rule->test);
    *rule = (struct gg_rule){.name = rule->name};
}

void gg_fault_clear(struct gg_fault *fault)
{
    free(fault->reason);
    free(fault->fix);
    free(fault->driver);
    free(fault->devices);
    free(fault->counters);
    *fault = (struct gg_fault){.name = fault->name};
}

static void finish_rule(void *rule)
{
    gg_rule_clear(rule);
}

static void finish_fault(void *fault)
{
    gg_fault_clear(fault);
}

void gg_catalog_finish_checks(struct gpugauge_catalog *catalog)
{
    for (size_t i = 0; i < catalog->metrics.count; i++)
        free(((struct gpugauge_metric *)catalog->metrics.items[i])->rules);
    gg_index_finish(&catalog->rules, finish_rule);
    gg_index_finish(&catalog->faults, finish_fault);
}

const char *gg_parse_kernel_version(const char *text, uint64_t *version)
{
    *version = 0;
    for (unsigned part = 0; part < VERSION_PARTS; part++) {
        const char *digits = part == 0 ? text : *text == '.' ? text + 1 : "";
        if (!isdigit((unsigned char)*digits))
            return part == VERSION_PARTS - 1 ? text : NULL;
        char *end;
        unsigned long number = strtoul(digits, &end, 10);
        if (number >> VERSION_PART_BITS)
            return NULL;
        *version |= (uint64_t)number << VERSION_PART_BITS * (VERSION_PARTS - 1 - part);
        text = end;
    }
    return text;
}

static bool has_device(const struct gg_fault *fault, const struct gpugauge_gpu *gpu)
{
    for (size_t i = 0; i < fault->device_count; i++) {
        const struct gg_device_range *range = &fault->devices[i];
        if (gpu->vendor_id == range->vendor_id && gpu->device_id >= range->first_id &&
            gpu->device_id <= range->last_id)
            return true;
    }
    return fault->device_count == 0;
}

static bool is_open(struct gg_version_range range)
{
    return !range.from && !range.before;
}

static bool is_within(struct gg_version_range range, uint64_t version)
{
    return version >= range.from && (!range.before || version < range.before);
}

static bool has_kernel(const struct gg_fault *fault, struct gg_io *io)
{
    char release[128];
    uint64_t version;
    return is_open(fault->kernel) ||
           !gg_io_read_line(io, release, sizeof release, "/proc/sys/kernel/osrelease") ||
           !gg_parse_kernel_version(release, &version) || is_within(fault->kernel, version);
}

static bool has_firmware(const struct gg_fault *fault, const struct gpugauge_gpu *gpu,
                         struct gg_io *io)
{
    int64_t version;
    return is_open(fault->firmware) ||
           !gg_io_read_integer(io, &version, "%s/fw_version/smc_fw_version", gpu->device_path) ||
           version <= 0 || is_within(fault->firmware, (uint64_t)version);
}

bool gg_fault_matches(const struct gg_fault *fault, const struct gpugauge_gpu *gpu)
{
    struct gg_io io = {.root = gpu->machine->root};
    return fault->absence.reason && (!fault->driver || strcmp(fault->driver, gpu->driver) == 0) &&
           has_device(fault, gpu) && has_kernel(fault, &io) && has_firmware(fault, gpu, &io);
}

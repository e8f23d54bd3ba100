#include "backends/drm/usage.h"

#include "backends/core/gpu.h"
#include "common/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

struct usage_parser {
    struct gg_drm_usage *usage;
    bool has_id;
    /* amdgpu's older name for resident memory, which newer kernels print as well. */
    uint64_t alias_bytes[GG_REGION_COUNT];
    bool has_alias[GG_REGION_COUNT];
};

/* A count, nanoseconds or bytes. */
static bool parse_quantity(const char *text, uint64_t *quantity)
{
    static const struct {
        const char *name;
        unsigned shift;
    } units[] = {{"", 0}, {"ns", 0}, {"KiB", 10}, {"kB", 10}, {"MiB", 20}, {"GiB", 30}};

    char *unit;
    errno = 0;
    uint64_t number = strtoull(text, &unit, 10);
    if (!isdigit((unsigned char)*text) || errno != 0)
        return false;
    unit += strspn(unit, " \t");
    for (size_t i = 0; i < GG_COUNT(units); i++) {
        if (strcmp(unit, units[i].name) == 0 && number <= UINT64_MAX >> units[i].shift) {
            *quantity = number << units[i].shift;
            return true;
        }
    }
    return false;
}

const struct gg_engine_usage *gg_drm_usage_engine(const struct gg_drm_usage *usage,
                                                  const char *name)
{
    for (size_t i = 0; i < usage->engine_count; i++) {
        if (strcmp(usage->engines[i].name, name) == 0)
            return &usage->engines[i];
    }
    return NULL;
}

static void parse_engine(struct gg_drm_usage *usage, const char *key, uint64_t quantity)
{
    /* The first match wins, so "engine-capacity-" must come before "engine-". */
    static const struct {
        const char *prefix;
        size_t offset;
        bool is_timed;
    } keys[] = {
        {"engine-capacity-", offsetof(struct gg_engine_usage, capacity), false},
        {"engine-", offsetof(struct gg_engine_usage, busy_ns), true},
        {"total-cycles-", offsetof(struct gg_engine_usage, total_cycles), true},
        {"cycles-", offsetof(struct gg_engine_usage, cycles), false},
    };
    size_t row = 0;
    while (row < GG_COUNT(keys) && !gg_starts_with(key, keys[row].prefix))
        row++;
    if (row == GG_COUNT(keys))
        return;

    const char *name = key + strlen(keys[row].prefix);
    const struct gg_engine_usage *known = gg_drm_usage_engine(usage, name);
    size_t index = known ? (size_t)(known - usage->engines) : usage->engine_count;
    if (index == GG_MAX_ENGINES || strlen(name) >= sizeof known->name)
        return;
    usage->engine_count += !known;
    struct gg_engine_usage *engine = &usage->engines[index];
    snprintf(engine->name, sizeof engine->name, "%s", name);
    memcpy((char *)engine + keys[row].offset, &quantity, sizeof quantity);
    engine->capacity = GG_MAX(engine->capacity, 1);
    engine->is_timed |= keys[row].is_timed;
}

static void parse_memory(const char *region, uint64_t bytes, uint64_t *sums, bool *present)
{
    static const struct {
        const char *prefix;
        enum gg_memory_region region;
    } regions[] = {
        {"vram", GG_REGION_VRAM},  {"local", GG_REGION_VRAM},    {"system", GG_REGION_SYSTEM},
        {"gtt", GG_REGION_SYSTEM}, {"memory", GG_REGION_SYSTEM}, {"cpu", GG_REGION_SYSTEM},
    };
    for (size_t i = 0; i < GG_COUNT(regions); i++) {
        if (gg_starts_with(region, regions[i].prefix)) {
            sums[regions[i].region] += bytes;
            present[regions[i].region] = true;
        }
    }
}

static void parse_line(struct usage_parser *parser, const char *key, const char *value)
{
    struct gg_drm_usage *usage = parser->usage;
    uint64_t quantity;
    if (strcmp(key, "driver") == 0) {
        snprintf(usage->driver, sizeof usage->driver, "%s", value);
    } else if (strcmp(key, "pdev") == 0) {
        gg_normalize_pci_address(value, usage->pci_address);
    } else if (!parse_quantity(value, &quantity)) {
        return;
    } else if (strcmp(key, "client-id") == 0) {
        usage->client_id = quantity;
        parser->has_id = true;
    } else if (gg_starts_with(key, "resident-")) {
        parse_memory(strchr(key, '-') + 1, quantity, usage->resident_bytes, usage->has_region);
    } else if (gg_starts_with(key, "memory-")) {
        parse_memory(strchr(key, '-') + 1, quantity, parser->alias_bytes, parser->has_alias);
    } else {
        parse_engine(usage, key, quantity);
    }
}

bool gg_drm_usage_parse(char *text, struct gg_drm_usage *usage)
{
    *usage = (struct gg_drm_usage){0};
    struct usage_parser parser = {.usage = usage};
    for (char *value; (value = strsep(&text, "\n"));) {
        char *key = gg_trim(strsep(&value, ":"));
        if (value && gg_starts_with(key, "drm-"))
            parse_line(&parser, key + strlen("drm-"), gg_trim(value));
    }
    for (size_t region = 0; region < GG_REGION_COUNT; region++) {
        if (!usage->has_region[region]) {
            usage->resident_bytes[region] = parser.alias_bytes[region];
            usage->has_region[region] = parser.has_alias[region];
        }
    }
    return parser.has_id;
}

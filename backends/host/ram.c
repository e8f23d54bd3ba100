/* System memory from /proc/meminfo. */
#include "backends/host/sources.h"
#include "common/base/number.h"

#include <math.h>

enum {
    TOTAL,
    AVAILABLE,
    SWAP_USED,
    COUNTER_COUNT
};

static const struct gg_counter counters[COUNTER_COUNT] = {
    [TOTAL] = {.name = "ram.total_bytes"},
    [AVAILABLE] = {.name = "ram.available_bytes"},
    [SWAP_USED] = {.name = "ram.swap_used_bytes"},
};

double gg_find_bytes(const char *text, const char *key)
{
    char field[32];
    char *unit;
    if (!gg_find_field(text, key, field, sizeof field))
        return NAN;
    double kib = gg_parse_number(field, &unit);
    return strcmp(unit, " kB") == 0 ? kib * 1024 : NAN;
}

static void read_ram(struct gg_source *source)
{
    char text[2048];
    if (gg_io_read(source->io, text, sizeof text, "/proc/meminfo") < 0) {
        gg_source_absent_errno(source, GG_ALL_COUNTERS, "/proc/meminfo");
        return;
    }
    const double bytes[COUNTER_COUNT] = {
        [TOTAL] = gg_find_bytes(text, "MemTotal"),
        [AVAILABLE] = gg_find_bytes(text, "MemAvailable"),
        [SWAP_USED] = gg_find_bytes(text, "SwapTotal") - gg_find_bytes(text, "SwapFree"),
    };
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        if (bytes[i] >= 0)
            gg_source_set(source, i, bytes[i]);
    }
}

const struct gg_source_type gg_ram_source = {
    .name = "ram",
    .verified = GG_HOST_VERIFIED,
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .period_ns = 500 * GG_MILLISECOND,
    .min_period_ns = 50 * GG_MILLISECOND,
    .open = read_ram,
    .read = read_ram,
};

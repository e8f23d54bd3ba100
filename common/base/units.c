#include "common/base/units.h"

#include "common/base/text.h"

#define MIB (1024.0 * 1024)

/* The first matching suffix wins, so rates must precede "_s". */
static const struct gg_unit units[] = {
    {"_mib_s", "_bytes_per_second", MIB, true},
    {"_mb_s", "_bytes_per_second", 1e6, true},
    {"_gb_s", "_bytes_per_second", 1e9, true},
    {"_gt_s", "_transfers_per_second", 1e9, true},
    {"_per_s", "_per_second", 1, true},
    {"_s", "_seconds", 1, false},
    {"_ms", "_seconds", 1e-3, false},
    {"_us", "_seconds", 1e-6, false},
    {"_ns", "_seconds", 1e-9, false},
    {"_mib", "_bytes", MIB, true},
    {"_kib", "_bytes", 1024, true},
    {"_mhz", "_hertz", 1e6, true},
    {"_khz", "_khz", 1, true},
    {"_hz", "_hertz", 1, true},
    {"_pct", "_ratio", 0.01, true},
    {"_c", "_celsius", 1, true},
    {"_w", "_watts", 1, true},
    {"_j", "_joules", 1, false},
    {"_mv", "_volts", 1e-3, true},
    {"_v", "_v", 1, true},
    {"_a", "_a", 1, true},
    {"_rpm", "_rpm", 1, true},
    {"_cores", "_cores", 1, true},
    {"", "", 1, false},
};

const struct gg_unit *gg_unit_of(const char *metric_name)
{
    const struct gg_unit *unit = units;
    while (!gg_has_suffix(metric_name, unit->suffix))
        unit++;
    return unit;
}

/* The processor's clock and temperature. */
#include "backends/core/hwmon.h"
#include "backends/host/sources.h"
#include "common/base/text.h"

#include <stdio.h>
#include <stdlib.h>

#define POLICY_FOLDER "/sys/devices/system/cpu/cpufreq"
#define HWMON_FOLDER "/sys/class/hwmon"

static const struct gg_counter clock_counter = {.name = "cpufreq.fastest_mhz"};

static void read_clock(struct gg_source *source)
{
    int64_t fastest_khz = 0;
    char *names = gg_io_list(source->io, POLICY_FOLDER);
    GG_FOR_EACH (name, names) {
        int64_t khz;
        if (gg_starts_with(name, "policy") &&
            gg_io_read_integer(source->io, &khz, POLICY_FOLDER "/%s/scaling_cur_freq", name))
            fastest_khz = GG_MAX(fastest_khz, khz);
    }
    free(names);
    if (fastest_khz > 0)
        gg_source_set(source, 0, (double)fastest_khz / 1e3);
    else
        gg_source_absent(source, 0, GPUGAUGE_UNSUPPORTED, NULL, "%s no CPU clock",
                         source->io->root ? "this root shows" : "the kernel reports");
}

const struct gg_source_type gg_cpufreq_source = {
    .name = "cpufreq",
    .verified = "made-up files only",
    .counters = &clock_counter,
    .counter_count = 1,
    .method = GPUGAUGE_HELD,
    .period_ns = 500 * GG_MILLISECOND,
    .min_period_ns = 50 * GG_MILLISECOND,
    .open = read_clock,
    .read = read_clock,
};

static const struct gg_counter temperature_counter = {.name = "cputemp.package_temp_c"};

struct temperature_sensor {
    char folder[GG_PATH_SIZE];
    char file[GG_HWMON_FILE_SIZE];
};

static bool find_channel(struct gg_io *io, struct temperature_sensor *found)
{
    /* Tdie comes first: on a Ryzen that has it, Tctl has an offset of up to 27 degrees. */
    static const struct {
        const char *driver;
        const char *label;
    } known[] = {
        {"coretemp", "Package id 0"}, {"k10temp", "Tdie"},   {"k10temp", "Tctl"}, {"k10temp", NULL},
        {"zenpower", "Tdie"},         {"cpu_thermal", NULL},
    };
    char driver[64] = "";
    gg_io_read_line(io, driver, sizeof driver, "%s/name", found->folder);
    for (size_t i = 0; i < GG_COUNT(known) && !found->file[0]; i++) {
        if (strcmp(driver, known[i].driver) != 0)
            continue;
        char *names = gg_io_list(io, "%s", found->folder);
        gg_hwmon_find(io, found->folder, names,
                      &(struct gg_hwmon_channel){"temp", "_input", known[i].label}, found->file);
        free(names);
    }
    return found->file[0];
}

static void read_temperature(struct gg_source *source)
{
    const struct temperature_sensor *found = source->state;
    int64_t millidegrees;
    if (gg_io_read_integer(source->io, &millidegrees, "%s/%s", found->folder, found->file))
        gg_source_set(source, 0, (double)millidegrees / 1e3);
    else
        gg_source_absent_errno(source, 0, found->file);
}

static void open_temperature(struct gg_source *source)
{
    struct temperature_sensor *found = source->state;
    char *names = gg_io_list(source->io, HWMON_FOLDER);
    GG_FOR_EACH (name, names) {
        snprintf(found->folder, sizeof found->folder, HWMON_FOLDER "/%s", name);
        if (find_channel(source->io, found))
            break;
    }
    free(names);
    if (found->file[0])
        read_temperature(source);
    else if (source->io->root)
        gg_source_absent(source, 0, GPUGAUGE_UNSUPPORTED, NULL,
                         "this root shows no CPU temperature");
    else
        gg_source_absent(source, 0, GPUGAUGE_UNSUPPORTED,
                         "on real hardware, load the module coretemp (Intel) or k10temp (AMD)",
                         "the kernel reports no CPU temperature");
}

const struct gg_source_type gg_cputemp_source = {
    .name = "cputemp",
    .verified = "made-up files only",
    .counters = &temperature_counter,
    .counter_count = 1,
    .method = GPUGAUGE_HELD,
    .period_ns = 500 * GG_MILLISECOND,
    .min_period_ns = 50 * GG_MILLISECOND,
    .state_size = sizeof(struct temperature_sensor),
    .open = open_temperature,
    .read = read_temperature,
};

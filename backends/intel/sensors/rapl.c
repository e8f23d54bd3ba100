/* The energy of built-in graphics and of the whole processor, from its RAPL counters. The drivers
 * have hwmon only for cards. */
#include "backends/intel/sensors/perf.h"
#include "backends/intel/sources.h"
#include "common/base/number.h"
#include "common/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define POWERCAP "/sys/class/powercap"
/* A larger step is no wrap but a restart of the counter, as after a system suspend. */
#define MAX_WATTS 1000

enum {
    GPU_ENERGY,
    PACKAGE_ENERGY,
    DOMAINS
};

static const struct gg_counter counters[DOMAINS] = {
    [GPU_ENERGY] = {"rapl.gpu_energy_j", GG_AMOUNT, 0},
    [PACKAGE_ENERGY] = {"rapl.package_energy_j", GG_AMOUNT, 0},
};

static const struct {
    const char *event;
    const char *zone;
} names[DOMAINS] = {
    [GPU_ENERGY] = {"events/energy-gpu", "uncore"},
    [PACKAGE_ENERGY] = {"events/energy-pkg", "package-0"},
};

/* A domain's counter: a perf event, or else a powercap zone. */
struct meter {
    uint64_t event;
    int file;       /* of the event, or -1 */
    char zone[32];  /* or empty */
    double unit_j;  /* of one count */
    uint64_t range; /* the count at which it wraps; 0 for 2^64 */
    uint64_t count;
    uint64_t read_ns; /* 0 without a reading */
    bool has_moved;
};

struct rapl_state {
    struct gg_pmu pmu;
    struct meter meters[DOMAINS];
};

/* The next two functions return 0, or why they failed as an errno. */

static int open_event(struct gg_pmu *pmu, struct gg_io *io, struct meter *meter, const char *name)
{
    char scale[64];
    if (!gg_pmu_find(pmu, io, "power") || !gg_pmu_read_number(pmu, name, '=', &meter->event) ||
        !gg_io_read_line(io, scale, sizeof scale, GG_PERF_DEVICES "power/%s.scale", name))
        return ENOENT;
    meter->unit_j = gg_parse_number(scale, NULL);
    if (!(meter->unit_j > 0))
        return EINVAL;
    meter->file = gg_pmu_open_event(pmu, meter->event);
    return meter->file < 0 ? errno : 0;
}

static int open_zone(struct gg_io *io, struct meter *meter, const char *wanted)
{
    int error = ENOENT;
    char *zones = gg_io_list(io, POWERCAP);
    GG_FOR_EACH (zone, zones) {
        char name[32];
        int64_t count, range;
        if (!gg_starts_with(zone, "intel-rapl:0") || strlen(zone) >= sizeof meter->zone ||
            !gg_io_read_line(io, name, sizeof name, POWERCAP "/%s/name", zone) ||
            strcmp(name, wanted) != 0 ||
            !gg_io_read_integer(io, &range, POWERCAP "/%s/max_energy_range_uj", zone))
            continue;
        error = gg_io_read_integer(io, &count, POWERCAP "/%s/energy_uj", zone) ? 0 : errno;
        if (!error) {
            *meter = (struct meter){.file = -1, .unit_j = 1e-6, .range = (uint64_t)range};
            stpcpy(meter->zone, zone);
        }
        break;
    }
    free(zones);
    return error;
}

static bool is_denied(int error)
{
    return error == EACCES || error == EPERM;
}

static void open_rapl(struct gg_source *source)
{
    struct rapl_state *state = source->state;
    for (size_t i = 0; i < DOMAINS; i++) {
        struct meter *meter = &state->meters[i];
        meter->file = -1;
        int event_error = open_event(&state->pmu, source->io, meter, names[i].event);
        int zone_error = event_error ? open_zone(source->io, meter, names[i].zone) : 0;
        if (!zone_error)
            gg_source_offer(source, i);
        else if (is_denied(event_error) || is_denied(zone_error))
            gg_source_absent(source, i, GPUGAUGE_PERMISSION,
                             is_denied(event_error) ? GG_PERF_FIX : "sudo modprobe rapl",
                             GG_PERF_REASON);
        else
            gg_source_absent(source, i, GPUGAUGE_UNSUPPORTED, NULL,
                             "%s shows no energy counter (RAPL) for it",
                             source->io->root ? "this root" : "the kernel");
    }
}

static bool read_count(struct gg_source *source, const struct meter *meter, uint64_t *count)
{
    if (meter->zone[0])
        return gg_io_read_integer(source->io, (int64_t *)count, POWERCAP "/%s/energy_uj",
                                  meter->zone);
    struct gg_perf_count reply = {0};
    bool is_read = gg_pmu_read_event(&((struct rapl_state *)source->state)->pmu, meter->event,
                                     meter->file, &reply);
    *count = reply.count;
    return is_read;
}

/* Sleeping graphics use no energy, so their counter may rest once it has been seen to move. A
 * running processor's never does. */
static void set_energy(struct gg_source *source, size_t domain, double joules, uint64_t elapsed_ns)
{
    struct meter *meter = &((struct rapl_state *)source->state)->meters[domain];
    meter->has_moved |= joules > 0;
    if (joules > MAX_WATTS * (double)elapsed_ns / GG_SECOND)
        gg_source_absent(source, domain, GPUGAUGE_GAP, NULL,
                         "the energy counter jumped, as after a system suspend");
    else if (joules == 0 && (domain == PACKAGE_ENERGY || !meter->has_moved))
        gg_source_absent(source, domain, GPUGAUGE_GAP, NULL, "the energy counter stands still");
    else
        gg_source_set(source, domain, joules);
}

static void read_domain(struct gg_source *source, size_t domain)
{
    struct meter *meter = &((struct rapl_state *)source->state)->meters[domain];
    uint64_t count;
    if (!read_count(source, meter, &count)) {
        gg_source_absent_errno(source, domain, "the energy counter (RAPL)");
        meter->read_ns = 0;
        return;
    }
    uint64_t now_ns = gg_io_now_ns(source->io);
    uint64_t step = count - meter->count + (count < meter->count ? meter->range : 0);
    if (meter->read_ns)
        set_energy(source, domain, (double)step * meter->unit_j, now_ns - meter->read_ns);
    else
        gg_source_absent(source, domain, GPUGAUGE_NOT_SAMPLED, NULL,
                         "counting has only just begun");
    meter->count = count;
    meter->read_ns = now_ns;
}

static void read_rapl(struct gg_source *source)
{
    gg_source_read_wanted(source, read_domain);
}

static void close_rapl(struct gg_source *source)
{
    for (size_t i = 0; i < DOMAINS; i++)
        gg_io_close(source->io, ((struct rapl_state *)source->state)->meters[i].file);
}

static bool applies(const struct gpugauge_gpu *gpu)
{
    return gg_intel_applies(gpu) && gg_intel_is_built_in(gpu);
}

const struct gg_source_type gg_intel_rapl_source = {
    .name = "intel-rapl",
    .verified = "our fake kernel only",
    .counters = counters,
    .counter_count = DOMAINS,
    .method = GPUGAUGE_HELD,
    .period_ns = 100 * GG_MILLISECOND,
    .min_period_ns = 50 * GG_MILLISECOND,
    .needs_gpu = true,
    .applies = applies,
    .state_size = sizeof(struct rapl_state),
    .open = open_rapl,
    .read = read_rapl,
    .close = close_rapl,
};

/* Clocks, sleep and throttling of the graphics and media cores, from sysfs. No privilege needed. */
#include "backends/intel/sources.h"

#include <errno.h>
#include <stdio.h>

enum counter {
    CLOCK,
    REQUESTED_CLOCK,
    MAX_CLOCK,
    IDLE,
    THROTTLE,
    MEDIA_CLOCK,
    MEDIA_IDLE,
    COUNTERS
};

static const struct gg_counter counters[COUNTERS] = {
    [CLOCK] = {"intel.clock_mhz", GG_LEVEL, 0},
    [REQUESTED_CLOCK] = {"intel.requested_clock_mhz", GG_LEVEL, 0},
    [MAX_CLOCK] = {"intel.max_clock_mhz", GG_CONSTANT, 0},
    [IDLE] = {"intel.idle_ms", GG_AMOUNT, 0},
    [THROTTLE] = {"intel.throttle_reasons", GG_FLAGS, 0},
    [MEDIA_CLOCK] = {"intel.media_clock_mhz", GG_LEVEL, 0},
    [MEDIA_IDLE] = {"intel.media_idle_ms", GG_AMOUNT, 0},
};

/* Under the card's folder. */
static const struct layout {
    const char *files[COUNTERS];
    const char *reason_prefix;
} layouts[] = {
    {{"device/tile0/gt0/freq0/act_freq", "device/tile0/gt0/freq0/cur_freq",
      "device/tile0/gt0/freq0/rp0_freq", "device/tile0/gt0/gtidle/idle_residency_ms",
      "device/tile0/gt0/freq0/throttle/status", "device/tile0/gt1/freq0/act_freq",
      "device/tile0/gt1/gtidle/idle_residency_ms"},
     "device/tile0/gt0/freq0/throttle/reason_"},
    {{"gt/gt0/rps_act_freq_mhz", "gt/gt0/rps_cur_freq_mhz", "gt/gt0/rps_RP0_freq_mhz",
      "gt/gt0/rc6_residency_ms", "gt/gt0/throttle_reason_status", "gt/gt1/rps_act_freq_mhz",
      "gt/gt1/rc6_residency_ms"},
     "gt/gt0/throttle_reason_"},
    {{"gt_act_freq_mhz", "gt_cur_freq_mhz", "gt_RP0_freq_mhz", "power/rc6_residency_ms"}, NULL},
};

/* The bits of throttle_reasons. */
enum {
    POWER = 1,
    THERMAL = 2,
    CURRENT = 4,
    OTHER = 16
};

static const struct {
    const char *name;
    unsigned bit;
} reasons[] = {
    {"pl1", POWER},
    {"pl2", POWER},
    {"pl4", POWER},
    {"thermal", THERMAL},
    {"prochot", THERMAL},
    {"ratl", THERMAL},
    {"vr_thermalert", THERMAL},
    {"vr_tdc", CURRENT},
};

struct state {
    const struct layout *layout;
    int64_t first_totals[COUNTERS];
};

static bool read_file(struct gg_source *source, const char *prefix, const char *name,
                      int64_t *number)
{
    return gg_io_read_integer(source->io, number, "/sys/class/drm/%s/%s%s", source->gpu->card,
                              prefix, name);
}

static void open_gt(struct gg_source *source)
{
    struct state *state = source->state;
    const struct layout *layout = layouts;
    while (
        layout < &layouts[GG_COUNT(layouts) - 1] &&
        !gg_io_exists(source->io, "/sys/class/drm/%s/%s", source->gpu->card, layout->files[CLOCK]))
        layout++;
    state->layout = layout;

    for (size_t counter = 0; counter < COUNTERS; counter++) {
        int64_t number = 0;
        if (!layout->files[counter])
            continue;
        bool is_read = read_file(source, "", layout->files[counter], &number);
        state->first_totals[counter] = number;
        if (!is_read && errno == ENOENT && counter >= MEDIA_CLOCK)
            gg_source_absent(source, counter, GPUGAUGE_UNSUPPORTED, NULL,
                             "this GPU has no separate media core");
        else if (!is_read)
            gg_source_absent_errno(source, counter, layout->files[counter]);
        else if (counter != MAX_CLOCK)
            gg_source_offer(source, counter);
        else if (number > 0)
            gg_source_set(source, counter, (double)number);
    }
}

static unsigned read_reasons(struct gg_source *source, const struct layout *layout)
{
    unsigned bits = 0;
    for (size_t i = 0; i < GG_COUNT(reasons); i++) {
        int64_t active;
        if (read_file(source, layout->reason_prefix, reasons[i].name, &active) && active)
            bits |= reasons[i].bit;
    }
    return bits ? bits : OTHER;
}

static void read_gt(struct gg_source *source)
{
    const struct state *state = source->state;
    const struct layout *layout = state->layout;
    for (size_t counter = 0; counter < COUNTERS; counter++) {
        int64_t number;
        if (counter == MAX_CLOCK || !layout->files[counter] || !gg_source_wants(source, counter))
            continue;
        if (!read_file(source, "", layout->files[counter], &number))
            gg_source_absent_errno(source, counter, layout->files[counter]);
        else if (counters[counter].kind == GG_AMOUNT && source->io->root &&
                 number == state->first_totals[counter])
            gg_source_absent(source, counter, GPUGAUGE_NOT_SAMPLED, NULL,
                             "the count of idle time stands still, as it does in a snapshot");
        else if (counters[counter].kind == GG_AMOUNT)
            gg_source_set_total(source, counter, (double)number);
        else if (counter == THROTTLE)
            gg_source_set(source, counter, number ? read_reasons(source, layout) : 0);
        else if (number > 0)
            gg_source_set(source, counter, (double)number);
        else
            gg_source_absent(source, counter, GPUGAUGE_ASLEEP, NULL,
                             "the core is in its sleep state (RC6), where its clock stands still");
    }
}

const struct gg_source_type gg_intel_gt_source = {
    .name = "intel-gt",
    .verified = "real sysfs captures",
    .counters = counters,
    .counter_count = COUNTERS,
    .method = GPUGAUGE_HELD,
    .period_ns = 100 * GG_MILLISECOND,
    .shortest_period_ns = 50 * GG_MILLISECOND, /* the idle time counts whole milliseconds */
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_intel_applies,
    .state_size = sizeof(struct state),
    .open = open_gt,
    .read = read_gt,
};

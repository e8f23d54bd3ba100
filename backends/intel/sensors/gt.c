/* Clocks, sleep and throttling of the graphics and media cores, from sysfs. No privilege needed. */
#include "backends/core/throttle.h"
#include "backends/intel/forcewake.h"
#include "backends/intel/sources.h"

#include <errno.h>
#include <stdio.h>

#define PERIOD_NS (100 * GG_MILLISECOND)
/* A core that sleeps between frames reads as 0 MHz most of the time. Its last non-zero clock is
 * then held for CLOCK_HOLD_NS, while the file is polled fast to catch the core awake. After that,
 * polling slows down. Both periods are prime, so that they do not alias with the frame rate. */
#define CLOCK_HOLD_NS (500 * GG_MILLISECOND)
#define FAST_POLL_PERIOD_NS (7 * GG_MILLISECOND)
#define SLOW_POLL_PERIOD_NS (47 * GG_MILLISECOND)

/* The files before CLOCKS are the counters of intel-clock, and the others those of intel-gt. */
enum gt_file {
    CLOCK,
    MEDIA_CLOCK,
    CLOCKS,
    REQUESTED_CLOCK = CLOCKS,
    MAX_CLOCK,
    IDLE,
    THROTTLE,
    MEDIA_IDLE,
    FILES
};

static const struct gg_counter counters[FILES] = {
    [CLOCK] = {"intel.clock_mhz", GG_LEVEL, CLOCK_HOLD_NS},
    [MEDIA_CLOCK] = {"intel.media_clock_mhz", GG_LEVEL, CLOCK_HOLD_NS},
    [REQUESTED_CLOCK] = {"intel.requested_clock_mhz", GG_LEVEL, 0},
    [MAX_CLOCK] = {"intel.max_clock_mhz", GG_CONSTANT, 0},
    [IDLE] = {"intel.idle_ms", GG_AMOUNT, 0},
    [THROTTLE] = {"intel.throttle_reasons", GG_FLAGS, 0},
    [MEDIA_IDLE] = {"intel.media_idle_ms", GG_AMOUNT, 0},
};

/* Paths under the card's sysfs folder: for xe, for i915, and for older i915. */
static const struct sysfs_layout {
    const char *files[FILES];
    const char *reason_prefix;
} layouts[] = {
    {{"device/tile0/gt0/freq0/act_freq", "device/tile0/gt1/freq0/act_freq",
      "device/tile0/gt0/freq0/cur_freq", "device/tile0/gt0/freq0/rp0_freq",
      "device/tile0/gt0/gtidle/idle_residency_ms", "device/tile0/gt0/freq0/throttle/status",
      "device/tile0/gt1/gtidle/idle_residency_ms"},
     "device/tile0/gt0/freq0/throttle/reason_"},
    {{"gt/gt0/rps_act_freq_mhz", "gt/gt1/rps_act_freq_mhz", "gt/gt0/rps_cur_freq_mhz",
      "gt/gt0/rps_RP0_freq_mhz", "gt/gt0/rc6_residency_ms", "gt/gt0/throttle_reason_status",
      "gt/gt1/rc6_residency_ms"},
     "gt/gt0/throttle_reason_"},
    {{"gt_act_freq_mhz", NULL, "gt_cur_freq_mhz", "gt_RP0_freq_mhz", "power/rc6_residency_ms"},
     NULL},
};

static const struct {
    const char *name;
    unsigned bit;
} reasons[] = {
    {"pl1", GG_THROTTLE_POWER},
    {"pl2", GG_THROTTLE_POWER},
    {"pl4", GG_THROTTLE_POWER},
    {"thermal", GG_THROTTLE_THERMAL},
    {"prochot", GG_THROTTLE_THERMAL},
    {"ratl", GG_THROTTLE_THERMAL},
    {"vr_thermalert", GG_THROTTLE_THERMAL},
    {"vr_tdc", GG_THROTTLE_CURRENT},
};

struct gt_state {
    const struct sysfs_layout *layout;
    int64_t earlier[FILES];         /* a total's first reading, or a clock's last that was not 0 */
    uint64_t seen_awake_ns[CLOCKS]; /* when that clock was read; at first, when reading began */
    uint64_t forcewake_marks[GG_INTEL_GTS];
};

static bool read_file(struct gg_source *source, const char *prefix, const char *name,
                      int64_t *number)
{
    return gg_io_read_integer(source->io, number, "/sys/class/drm/%s/%s%s", source->gpu->card,
                              prefix, name);
}

static void open_files(struct gg_source *source)
{
    struct gt_state *state = source->state;
    const struct sysfs_layout *layout = layouts;
    while (
        layout < &layouts[GG_COUNT(layouts) - 1] &&
        !gg_io_exists(source->io, "/sys/class/drm/%s/%s", source->gpu->card, layout->files[CLOCK]))
        layout++;
    state->layout = layout;

    for (size_t counter = 0; counter < source->type->counter_count; counter++) {
        size_t file = (size_t)(source->type->counters - counters) + counter;
        int64_t number = 0;
        if (!layout->files[file])
            continue;
        bool is_read = read_file(source, "", layout->files[file], &number);
        state->earlier[file] = file < CLOCKS ? 0 : number;
        if (!is_read && errno == ENOENT && (file == MEDIA_CLOCK || file == MEDIA_IDLE))
            gg_source_absent(source, counter, GPUGAUGE_UNSUPPORTED, NULL,
                             "this GPU has no separate media core");
        else if (!is_read)
            gg_source_absent_errno(source, counter, layout->files[file]);
        else if (file != MAX_CLOCK)
            gg_source_offer(source, counter);
        else if (number > 0)
            gg_source_set(source, counter, (double)number);
    }
}

static void set_clock(struct gg_source *source, size_t counter, int64_t mhz)
{
    if (mhz > 0)
        gg_source_set(source, counter, (double)mhz);
    else
        gg_source_absent(source, counter, GPUGAUGE_ASLEEP, NULL,
                         "the core is in its sleep state (RC6), where its clock stands still");
}

static void read_clocks(struct gg_source *source)
{
    struct gt_state *state = source->state;
    uint64_t now_ns = gg_io_now_ns(source->io);
    source->period_ns = PERIOD_NS;
    for (size_t clock = 0; clock < CLOCKS; clock++) {
        const char *file = state->layout->files[clock];
        int64_t mhz;
        if (!file || !gg_source_wants(source, clock))
            continue;
        if (!read_file(source, "", file, &mhz)) {
            gg_source_absent_errno(source, clock, file);
            continue;
        }
        if (mhz > 0 || !state->seen_awake_ns[clock]) {
            state->earlier[clock] = mhz;
            state->seen_awake_ns[clock] = now_ns;
        }
        bool is_recent = now_ns - state->seen_awake_ns[clock] < CLOCK_HOLD_NS;
        set_clock(source, clock, is_recent ? state->earlier[clock] : 0);
        if (mhz <= 0)
            source->period_ns =
                GG_MIN(source->period_ns, is_recent ? FAST_POLL_PERIOD_NS : SLOW_POLL_PERIOD_NS);
    }
}

static void suspend_clocks(struct gg_source *source)
{
    struct gt_state *state = source->state;
    memset(state->seen_awake_ns, 0, sizeof state->seen_awake_ns);
}

static unsigned read_reasons(struct gg_source *source, const struct sysfs_layout *layout)
{
    unsigned bits = 0;
    for (size_t i = 0; i < GG_COUNT(reasons); i++) {
        int64_t active;
        if (read_file(source, layout->reason_prefix, reasons[i].name, &active) && active)
            bits |= reasons[i].bit;
    }
    return bits ? bits : GG_THROTTLE_OTHER;
}

static void set_idle_time(struct gg_source *source, size_t file, int64_t ms)
{
    struct gt_state *state = source->state;
    size_t counter = file - CLOCKS;
    enum gg_intel_gt gt = file == MEDIA_IDLE ? GG_INTEL_MEDIA_GT : GG_INTEL_GRAPHICS_GT;
    if (gg_forcewake_was_held(source->gpu, gt, &state->forcewake_marks[gt]))
        gg_source_absent(source, counter, GPUGAUGE_IN_USE,
                         "leave out the hardware counters (OA), and on xe the engines' load",
                         "gpugauge itself keeps the core awake, to read other metrics");
    else if (source->io->root && ms == state->earlier[file])
        gg_source_absent(source, counter, GPUGAUGE_NOT_SAMPLED, NULL,
                         "the count of idle time stands still, as it does in a snapshot");
    else
        gg_source_set_total(source, counter, (double)ms);
}

static void read_gt(struct gg_source *source)
{
    const struct gt_state *state = source->state;
    const struct sysfs_layout *layout = state->layout;
    for (size_t file = CLOCKS; file < FILES; file++) {
        size_t counter = file - CLOCKS;
        int64_t number;
        if (file == MAX_CLOCK || !layout->files[file] || !gg_source_wants(source, counter))
            continue;
        if (!read_file(source, "", layout->files[file], &number))
            gg_source_absent_errno(source, counter, layout->files[file]);
        else if (file == THROTTLE)
            gg_source_set(source, counter, number ? read_reasons(source, layout) : 0);
        else if (file == REQUESTED_CLOCK)
            set_clock(source, counter, number);
        else
            set_idle_time(source, file, number);
    }
}

const struct gg_source_type gg_intel_clock_source = {
    .name = "intel-clock",
    .verified = "real sysfs captures",
    .note = "the clock while the core is awake",
    .counters = counters,
    .counter_count = CLOCKS,
    .method = GPUGAUGE_HELD,
    .period_ns = PERIOD_NS,
    .min_period_ns = PERIOD_NS / 2,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_intel_applies,
    .state_size = sizeof(struct gt_state),
    .open = open_files,
    .read = read_clocks,
    .suspend = suspend_clocks,
};

const struct gg_source_type gg_intel_gt_source = {
    .name = "intel-gt",
    .verified = "real sysfs captures",
    .counters = counters + CLOCKS,
    .counter_count = FILES - CLOCKS,
    .method = GPUGAUGE_HELD,
    .period_ns = PERIOD_NS,
    .min_period_ns = PERIOD_NS / 2, /* the idle time counts whole milliseconds */
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_intel_applies,
    .state_size = sizeof(struct gt_state),
    .open = open_files,
    .read = read_gt,
};

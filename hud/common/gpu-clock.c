#include "hud/common/gpu-clock.h"

#include "hud/common/link.h"

#define CALIBRATION_PERIOD_NS GG_SECOND
#define GOOD_DEVIATION_NS (50 * GG_MICROSECOND)
#define MAX_READINGS 3
/* 73 years. Garbage timestamps are clamped to this, so that sums of durations cannot overflow. */
#define MAX_DURATION_NS 0x1p61

int64_t gg_gpu_clock_duration_ns(const struct gg_gpu_clock *clock, struct gg_gpu_ticks ticks)
{
    const uint32_t unused_bits = 64 - GG_MIN(ticks.valid_bits, 64);
    const int64_t count = (int64_t)((ticks.end - ticks.begin) << unused_bits) >> unused_bits;
    const double ns = (double)count * clock->tick_ns;
    return (int64_t)GG_MAX(GG_MIN(ns, MAX_DURATION_NS), -MAX_DURATION_NS);
}

/* Keeps the best of a few readings, since preemption during a reading makes it imprecise. */
static void calibrate(struct gg_gpu_clock *clock)
{
    uint64_t best_ns = UINT64_MAX;
    for (int i = 0; i < MAX_READINGS && best_ns > GOOD_DEVIATION_NS; i++) {
        struct gg_gpu_clock_reading reading;
        if (clock->read(clock->context, &reading) && reading.deviation_ns <= best_ns) {
            best_ns = reading.deviation_ns;
            clock->calibration = reading;
        }
    }
}

static struct gg_gpu_interval to_interval(const struct gg_gpu_clock *clock,
                                          struct gg_gpu_ticks ticks)
{
    const struct gg_gpu_ticks since_calibration = {clock->calibration.ticks, ticks.begin,
                                                   ticks.valid_bits};
    const uint64_t begin_ns =
        clock->calibration.ns + (uint64_t)gg_gpu_clock_duration_ns(clock, since_calibration);
    return (struct gg_gpu_interval){begin_ns,
                                    begin_ns + (uint64_t)gg_gpu_clock_duration_ns(clock, ticks)};
}

/* 1% of the distance between `time_ns` and the calibration, within the clock's limits. */
static uint64_t tolerance_at(const struct gg_gpu_clock *clock, uint64_t time_ns)
{
    const uint64_t calibrated_ns = clock->calibration.ns;
    const uint64_t drift_ns =
        (GG_MAX(time_ns, calibrated_ns) - GG_MIN(time_ns, calibrated_ns)) / 100;
    return GG_MAX(GG_MIN(drift_ns, clock->max_tolerance_ns), GG_GPU_CLOCK_MIN_TOLERANCE_NS);
}

static bool convert_within(const struct gg_gpu_clock *clock, struct gg_gpu_ticks ticks,
                           uint64_t submit_ns, uint64_t now_ns, struct gg_gpu_interval *interval)
{
    *interval = to_interval(clock, ticks);
    return clock->calibration.ns &&
           (int64_t)(interval->begin_ns + tolerance_at(clock, submit_ns) - submit_ns) >= 0 &&
           (int64_t)(now_ns + tolerance_at(clock, now_ns) - interval->end_ns) >= 0;
}

/* An impossible time means that the GPU's clock has jumped: it may restart in a suspend, and
 * Intel's wraps every 69 s under a Mesa that masks it to 36 bits but reports 64. A new calibration
 * repairs timestamps from after the jump. Those from before it stay impossible, and are lost. */
static bool convert_calibrated(struct gg_gpu_clock *clock, struct gg_gpu_ticks ticks,
                               uint64_t submit_ns, struct gg_gpu_interval *interval)
{
    const uint64_t now_ns = gg_clock_ns();
    if (now_ns - clock->calibration.ns <= CALIBRATION_PERIOD_NS &&
        convert_within(clock, ticks, submit_ns, now_ns, interval))
        return true;
    calibrate(clock);
    return convert_within(clock, ticks, submit_ns, gg_clock_ns(), interval);
}

/* The reference point advances with the timestamps, so that wraparound stays unambiguous. */
static struct gg_gpu_interval convert_uncalibrated(struct gg_gpu_clock *clock,
                                                   struct gg_gpu_ticks ticks)
{
    struct gg_gpu_clock_reading *reference = &clock->calibration;
    if (!reference->ns)
        *reference = (struct gg_gpu_clock_reading){.ticks = ticks.begin, .ns = gg_clock_ns()};
    const struct gg_gpu_interval interval = to_interval(clock, ticks);
    if ((int64_t)(interval.begin_ns - reference->ns) > (int64_t)CALIBRATION_PERIOD_NS)
        *reference = (struct gg_gpu_clock_reading){.ticks = ticks.begin, .ns = interval.begin_ns};
    return interval;
}

bool gg_gpu_clock_convert(struct gg_gpu_clock *clock, struct gg_gpu_ticks ticks, uint64_t submit_ns,
                          struct gg_gpu_interval *interval)
{
    if (gg_gpu_clock_duration_ns(clock, ticks) < 0)
        return false;
    if (clock->read)
        return convert_calibrated(clock, ticks, submit_ns, interval);
    *interval = convert_uncalibrated(clock, ticks);
    return true;
}

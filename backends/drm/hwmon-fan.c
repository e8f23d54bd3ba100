#include "backends/drm/hwmon-fan.h"

#include <math.h>

/* One turn in this time is 30 rpm. */
#define PERIOD_NS (2 * GG_SECOND)

enum {
    READ,
    BEGIN_COUNT,
    KEEP_COUNTING
};

bool gg_has_counted_fan(const struct gpugauge_gpu *gpu)
{
    return strcmp(gpu->driver, "i915") == 0 || strcmp(gpu->driver, "xe") == 0;
}

static ssize_t choose_step(void *context, void *reply, size_t size)
{
    struct gg_counted_fan *fan = context;
    uint64_t now_ns = gpugauge_now_ns();
    uint8_t *step = reply;
    *step = !fan->due_ns ? BEGIN_COUNT : now_ns < fan->due_ns ? KEEP_COUNTING : READ;
    if (*step != KEEP_COUNTING)
        fan->due_ns = now_ns + PERIOD_NS;
    return (ssize_t)size;
}

double gg_counted_fan_read(struct gg_counted_fan *fan, const struct gg_sensors *sensors,
                           struct gg_source *source, size_t counter)
{
    if (!sensors->files[counter][0])
        return NAN;
    /* Only a live driver needs pacing. Where the query fails, each stored reading is used. */
    uint8_t step = READ;
    gg_io_query(source->io, choose_step, fan, &step, sizeof step, "fan step");
    if (step != KEEP_COUNTING) {
        double rpm = gg_sensors_read(sensors, source, counter);
        fan->gap = NULL;
        if (step == BEGIN_COUNT)
            fan->gap = "the fan's turns are first counted for 2 s";
        else if (rpm == 0 && fan->rpm != 0)
            fan->gap = "the fan has just stopped, or another program has just read it";
        fan->rpm = rpm;
    }
    if (!fan->gap)
        return fan->rpm;
    gg_source_absent(source, counter, GPUGAUGE_GAP, NULL, "%s", fan->gap);
    return NAN;
}

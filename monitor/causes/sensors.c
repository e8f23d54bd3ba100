#include "monitor/causes/sensors.h"

#include "monitor/causes/evidence.h"

#include <math.h>

#define USUAL_MS 1000 /* the averages follow a change in about this time */
/* Buffers move at about this rate over PCIe 3.0 with 8 lanes. */
#define MOVED_MIB_PER_MS 6

static void learn(double *usual, double reading, double frame_ms)
{
    if (!isnan(reading))
        *usual += (reading - *usual) * fmin(frame_ms / USUAL_MS, 1);
}

/* The share of the GPU's time that the usual clock would have saved must explain the stutter. */
static bool blame_throttle(const struct gg_usual_sensors *usual,
                           const struct gg_sensor_readings *readings, struct gg_stutter *stutter)
{
    const double slowed_ms = stutter->driver_ms * (1 - readings->clock_mhz / usual->clock_mhz);
    if (stutter->cause != GG_CAUSE_GPU || !readings->throttle_reasons ||
        !(readings->clock_mhz > 0 && slowed_ms >= stutter->lost_ms / 2))
        return false;
    stutter->cause = GG_CAUSE_THROTTLE;
    stutter->evidence[0] = '\0';
    gg_evidence_add(stutter, "%s limits cut the GPU's clock from %s to %s MHz during %s ms of work",
                    readings->throttle_reasons, gg_figure(usual->clock_mhz).text,
                    gg_figure(readings->clock_mhz).text, gg_figure(stutter->driver_ms).text);
    return true;
}

/* The counts are the whole GPU's, so the game must also have been waiting for it or its driver. */
static void blame_eviction(const struct gg_usual_sensors *usual,
                           const struct gg_sensor_readings *readings, struct gg_frame *frame)
{
    struct gg_stutter *stutter = &frame->stutter;
    const double seconds = frame->frame_ms / 1000;
    const double evictions = readings->evictions_hz * seconds;
    const double moved_mib = (readings->moved_mib_s - usual->moved_mib_s) * seconds;
    if (!(evictions >= 1 && moved_mib / MOVED_MIB_PER_MS >= stutter->lost_ms / 2 &&
          stutter->driver_ms >= stutter->lost_ms / 2))
        return;
    stutter->cause = GG_CAUSE_EVICTION;
    stutter->evidence[0] = '\0';
    gg_evidence_add(stutter, "%s buffers left VRAM and %s MiB moved while the game waited %s ms",
                    gg_figure(round(evictions)).text, gg_figure(moved_mib).text,
                    gg_figure(stutter->driver_ms).text);
}

void gg_refine_cause(struct gg_usual_sensors *usual, const struct gg_sensor_readings *readings,
                     struct gg_frame *frame)
{
    if (frame->stutter.cause) {
        if (!blame_throttle(usual, readings, &frame->stutter))
            blame_eviction(usual, readings, frame);
    } else if (frame->frame_ms > 0) {
        if (usual->clock_mhz == 0 && readings->clock_mhz > 0)
            usual->clock_mhz = readings->clock_mhz;
        learn(&usual->clock_mhz, readings->clock_mhz, frame->frame_ms);
        learn(&usual->moved_mib_s, readings->moved_mib_s, frame->frame_ms);
    }
}

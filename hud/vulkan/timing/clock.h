/* Turns a device's timestamps into nanoseconds: on CLOCK_MONOTONIC if the device can be calibrated,
 * and otherwise on a clock of its own that does not wrap. */
#pragma once

#include "hud/vulkan/physical.h"

#include <pthread.h>

struct gg_device_state;

struct gg_gpu_clock {
    pthread_mutex_t lock;
    /* One moment on both clocks; `ns` is 0 before the first. */
    uint64_t ticks, ns;
};

struct gg_gpu_interval {
    uint64_t begin_ns, end_ns;
};

struct gg_calibration_names {
    const char *extension, *get_timestamps;
};

/* The extension that can calibrate this device, or NULL. */
const struct gg_calibration_names *gg_clock_find_calibration(const struct gg_physical *physical);
/* False if the driver fails, the end lies before the beginning, or a calibrated beginning does not
 * lie between the submit and now. */
bool gg_clock_convert(struct gg_device_state *device, uint32_t valid_bits, uint64_t submit_ns,
                      uint64_t begin_ticks, uint64_t end_ticks, struct gg_gpu_interval *interval);

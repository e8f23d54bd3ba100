/* A device's GPU clock, calibrated by the EXT or KHR calibrated_timestamps extension. */
#pragma once

#include "hud/common/gpu-clock.h"
#include "hud/vulkan/physical.h"

struct gg_device_state;

struct gg_calibration_names {
    const char *extension, *get_timestamps;
};

/* The extension that can calibrate this device, or NULL. */
const struct gg_calibration_names *gg_clock_find_calibration(const struct gg_physical *physical);
/* Call once the device's functions are loaded. */
void gg_clock_init(struct gg_device_state *device);
/* gg_gpu_clock_convert() on the device's clock, from any thread. */
bool gg_clock_convert(struct gg_device_state *device, uint32_t valid_bits, uint64_t submit_ns,
                      uint64_t begin_ticks, uint64_t end_ticks, struct gg_gpu_interval *interval);

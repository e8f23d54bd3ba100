/* Which metrics a machine offers, and why the others are unavailable. Used by `probe`, and at the
 * start of every recording. */
#pragma once

#include "cli/common/target.h"

#include <jansson.h>

#define GG_NO_GPU "no GPU was found: there is no DRM node, PCI display device or NVIDIA driver"
#define GG_STILL_WORKS "frame times, GPU timestamps, the HUD and logs, and CPU and memory figures"

/* A prepared, unstarted sampler with every metric. NULL, with the last error set, on failure. */
struct gpugauge_sampler *gg_probe_metrics(const struct gg_target *target,
                                          const struct gpugauge_gpu *gpu);
/* NULL, with the last error set, on failure. */
json_t *gg_probe_json(const struct gg_target *target);
/* The same for one GPU, or for all if `only` is NULL. */
json_t *gg_probe_gpu_json(const struct gg_target *target, const struct gpugauge_gpu *only);

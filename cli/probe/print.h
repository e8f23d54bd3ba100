/* The whole probe as text. Metrics with the same source, or missing for the same reason, are
 * grouped. */
#pragma once

#include "cli/common/target.h"

/* Prints one GPU, or all if `only` is NULL. False, with the last error set, on failure. */
bool gg_probe_print_all(const struct gg_target *target, const struct gpugauge_gpu *only);
/* Prints nothing if the GPU is supported. `gpu` is NULL where there is none. */
void gg_probe_print_support(const struct gpugauge_gpu *gpu);

/* NVML's own list of GPUs, for sandboxes that show nothing of them in /sys or /proc. */
#pragma once

#include "backends/core/gpu.h"

/* Wakes every NVIDIA GPU. Finds none if NVML is not installed. */
void gg_nvml_list_gpus(struct gg_io *io,
                       void (*found)(void *context, const struct gpugauge_gpu *gpu), void *context);

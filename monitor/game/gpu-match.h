/* Finds the GPU that a game renders on among the machine's. */
#pragma once

#include "common/protocol/protocol.h"

#include <gpugauge.h>

/* NULL for a software device, and if several GPUs could be meant. */
const struct gpugauge_gpu *gg_match_gpu(const struct gpugauge_machine *machine,
                                        const struct gg_device *device);

/* Finds which of the machine's GPUs a game renders on. */
#pragma once

#include "common/protocol/protocol.h"

#include <gpugauge.h>

/* NULL for a software device, or unless exactly one GPU matches. */
const struct gpugauge_gpu *gg_match_gpu(const struct gpugauge_machine *machine,
                                        const struct gg_device *device);

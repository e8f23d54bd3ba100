/* Tracks which cores this process keeps out of their sleep state (RC6). The driver holds forcewake
 * for an OA stream and for an engine event of xe, and meanwhile idle time says nothing about the
 * load. The list covers the whole process, because several samplers may read one GPU. */
#pragma once

#include "backends/core/gpu.h"

/* The drivers' numbers for the cores, which they call GTs. */
enum gg_intel_gt {
    GG_INTEL_GRAPHICS_GT,
    GG_INTEL_MEDIA_GT,
    GG_INTEL_GTS
};

/* Zeroed, it holds nothing. */
struct gg_forcewake {
    const struct gpugauge_gpu *gpu;
    bool holds[GG_INTEL_GTS];
    struct gg_forcewake *next;
};

/* Adds a GT to those that `hold` keeps awake. The GTs of further tiles are ignored. */
void gg_forcewake_hold(struct gg_forcewake *hold, const struct gpugauge_gpu *gpu, size_t gt);
/* Must be called before `hold` is freed. */
void gg_forcewake_release(struct gg_forcewake *hold);
/* Whether the GT may have been held since the last call with this `mark`, which starts as 0. */
bool gg_forcewake_was_held(const struct gpugauge_gpu *gpu, enum gg_intel_gt gt, uint64_t *mark);

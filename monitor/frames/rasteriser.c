#include "monitor/frames/rasteriser.h"

#include "common/base/text.h"

#include <math.h>

/* Below this total load llvmpipe cannot be the limit, and is not worth sampling. */
#define MIN_TOTAL_SHARE 0.5
/* About 50 samples count. Among 20, three chance overlaps make a full load look like 87%. */
#define SAMPLE_DECAY 0.98
#define MIN_BUSY_SAMPLES 2.5

bool gg_is_rasteriser_thread(const char *name)
{
    return gg_starts_with(name, "llvmpipe-");
}

void gg_rasteriser_sample(struct gg_rasteriser *rasteriser)
{
    if (rasteriser->total_share < MIN_TOTAL_SHARE)
        return;
    unsigned runnable = 0;
    for (size_t i = 0; i < rasteriser->count; i++) {
        struct gg_task_info info;
        runnable += gg_task_read_info(rasteriser->tasks[i], NULL, &info) && info.runnable;
    }
    if (!runnable)
        return;
    rasteriser->busy_samples = rasteriser->busy_samples * SAMPLE_DECAY + 1;
    rasteriser->runnable_threads = rasteriser->runnable_threads * SAMPLE_DECAY + runnable;
}

double gg_rasteriser_busy_share(const struct gg_rasteriser *rasteriser)
{
    if (rasteriser->total_share < MIN_TOTAL_SHARE || rasteriser->busy_samples < MIN_BUSY_SAMPLES)
        return NAN;
    return rasteriser->total_share * rasteriser->busy_samples / rasteriser->runnable_threads;
}

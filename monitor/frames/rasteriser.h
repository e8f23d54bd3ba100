/* Estimates llvmpipe's load. Its threads act as the GPU of a software OpenGL game, so their CPU
 * times in /proc replace the engine times that the kernel keeps for a real GPU. */
#pragma once

#include "monitor/frames/tasks.h"

#include <stddef.h>

#define GG_MAX_RASTERISER_THREADS 32 /* llvmpipe's own limit */

/* Initialise with zeros. */
struct gg_rasteriser {
    struct gg_task tasks[GG_MAX_RASTERISER_THREADS];
    size_t count;
    double total_share; /* each thread's share of time running or runnable, summed */
    /* Exponentially decaying sums over the samples in which any thread was runnable. */
    double busy_samples, runnable_threads;
};

/* Samples how many of llvmpipe's threads are runnable at once. Call it at each tick. */
void gg_rasteriser_sample(struct gg_rasteriser *rasteriser);
/* The share of time in which any llvmpipe thread had work, or NaN if that is unknown or small. */
double gg_rasteriser_busy_share(const struct gg_rasteriser *rasteriser);
bool gg_is_rasteriser_thread(const char *name);

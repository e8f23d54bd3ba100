#include "monitor/frames/limit.h"

#include <math.h>

/* Under vsync a GPU lowers its clock until it is about 80% busy, so the threshold is higher. */
#define GPU_SATURATED 0.90
#define CPU_SATURATED 0.85
/* When the CPU and the GPU work in series, their shares add up to the whole frame. */
#define SERIAL_MIN_SUM 0.90
#define SERIAL_MAX_SUM 1.05
#define SERIAL_DOMINANT 0.75
#define BURST_RATIO 0.2

enum gg_limit gg_limit_of(struct gg_frame_shares shares, enum gg_limit previous)
{
    /* The GPU comes first, because a thread may spin while it waits for a saturated GPU. */
    if (shares.gpu >= GPU_SATURATED)
        return GG_LIMIT_GPU;
    if (shares.cpu >= CPU_SATURATED)
        return GG_LIMIT_CPU;
    const double sum = shares.gpu + shares.cpu;
    if (isnan(sum) || shares.gpu_is_lower_bound)
        return GG_LIMIT_UNKNOWN;
    if (sum >= SERIAL_MIN_SUM && sum <= SERIAL_MAX_SUM &&
        fmax(shares.gpu, shares.cpu) >= SERIAL_DOMINANT)
        return shares.gpu > shares.cpu ? GG_LIMIT_GPU : GG_LIMIT_CPU;
    /* Presents that queued up behind the GPU arrive in a burst. The resulting very short frames
     * are GPU-bound too. */
    const bool in_burst = shares.ratio_to_recent > 0 && shares.ratio_to_recent < BURST_RATIO;
    return in_burst && previous == GG_LIMIT_GPU ? GG_LIMIT_GPU : GG_LIMIT_WAIT;
}

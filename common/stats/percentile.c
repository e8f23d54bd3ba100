#include "common/stats/percentile.h"

#include <math.h>

#define MEDIAN_PER_MILLE 500

/* A percentile's nearest rank, counted from the largest value, which has rank 0. */
static uint64_t percentile_rank(uint64_t count, uint64_t per_mille)
{
    return count - (count * per_mille + 999) / 1000;
}

double gg_time_at_rank(struct gg_frame_times times, uint64_t rank)
{
    size_t index = 0;
    for (; rank >= gg_repeats_at(times, index); index++)
        rank -= gg_repeats_at(times, index);
    return times.ms[index];
}

double gg_percentile(struct gg_frame_times times, uint64_t frames, uint64_t per_mille)
{
    return gg_time_at_rank(times, percentile_rank(frames, per_mille));
}

double gg_select_largest(double *values, size_t count, size_t rank)
{
    ptrdiff_t first = 0, last = (ptrdiff_t)count - 1;
    while (first < last) {
        double pivot = values[first + (last - first) / 2];
        ptrdiff_t left = first, right = last;
        while (left <= right) {
            while (values[left] > pivot)
                left++;
            while (values[right] < pivot)
                right--;
            if (left <= right) {
                double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        if (right < (ptrdiff_t)rank)
            first = left;
        if ((ptrdiff_t)rank < left)
            last = right;
    }
    return values[rank];
}

double gg_median(double *values, size_t count)
{
    return count ? gg_select_largest(values, count, percentile_rank(count, MEDIAN_PER_MILLE)) : NAN;
}

bool gg_median_is_below(const double *values, size_t count, double bound)
{
    size_t not_below = 0;
    for (size_t i = 0; i < count; i++)
        not_below += values[i] >= bound;
    return count > 0 && not_below <= percentile_rank(count, MEDIAN_PER_MILLE);
}

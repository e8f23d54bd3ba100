/* Logarithmic bins for frame times, from a microsecond to over four hours. */
#pragma once

#include <math.h>
#include <stddef.h>

/* Bin n begins at 2^(GG_HISTOGRAM_MIN_OCTAVE + n / bins_per_octave) ms. */
#define GG_HISTOGRAM_MIN_OCTAVE (-10)
#define GG_HISTOGRAM_OCTAVES 34

/* `ms` is above zero. Times outside the range go in the first or the last bin. */
static inline size_t gg_histogram_bin(double ms, int bins_per_octave)
{
    const double bin = log2(ms) * bins_per_octave - GG_HISTOGRAM_MIN_OCTAVE * bins_per_octave;
    return (size_t)fmin(fmax(bin, 0), GG_HISTOGRAM_OCTAVES * bins_per_octave - 1);
}

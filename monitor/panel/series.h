/* A value's recent history, for a graph. Each time slot keeps its largest value, so no spike is
 * averaged away. */
#pragma once

#include "common/protocol/protocol.h"

#define GG_SERIES_SLOTS 1600

struct gg_series {
    uint64_t slot_ns;
    uint64_t newest_slot;
    float slots[GG_SERIES_SLOTS]; /* NaN where nothing is known */
};

/* A series resampled to one value for each column of pixels. */
struct gg_curve {
    int width;
    int64_t first_column; /* counted from time 0, so that it tells how far the curve scrolled */
    float columns[GG_PANEL_MAX_WIDTH];
    float min; /* min and max are NaN if all columns are */
    float max;
};

/* Empties the series, and sets the time span that its graph shows. */
void gg_series_init(struct gg_series *series, uint64_t span_ns);
void gg_series_add(struct gg_series *series, uint64_t begin_ns, uint64_t end_ns, double number);
void gg_series_resample(const struct gg_series *series, uint64_t end_ns, int width,
                        struct gg_curve *curve);
/* NaN if all columns are. */
float gg_curve_median(const struct gg_curve *curve);
/* The index of the column that shows a time. It may lie outside the curve. */
int64_t gg_curve_column_at(const struct gg_curve *curve, const struct gg_series *series,
                           uint64_t time_ns);

/* Spans of GPU time, and how much of a range they cover. */
#pragma once

#include "common/base/macros.h"

static inline double gg_milliseconds(uint64_t ns)
{
    return (double)ns / (double)GG_MILLISECOND;
}

struct gg_interval {
    uint64_t begin_ns, end_ns;
};

#define GG_MAX_INTERVALS 16384u

/* Initialise with zeros. The owner frees `items`. */
struct gg_intervals {
    struct gg_interval *items;
    size_t count;
};

/* False if the list is full, or memory ran out. */
bool gg_intervals_add(struct gg_intervals *list, struct gg_interval interval);
/* Replaces the intervals with their union, sorted and disjoint. */
void gg_intervals_merge(struct gg_intervals *list);
/* The intersection of `interval` and `range`; empty if they do not overlap. */
struct gg_interval gg_interval_clip(struct gg_interval interval, struct gg_interval range);
/* How much of `range` these disjoint intervals cover. */
uint64_t gg_intervals_cover_ns(const struct gg_intervals *list, struct gg_interval range);

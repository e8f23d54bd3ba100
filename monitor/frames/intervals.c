#include "monitor/frames/intervals.h"

#include "common/base/array.h"

#include <stdlib.h>

bool gg_intervals_add(struct gg_intervals *list, struct gg_interval interval)
{
    struct gg_interval *items =
        list->count < GG_MAX_INTERVALS ? gg_grow(list->items, list->count, sizeof *items) : NULL;
    if (items) {
        items[list->count++] = interval;
        list->items = items;
    }
    return items;
}

static int compare_begins(const void *one, const void *other)
{
    const struct gg_interval *a = one, *b = other;
    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

void gg_intervals_merge(struct gg_intervals *list)
{
    struct gg_interval *items = list->items;
    if (list->count > 1)
        qsort(items, list->count, sizeof *items, compare_begins);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (kept && items[i].begin_ns <= items[kept - 1].end_ns)
            items[kept - 1].end_ns = GG_MAX(items[kept - 1].end_ns, items[i].end_ns);
        else
            items[kept++] = items[i];
    }
    list->count = kept;
}

struct gg_interval gg_interval_clip(struct gg_interval interval, struct gg_interval range)
{
    const uint64_t begin_ns = GG_MAX(interval.begin_ns, range.begin_ns);
    const uint64_t end_ns = GG_MIN(interval.end_ns, range.end_ns);
    return (struct gg_interval){GG_MIN(begin_ns, end_ns), end_ns};
}

uint64_t gg_intervals_cover_ns(const struct gg_intervals *list, struct gg_interval range)
{
    uint64_t length = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct gg_interval overlap = gg_interval_clip(list->items[i], range);
        length += overlap.end_ns - overlap.begin_ns;
    }
    return length;
}

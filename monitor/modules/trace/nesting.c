#include "monitor/modules/trace/nesting.h"

/* By thread, and then outer slices before inner ones. */
static int compare_slices(const void *one, const void *other)
{
    const struct gg_trace_record *a = *(const struct gg_trace_record *const *)one;
    const struct gg_trace_record *b = *(const struct gg_trace_record *const *)other;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->begin_ns != b->begin_ns)
        return a->begin_ns < b->begin_ns ? -1 : 1;
    return (a->end_ns < b->end_ns) - (a->end_ns > b->end_ns);
}

static GPtrArray *sort_slices(const struct gg_ring_snapshot *snapshot)
{
    GPtrArray *slices = g_ptr_array_new();
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct gg_trace_record *records = gg_chunk_records(&snapshot->chunks[i]);
        for (size_t j = 0; j < snapshot->chunks[i].count; j++) {
            if (records[j].kind == GG_RECORD_TASK || records[j].kind == GG_RECORD_CALL)
                g_ptr_array_add(slices, (void *)&records[j]);
        }
    }
    g_ptr_array_sort(slices, compare_slices);
    return slices;
}

/* Pushes `slice` on the stack of open slices. Where two cross, a call gives way to a task, and a
 * later call to an earlier one. */
static void open_slice(GPtrArray *open, struct gg_trace_record *slice, GHashTable *crossing)
{
    for (; open->len; g_ptr_array_remove_index(open, open->len - 1)) {
        struct gg_trace_record *outer = open->pdata[open->len - 1];
        if (outer->thread != slice->thread || outer->end_ns <= slice->begin_ns)
            continue;
        if (slice->end_ns <= outer->end_ns)
            break;
        if (slice->kind == GG_RECORD_CALL) {
            g_hash_table_add(crossing, slice);
            return;
        }
        if (outer->kind == GG_RECORD_CALL)
            g_hash_table_add(crossing, outer);
    }
    g_ptr_array_add(open, slice);
}

GHashTable *gg_find_crossing_calls(const struct gg_ring_snapshot *snapshot)
{
    GHashTable *crossing = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) slices = sort_slices(snapshot);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (unsigned i = 0; i < slices->len; i++)
        open_slice(open, slices->pdata[i], crossing);
    return crossing;
}

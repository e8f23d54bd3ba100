#include "monitor/modules/capture/history.h"

enum {
    MAX_FRAMES = 4096
};

struct kept_frame {
    uint32_t number;
    GArray *nodes;
    uint32_t batch_count;
    bool presented;
    struct gg_present present;
    bool has_timed_draws;
};

static void forget_oldest(struct gg_pass_history *history)
{
    struct kept_frame *frame = g_queue_pop_head(&history->frames);
    history->node_count -= frame->nodes->len;
    g_array_unref(frame->nodes);
    g_free(frame);
}

void gg_pass_history_clear(struct gg_pass_history *history)
{
    while (history->frames.length)
        forget_oldest(history);
    history->position = 0;
}

static struct kept_frame *find(const struct gg_pass_history *history, uint32_t number)
{
    for (const GList *link = history->frames.tail; link; link = link->prev) {
        struct kept_frame *frame = link->data;
        if ((int32_t)(frame->number - number) <= 0)
            return frame->number == number ? frame : NULL;
    }
    return NULL;
}

static int compare_frames(const void *one, const void *other, void *unused)
{
    (void)unused;
    const struct kept_frame *a = one, *b = other;
    return (int32_t)(a->number - b->number);
}

static struct kept_frame *find_or_add(struct gg_pass_history *history, uint32_t number)
{
    while (history->frames.length >= MAX_FRAMES || history->node_count > GG_NODE_LIMIT)
        forget_oldest(history);
    struct kept_frame *frame = find(history, number);
    if (frame)
        return frame;
    frame = g_new0(struct kept_frame, 1);
    frame->number = number;
    frame->nodes = g_array_new(false, false, sizeof(struct gg_capture_node));
    const struct kept_frame *newest = g_queue_peek_tail(&history->frames);
    if (!newest || compare_frames(newest, frame, NULL) < 0)
        g_queue_push_tail(&history->frames, frame);
    else
        g_queue_insert_sorted(&history->frames, frame, compare_frames, NULL);
    return frame;
}

static bool is_overwritten(const struct gg_pass_history *history, const struct gg_pass_ring *ring)
{
    return ring->written - history->position > GG_PASS_RING_CAPACITY;
}

/* False if there is no whole batch at the history's position. */
static bool read_batch(struct gg_pass_history *history, const struct gg_pass_ring *ring)
{
    const uint32_t first = history->position;
    const volatile struct gg_pass_ring_entry *entry = &ring->entries[first % GG_PASS_RING_CAPACITY];
    if (entry->sequence != first + 1)
        return false;
    const uint32_t number = entry->frame, count = entry->count;
    if (!count || count > ring->written - first || count > GG_PASS_RING_CAPACITY)
        return false;
    struct gg_capture_node *nodes = g_new(struct gg_capture_node, count);
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = ring->entries[(first + i) % GG_PASS_RING_CAPACITY].node;
        /* A timed node's problem is with statistics, which these frames are not meant to have. */
        if (gg_node_ns(&nodes[i]))
            nodes[i].problem = GG_QUERY_FINE;
    }
    atomic_thread_fence(memory_order_acquire);
    const bool is_whole = !is_overwritten(history, ring);
    if (is_whole) {
        struct kept_frame *frame = find_or_add(history, number);
        g_array_append_vals(frame->nodes, nodes, count);
        frame->batch_count++;
        frame->has_timed_draws |= nodes[0].level >= GG_LEVEL_DRAWS;
        history->node_count += count;
        history->position += count;
    }
    g_free(nodes);
    return is_whole;
}

void gg_pass_history_read(struct gg_pass_history *history, const struct gg_pass_ring *ring)
{
    const uint32_t written = ring->written;
    while ((int32_t)(written - history->position) > 0 && read_batch(history, ring))
        continue;
    if (is_overwritten(history, ring))
        history->position = ring->written;
}

void gg_pass_history_note_present(struct gg_pass_history *history, uint32_t number,
                                  const struct gg_present *present)
{
    struct kept_frame *frame = find_or_add(history, number);
    frame->presented = true;
    frame->present = *present;
}

void gg_pass_history_forget_before(struct gg_pass_history *history, uint32_t number)
{
    for (const struct kept_frame *oldest;
         (oldest = g_queue_peek_head(&history->frames)) && (int32_t)(oldest->number - number) < 0;)
        forget_oldest(history);
}

static bool is_usable(const struct kept_frame *frame)
{
    return frame && frame->presented && frame->batch_count == frame->present.batch_count &&
           !frame->has_timed_draws && !(frame->present.flags & GG_PRESENT_UNTIMED_WORK);
}

bool gg_pass_history_copy(const struct gg_pass_history *history, uint32_t first, uint32_t count,
                          struct gg_nodes *nodes)
{
    g_autoptr(GArray) joined = g_array_new(false, false, sizeof(struct gg_capture_node));
    for (uint32_t i = 0; i < count; i++) {
        const struct kept_frame *frame = find(history, first + i);
        if (!is_usable(frame) || joined->len + frame->nodes->len > GG_NODE_LIMIT)
            return false;
        g_array_append_vals(joined, frame->nodes->data, frame->nodes->len);
    }
    if (joined->len)
        *nodes = gg_nodes_copy((const void *)joined->data, joined->len);
    return joined->len;
}

uint32_t gg_pass_history_overrides(const struct gg_pass_history *history, uint32_t number)
{
    const struct kept_frame *frame = find(history, number);
    return frame ? frame->present.flags / GG_PRESENT_OVERRIDE(GG_OVERRIDE_NONE) : 0;
}

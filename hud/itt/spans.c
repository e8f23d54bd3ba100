/* What is paired by a key and not by nesting: overlapped tasks, regions and frames. */
#include "counters/util.h"
#include "hud/frame.h"
#include "hud/itt/recorder.h"

#include <string.h>

#define SET_COUNT 512u
#define SET_SIZE 8u
#define FREE 0u
#define BUSY 1u
/* After this long between frames, a domain gives up making the log's rows to any other. */
#define PACER_SILENCE_NS (2 * GG_SECOND)

/* Whoever turns `key` to BUSY owns the rest. */
struct slot {
    _Atomic uint64_t key;
    _Atomic uint64_t begin_ns;
    uint32_t thread, name, domain;
    bool paused;
};

typedef struct slot table[SET_COUNT][SET_SIZE];

/* Apart, so that spans which never end cannot displace a frame. */
static table spans, frames;
static _Atomic uint64_t latest_frame_keys[GG_NAME_COUNT];

/* The domain whose frames are the log's rows. */
static _Atomic uint32_t pacer;
static _Atomic uint64_t paced_ns;

uint64_t gg_span_key(uint32_t domain, const uint64_t *words, size_t count)
{
    uint64_t key = gg_hash_step(0, domain);
    for (size_t i = 0; i < count; i++)
        key = gg_hash_step(key, words[i]);
    return key | UINT64_C(1) << 63;
}

static struct slot *find(table slots, uint64_t key)
{
    struct slot *set = slots[key % SET_COUNT];
    for (size_t i = 0; key && i < SET_SIZE; i++) {
        if (set[i].key == key)
            return &set[i];
    }
    return NULL;
}

static bool seize(struct slot *slot, uint64_t key)
{
    return key != BUSY && atomic_compare_exchange_strong(&slot->key, &key, BUSY);
}

static void give_up(struct gg_markers *area, uint32_t name)
{
    area->unpaired_name = name;
    area->unpaired_begins++;
}

/* Returns how many more are open than before. In a full set the oldest gives way. */
static uint32_t open_slot(struct gg_markers *area, table slots, uint64_t key, uint32_t domain,
                          uint32_t name)
{
    if (find(slots, key)) {
        give_up(area, name);
        return 0;
    }
    struct slot *set = slots[key % SET_COUNT], *slot = NULL, *oldest = set;
    for (size_t i = 0; !slot && i < SET_SIZE; i++) {
        if (set[i].key == FREE && seize(&set[i], FREE))
            slot = &set[i];
        oldest = set[i].begin_ns < oldest->begin_ns ? &set[i] : oldest;
    }
    const bool added = slot;
    if (!slot) {
        uint64_t old_key = oldest->key;
        slot = old_key != FREE && seize(oldest, old_key) ? oldest : NULL;
        give_up(area, slot ? slot->name : name);
    }
    if (slot) {
        slot->thread = gg_thread_id();
        slot->name = name;
        slot->domain = domain;
        slot->paused = gg_recorder_is_paused();
        atomic_store_explicit(&slot->begin_ns, gg_clock_ns(), memory_order_relaxed);
        atomic_store_explicit(&slot->key, key, memory_order_release);
    }
    return added;
}

/* Returns the time of the end, or 0 if nothing had begun. */
static uint64_t close_slot(struct gg_markers *area, table slots, uint64_t key,
                           enum gg_marker_kind kind)
{
    struct slot *slot = find(slots, key);
    if (!slot || !seize(slot, key)) {
        area->unpaired_ends++;
        return 0;
    }
    const struct gg_marker_record record = {.begin_ns = slot->begin_ns,
                                            .end_ns = gg_clock_ns(),
                                            .thread = slot->thread,
                                            .name = slot->name,
                                            .domain = slot->domain,
                                            .kind = (uint16_t)kind};
    const bool paused = slot->paused;
    atomic_store_explicit(&slot->key, FREE, memory_order_release);
    if (!paused)
        gg_record(record);
    return record.end_ns;
}

void gg_span_begin(uint64_t key, uint32_t domain, uint32_t name)
{
    struct gg_markers *area = gg_recorder_area();
    if (area)
        area->open_spans += open_slot(area, spans, key, domain, name);
}

void gg_span_end(uint64_t key)
{
    struct gg_markers *area = gg_recorder_area();
    if (area && close_slot(area, spans, key, GG_MARKER_SPAN))
        area->open_spans--;
}

/* The OpenMP runtime calls each parallel region and barrier a frame. */
static bool has_real_frames(uint32_t domain)
{
    return !strstr(gg_name_text(domain), "$omp$");
}

static void make_row(uint32_t domain, uint64_t end_ns)
{
    uint32_t holder = pacer;
    if (holder != domain) {
        const bool busy = holder && (find(frames, latest_frame_keys[holder]) ||
                                     end_ns < paced_ns + PACER_SILENCE_NS);
        if (busy || !has_real_frames(domain) ||
            !atomic_compare_exchange_strong(&pacer, &holder, domain))
            return;
    }
    paced_ns = end_ns;
    gg_frame_present(end_ns, 0, 0, 0);
}

void gg_marked_frame_begin(uint64_t key, uint32_t domain)
{
    struct gg_markers *area = gg_recorder_area();
    if (!area)
        return;
    open_slot(area, frames, key, domain, domain);
    latest_frame_keys[domain] = key;
    /* The outer frame begins first, though one within it ends first. */
    if (!pacer && has_real_frames(domain))
        atomic_compare_exchange_strong(&pacer, &(uint32_t){0}, domain);
}

void gg_marked_frame_end(uint64_t key, uint32_t domain)
{
    struct gg_markers *area = gg_recorder_area();
    const uint64_t end_ns =
        area ? close_slot(area, frames, key ? key : latest_frame_keys[domain], GG_MARKER_FRAME) : 0;
    if (end_ns)
        make_row(domain, end_ns);
}

void gg_marked_frame_submit(uint32_t domain, uint64_t begin_ns, uint64_t end_ns)
{
    if (!gg_recorder_area())
        return;
    if (begin_ns)
        gg_record((struct gg_marker_record){
            .begin_ns = begin_ns, .end_ns = end_ns, .domain = domain, .kind = GG_MARKER_FRAME});
    if (begin_ns <= end_ns && end_ns <= gg_clock_ns())
        make_row(domain, end_ns);
}

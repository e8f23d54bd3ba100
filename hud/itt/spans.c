/* Markers whose begin and end are paired by a key: overlapped tasks, regions and frames. */
#include "common/base/macros.h"
#include "hud/common/frame.h"
#include "hud/itt/recorder.h"

#include <string.h>

/* The table is set-associative, with this many slots in a set. More and smaller sets would cause
 * more cache misses. */
#define SET_SIZE 16u
#define NOT_FOUND GG_SPAN_COUNT
/* After this long without a frame, another domain may become the main one. */
#define MAIN_DOMAIN_TIMEOUT_NS (2 * GG_SECOND)

/* Frames have their own table, so that spans which never end cannot evict them. */
static struct gg_open_spans frames;
static _Atomic uint64_t latest_frame_keys[GG_NAME_COUNT];

/* The domain whose frames are sent as presents, and so become the log's rows. */
static _Atomic uint32_t main_domain;
static _Atomic uint64_t last_frame_ns;

uint64_t gg_span_key(uint32_t domain, const uint64_t *words, size_t count)
{
    uint64_t key = gg_hash_step(0, domain);
    for (size_t i = 0; i < count; i++)
        key = gg_hash_step(key, words[i]);
    return key | UINT64_C(1) << 63;
}

static size_t set_of(uint64_t key)
{
    return (size_t)(key % (GG_SPAN_COUNT / SET_SIZE)) * SET_SIZE;
}

static size_t find(const struct gg_open_spans *open, uint64_t key)
{
    for (size_t at = set_of(key); key && at < set_of(key) + SET_SIZE; at++) {
        if (open->keys[at] == key)
            return at;
    }
    return NOT_FOUND;
}

static bool try_lock_slot(struct gg_open_spans *open, size_t at, uint64_t key)
{
    return key != GG_SPAN_BUSY && open->keys[at] == key &&
           atomic_compare_exchange_strong(&open->keys[at], &key, GG_SPAN_BUSY);
}

static void count_unpaired_begin(struct gg_markers *markers, const struct gg_marker_record *record)
{
    markers->unpaired_name = record->kind == GG_MARKER_FRAME ? record->domain : record->name;
    markers->unpaired_begins++;
}

/* Locks a free slot. In a full set, evicts the oldest span. */
static size_t take_slot(struct gg_markers *markers, struct gg_open_spans *open, size_t set)
{
    for (size_t at = set; at < set + SET_SIZE; at++) {
        if (try_lock_slot(open, at, GG_SPAN_FREE))
            return at;
    }
    size_t oldest = set;
    for (size_t at = set; at < set + SET_SIZE; at++)
        oldest = open->records[at].begin_ns < open->records[oldest].begin_ns ? at : oldest;
    const uint64_t key = open->keys[oldest];
    if (!try_lock_slot(open, oldest, key))
        return NOT_FOUND;
    if (key != GG_SPAN_FREE)
        count_unpaired_begin(markers, &open->records[oldest]);
    return oldest;
}

static void begin(struct gg_markers *markers, struct gg_open_spans *open, uint64_t key,
                  enum gg_marker_kind kind, uint32_t domain, uint32_t name)
{
    const struct gg_marker_record record = {
        .begin_ns = gg_recorder_is_paused() ? 0 : gg_clock_ns(),
        .thread = gg_thread_id(),
        .name = name,
        .domain = domain,
        .kind = (uint16_t)kind,
    };
    const size_t at =
        find(open, key) == NOT_FOUND ? take_slot(markers, open, set_of(key)) : NOT_FOUND;
    if (at == NOT_FOUND) {
        count_unpaired_begin(markers, &record);
        return;
    }
    open->records[at] = record;
    atomic_store_explicit(&open->keys[at], key, memory_order_release);
}

/* Returns the end time, or 0 if there was no matching begin. */
static uint64_t end(struct gg_markers *markers, struct gg_open_spans *open, uint64_t key)
{
    const size_t at = find(open, key);
    if (at == NOT_FOUND || !try_lock_slot(open, at, key)) {
        markers->unpaired_ends++;
        return 0;
    }
    const uint64_t end_ns = gg_clock_ns();
    struct gg_marker_record *record = &open->records[at];
    record->end_ns = end_ns;
    if (record->begin_ns)
        gg_record(record);
    atomic_store_explicit(&open->keys[at], GG_SPAN_FREE, memory_order_release);
    return end_ns;
}

void gg_span_begin(uint64_t key, uint32_t domain, uint32_t name)
{
    struct gg_markers *markers = gg_recorder_markers();
    if (markers)
        begin(markers, &markers->spans, key, GG_MARKER_SPAN, domain, name);
}

void gg_span_end(uint64_t key)
{
    struct gg_markers *markers = gg_recorder_markers();
    if (markers)
        end(markers, &markers->spans, key);
}

/* The OpenMP runtime reports each parallel region and barrier as a frame. */
static bool has_real_frames(uint32_t domain)
{
    return !strstr(gg_name_text(domain), "$omp$");
}

static void present_if_main_domain(uint32_t domain, uint64_t end_ns)
{
    uint32_t current = main_domain;
    if (current != domain) {
        const bool busy = current && (find(&frames, latest_frame_keys[current]) != NOT_FOUND ||
                                      end_ns < last_frame_ns + MAIN_DOMAIN_TIMEOUT_NS);
        if (busy || !has_real_frames(domain) ||
            !atomic_compare_exchange_strong(&main_domain, &current, domain))
            return;
    }
    last_frame_ns = end_ns;
    gg_frame_present(end_ns, 0, 0, 0, GG_PRESENT_CPU_UNKNOWN, 0);
}

void gg_marked_frame_begin(uint64_t key, uint32_t domain)
{
    struct gg_markers *markers = gg_recorder_markers();
    if (!markers)
        return;
    begin(markers, &frames, key, GG_MARKER_FRAME, domain, GG_NAME_NONE);
    latest_frame_keys[domain] = key;
    /* Choose the main domain when a frame begins, not when it ends, so that the outermost of
     * nested frames wins. */
    if (!main_domain && has_real_frames(domain))
        atomic_compare_exchange_strong(&main_domain, &(uint32_t){0}, domain);
}

void gg_marked_frame_end(uint64_t key, uint32_t domain)
{
    struct gg_markers *markers = gg_recorder_markers();
    const uint64_t end_ns =
        markers ? end(markers, &frames, key ? key : latest_frame_keys[domain]) : 0;
    if (end_ns)
        present_if_main_domain(domain, end_ns);
}

void gg_marked_frame_submit(uint32_t domain, uint64_t begin_ns, uint64_t end_ns)
{
    if (!gg_recorder_markers())
        return;
    if (begin_ns)
        gg_record(&(struct gg_marker_record){
            .begin_ns = begin_ns, .end_ns = end_ns, .domain = domain, .kind = GG_MARKER_FRAME});
    if (begin_ns <= end_ns && end_ns <= gg_clock_ns())
        present_if_main_domain(domain, end_ns);
}

#include "monitor/modules/trace/ring.h"

#include "common/base/array.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define PAYLOAD_SIZE (GG_CHUNK_SIZE - 64)

/* Records fill a chunk from the front, and their strings from the back. */
struct gg_trace_chunk {
    atomic_uint ref_count;
    struct gg_trace_chunk *next; /* while it is in the ring */
    uint64_t serial;
    uint64_t latest_ns;
    size_t count;
    size_t texts_begin;
    union {
        struct gg_trace_record records[PAYLOAD_SIZE / sizeof(struct gg_trace_record)];
        char bytes[PAYLOAD_SIZE];
    };
};

uint64_t gg_trace_record_time(const struct gg_trace_record *record)
{
    return record->flags & GG_RECORD_UNALIGNED
               ? record->submit_ns + (record->end_ns - record->begin_ns)
               : record->end_ns;
}

const struct gg_trace_record *gg_chunk_records(const struct gg_chunk_ref *ref)
{
    return ref->chunk->records;
}

const char *gg_chunk_text(const struct gg_chunk_ref *ref, uint16_t offset)
{
    return offset ? ref->chunk->bytes + offset : "";
}

double gg_chunk_field(const struct gg_chunk_ref *ref, const struct gg_trace_record *frame,
                      enum gg_field field)
{
    double number;
    memcpy(&number, ref->chunk->bytes + frame->fields + field * sizeof number, sizeof number);
    return number;
}

static void unref_chunk(struct gg_trace_chunk *chunk)
{
    if (--chunk->ref_count == 0)
        free(chunk);
}

void gg_ring_snapshot_finish(struct gg_ring_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->count; i++)
        unref_chunk(snapshot->chunks[i].chunk);
    free(snapshot->chunks);
    *snapshot = (struct gg_ring_snapshot){0};
}

static void drop_oldest(struct gg_ring *ring)
{
    struct gg_trace_chunk *chunk = ring->oldest;
    ring->oldest = chunk->next;
    if (--ring->chunk_count == 0)
        ring->newest = NULL;
    unref_chunk(chunk);
}

static struct gg_trace_chunk *add_chunk(struct gg_ring *ring)
{
    static uint64_t serial;
    while (ring->oldest && ring->chunk_count >= ring->max_chunks) {
        ring->lost_until_ns = GG_MAX(ring->lost_until_ns, ring->oldest->latest_ns);
        drop_oldest(ring);
    }
    struct gg_trace_chunk *chunk = malloc(sizeof *chunk);
    if (!chunk)
        return NULL;
    atomic_init(&chunk->ref_count, 1);
    chunk->next = NULL;
    chunk->serial = ++serial;
    chunk->latest_ns = 0;
    chunk->count = 0;
    chunk->texts_begin = PAYLOAD_SIZE;
    *(ring->newest ? &ring->newest->next : &ring->oldest) = chunk;
    ring->newest = chunk;
    ring->chunk_count++;
    memset(ring->text_offsets, 0, sizeof ring->text_offsets);
    return chunk;
}

static uint16_t intern_text(struct gg_ring *ring, const char *text)
{
    if (!text || !*text)
        return 0;
    size_t length = 0;
    uint32_t hash = 0;
    for (; text[length] && length < GG_RECORD_TEXT_SIZE - 1; length++)
        hash = hash * 31 + (unsigned char)text[length];
    struct gg_trace_chunk *chunk = ring->newest;
    uint16_t *offset = &ring->text_offsets[hash % GG_COUNT(ring->text_offsets)];
    const char *known = chunk->bytes + *offset;
    if (*offset && strncmp(known, text, length) == 0 && !known[length])
        return *offset;
    chunk->texts_begin -= length + 1;
    *(char *)mempcpy(chunk->bytes + chunk->texts_begin, text, length) = '\0';
    *offset = (uint16_t)chunk->texts_begin;
    return *offset;
}

/* Leaves `extra_size` bytes free in the record's chunk. NULL if memory ran out. */
static struct gg_trace_record *add_record(struct gg_ring *ring, struct gg_trace_record record,
                                          const char *name, const char *group, size_t extra_size)
{
    struct gg_trace_chunk *chunk = ring->newest;
    const size_t back_size = 2 * GG_RECORD_TEXT_SIZE + extra_size;
    if (!chunk || (chunk->count + 1) * sizeof record + back_size > chunk->texts_begin)
        chunk = add_chunk(ring);
    if (!chunk) {
        ring->lost_until_ns = GG_MAX(ring->lost_until_ns, gg_trace_record_time(&record));
        return NULL;
    }
    record.name = intern_text(ring, name);
    record.group = intern_text(ring, group);
    chunk->records[chunk->count] = record;
    chunk->latest_ns = GG_MAX(chunk->latest_ns, gg_trace_record_time(&record));
    return &chunk->records[chunk->count++];
}

void gg_ring_add(struct gg_ring *ring, struct gg_trace_record record, const char *name,
                 const char *group)
{
    add_record(ring, record, name, group, 0);
}

/* A frame's fields are stored with the strings, so that adding a field does not
 * enlarge every record. */
void gg_ring_add_frame(struct gg_ring *ring, const struct gg_frame *frame)
{
    const struct gg_trace_record record = {.kind = GG_RECORD_FRAME,
                                           .flags = GG_RECORD_NUMBERED,
                                           .begin_ns = frame->begin_ns,
                                           .end_ns = frame->end_ns,
                                           .frame = (uint32_t)frame->number};
    struct gg_trace_record *added = add_record(ring, record, gg_limit_name(frame->limit),
                                               frame->cpu_thread, sizeof frame->fields);
    if (!added)
        return;
    struct gg_trace_chunk *chunk = ring->newest;
    chunk->texts_begin -= sizeof frame->fields;
    memcpy(chunk->bytes + chunk->texts_begin, frame->fields, sizeof frame->fields);
    added->fields = (uint16_t)chunk->texts_begin;
}

void gg_ring_drop_before(struct gg_ring *ring, uint64_t time_ns)
{
    while (ring->oldest != ring->newest && ring->oldest->latest_ns < time_ns)
        drop_oldest(ring);
}

bool gg_ring_extend_snapshot(struct gg_ring *ring, struct gg_ring_snapshot *snapshot)
{
    struct gg_trace_chunk *last =
        snapshot->count ? snapshot->chunks[snapshot->count - 1].chunk : NULL;
    if (last)
        snapshot->chunks[snapshot->count - 1].count = last->count;
    if (last == ring->newest)
        return true;
    for (struct gg_trace_chunk *chunk = ring->oldest; chunk; chunk = chunk->next) {
        if (last && chunk->serial <= last->serial)
            continue;
        struct gg_chunk_ref *chunks = gg_grow(snapshot->chunks, snapshot->count, sizeof *chunks);
        if (!chunks)
            return false;
        snapshot->chunks = chunks;
        chunks[snapshot->count++] = (struct gg_chunk_ref){chunk, chunk->count};
        chunk->ref_count++;
    }
    return true;
}

void gg_ring_clear(struct gg_ring *ring)
{
    while (ring->oldest)
        drop_oldest(ring);
}

#include "monitor/modules/trace/ring.h"

#include "common/base/array.h"

#include <math.h>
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
    size_t count, call_count;
    size_t texts_begin;
    union {
        struct gg_trace_record records[PAYLOAD_SIZE / sizeof(struct gg_trace_record)];
        char bytes[PAYLOAD_SIZE];
    };
};

struct gg_trace_record gg_trace_record_of_frame(enum gg_trace_record_kind kind,
                                                const struct gg_frame *frame)
{
    return (struct gg_trace_record){.kind = (uint8_t)kind,
                                    .flags = GG_RECORD_NUMBERED,
                                    .begin_ns = frame->begin_ns,
                                    .end_ns = frame->end_ns,
                                    .frame = (uint32_t)frame->number};
}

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

/* A frame's details are its fields that are neither 0 nor unknown, a byte for any overrides, a byte
 * for its cause, and for a stutter the evidence. */
#define MAX_DETAILS_SIZE (GG_FIELD_COUNT * sizeof(double) + 2 + GG_EVIDENCE_SIZE)

struct gg_traced_frame gg_chunk_frame(const struct gg_chunk_ref *ref,
                                      const struct gg_trace_record *frame)
{
    struct gg_traced_frame traced = {.limit = gg_chunk_text(ref, frame->name),
                                     .cpu_thread = gg_chunk_text(ref, frame->group)};
    const char *details = ref->chunk->bytes + frame->details;
    for (enum gg_field field = 0; field < GG_FIELD_COUNT; field++) {
        traced.fields[field] = frame->known_fields & GG_FIELD_BIT(field) ? 0 : NAN;
        if (frame->nonzero_fields & GG_FIELD_BIT(field)) {
            memcpy(&traced.fields[field], details, sizeof(double));
            details += sizeof(double);
        }
    }
    if (frame->flags & GG_RECORD_OVERRIDDEN)
        traced.overrides = (uint8_t)*details++;
    traced.cause = gg_cause_name((enum gg_cause)details[0]);
    traced.evidence = *traced.cause ? details + 1 : "";
    return traced;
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
    ring->call_count -= chunk->call_count;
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
    chunk->count = chunk->call_count = 0;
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
    if (group)
        record.group = intern_text(ring, group);
    chunk->call_count += record.kind == GG_RECORD_CALL;
    ring->call_count += record.kind == GG_RECORD_CALL;
    chunk->records[chunk->count] = record;
    chunk->latest_ns = GG_MAX(chunk->latest_ns, gg_trace_record_time(&record));
    return &chunk->records[chunk->count++];
}

void gg_ring_add(struct gg_ring *ring, struct gg_trace_record record, const char *name,
                 const char *group)
{
    add_record(ring, record, name, group, 0);
}

/* A frame's details are stored with the strings, so that they do not enlarge every record. */
void gg_ring_add_frame(struct gg_ring *ring, const struct gg_frame *frame)
{
    struct gg_trace_record record = gg_trace_record_of_frame(GG_RECORD_FRAME, frame);
    char details[MAX_DETAILS_SIZE], *end = details;
    for (enum gg_field field = 0; field < GG_FIELD_COUNT; field++) {
        if (isnan(frame->fields[field]))
            continue;
        record.known_fields |= GG_FIELD_BIT(field);
        if (frame->fields[field] != 0) {
            record.nonzero_fields |= GG_FIELD_BIT(field);
            end = mempcpy(end, &frame->fields[field], sizeof(double));
        }
    }
    if (frame->overrides) {
        record.flags |= GG_RECORD_OVERRIDDEN;
        *end++ = (char)frame->overrides;
    }
    *end++ = (char)frame->stutter.cause;
    if (frame->stutter.cause != GG_CAUSE_NONE) {
        const char *evidence = frame->stutter.evidence;
        end = mempcpy(end, evidence, strnlen(evidence, GG_EVIDENCE_SIZE - 1));
        *end++ = '\0';
    }
    const size_t size = (size_t)(end - details);
    struct gg_trace_record *added =
        add_record(ring, record, gg_limit_name(frame->limit), frame->cpu_thread, size);
    if (!added)
        return;
    struct gg_trace_chunk *chunk = ring->newest;
    chunk->texts_begin -= size;
    memcpy(chunk->bytes + chunk->texts_begin, details, size);
    added->details = (uint16_t)chunk->texts_begin;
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

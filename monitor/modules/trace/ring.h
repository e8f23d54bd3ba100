/* A ring buffer of a game's last seconds, as a list of chunks of bounded total size.
 *
 * Chunks are append-only and reference-counted, and hold their records' strings too. A snapshot is
 * a list of references to chunks, so another thread can read it even after the ring is freed. */
#pragma once

#include "common/frame/frame.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GG_CHUNK_SIZE 65536u
#define GG_RECORD_TEXT_SIZE 256u /* longer texts are cut */

enum gg_trace_record_kind {
    GG_RECORD_FRAME,   /* see gg_chunk_frame() */
    GG_RECORD_BATCH,   /* `thread` submitted it */
    GG_RECORD_PRESENT, /* an instant */
    GG_RECORD_COUNTER, /* `number` from then on; only the game's counters have a `group` */
    GG_RECORD_TASK,
    GG_RECORD_MARK,     /* an instant */
    GG_RECORD_SPAN,     /* a span that the game marked; it belongs to no thread */
    GG_RECORD_TRIGGER,  /* the frame that fired, or an instant */
    GG_RECORD_NOTE,     /* an instant at which something went missing */
    GG_RECORD_CALL,     /* a compile, an allocation or a wait for the GPU */
    GG_RECORD_GPU_WORK, /* that held up `frame` */
    GG_RECORD_HELD,     /* a frame in which the condition of the trigger `name` held */
    GG_RECORD_KINDS,
};

enum gg_trace_record_flag {
    GG_RECORD_NUMBERED = 1u << 0,   /* `frame` is known */
    GG_RECORD_UNALIGNED = 1u << 1,  /* a batch timed on a GPU clock with an unknown offset */
    GG_RECORD_SUBMITTED = 1u << 2,  /* a batch that corresponds to a submit call of the game */
    GG_RECORD_UNFINISHED = 1u << 3, /* a task or frame whose end was not seen */
    GG_RECORD_COMPILE = 1u << 4,    /* a call of either kind; one of neither is a wait */
    GG_RECORD_ALLOCATION = 1u << 5,
    GG_RECORD_OVERRIDDEN = 1u << 6, /* a frame whose details hold its overrides */
};

struct gg_trace_record {
    uint64_t begin_ns;
    uint64_t end_ns; /* equals begin_ns for an instant */
    union {
        double number;
        uint64_t submit_ns;
        uint64_t bytes; /* of a call */
        struct {
            uint32_t known_fields, nonzero_fields; /* of a frame, by GG_FIELD_BIT() */
        };
    };
    uint32_t thread;
    uint32_t frame;
    union {
        struct {
            uint16_t group;   /* a string, like `name` */
            uint16_t details; /* of a frame: their offset in the chunk */
        };
        struct gg_trace_queue {
            uint16_t index;
            uint8_t family;
            uint8_t link;
        } queue;        /* of a batch */
        uint32_t count; /* of the objects that a call made */
    };
    uint16_t name; /* the offset of a string in the chunk; 0 if empty */
    uint8_t kind;
    uint8_t flags;
};

_Static_assert(sizeof(struct gg_trace_record) == 40, "the manual gives this size");

/* A record with the frame's times and number. */
struct gg_trace_record gg_trace_record_of_frame(enum gg_trace_record_kind kind,
                                                const struct gg_frame *frame);
/* The record's end on CLOCK_MONOTONIC; an estimate for an unaligned batch. */
uint64_t gg_trace_record_time(const struct gg_trace_record *record);

struct gg_trace_chunk;

struct gg_chunk_ref {
    struct gg_trace_chunk *chunk;
    size_t count; /* of records */
};

const struct gg_trace_record *gg_chunk_records(const struct gg_chunk_ref *ref);
const char *gg_chunk_text(const struct gg_chunk_ref *ref, uint16_t offset);

/* What the ring keeps of a frame besides its times and number. The texts may be empty. */
struct gg_traced_frame {
    double fields[GG_FIELD_COUNT];
    const char *limit, *cpu_thread, *cause, *evidence;
    uint32_t overrides;
};

struct gg_traced_frame gg_chunk_frame(const struct gg_chunk_ref *ref,
                                      const struct gg_trace_record *frame);

/* Initialise with zeros. */
struct gg_ring_snapshot {
    struct gg_chunk_ref *chunks;
    size_t count;
};

/* May be called from any thread. */
void gg_ring_snapshot_finish(struct gg_ring_snapshot *snapshot);

/* Initialise with zeros, then set `max_chunks`. */
struct gg_ring {
    size_t max_chunks;
    size_t chunk_count;
    size_t call_count; /* of GG_RECORD_CALL */
    struct gg_trace_chunk *oldest, *newest;
    uint64_t lost_until_ns; /* records up to this time were dropped for lack of memory */
    /* A hash table of string offsets in the newest chunk, so that repeated strings are shared. */
    uint16_t text_offsets[1024];
};

/* `name` and `group` are copied, and may be NULL. A batch or a call has no group. */
void gg_ring_add(struct gg_ring *ring, struct gg_trace_record record, const char *name,
                 const char *group);
/* Adds a GG_RECORD_FRAME, with the frame's fields, limit, CPU thread and cause. */
void gg_ring_add_frame(struct gg_ring *ring, const struct gg_frame *frame);
/* Drops the chunks whose records all ended before `time_ns`. */
void gg_ring_drop_before(struct gg_ring *ring, uint64_t time_ns);
/* Adds to `snapshot` the records that it lacks. False if memory ran out. */
bool gg_ring_extend_snapshot(struct gg_ring *ring, struct gg_ring_snapshot *snapshot);
/* Empties the ring, which stays usable. */
void gg_ring_clear(struct gg_ring *ring);

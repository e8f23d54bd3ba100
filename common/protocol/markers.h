/* The markers that a game emits. Included by protocol.h.
 *
 * The marker collector has its own link (GG_API_MARKERS). Marked frames go through that link's
 * event ring as presents. All other markers go through a "lane", a ring buffer for each thread, so
 * that threads never contend and a flood of markers cannot displace a frame.
 *
 * A task is written as one record when it ends, so a dropped record never mispairs a begin and an
 * end. An unfinished task is on its lane's `open` stack, for the monitor to find after a crash. */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

#define GG_LANE_COUNT 128u
#define GG_LANE_CAPACITY 8192u
#define GG_LANE_DEPTH 128u
#define GG_NAME_COUNT 32768u
#define GG_NAME_SIZE 128u

/* A name is an index into gg_markers.names. These two indexes have no text. */
#define GG_NAME_NONE 0u
#define GG_NAME_OVERFLOW 1u /* the table was full */

enum gg_marker_kind {
    GG_MARKER_TASK = 1,    /* nests with the other tasks of its thread */
    GG_MARKER_SPAN = 2,    /* may overlap anything; belongs to the thread that began it */
    GG_MARKER_FRAME = 3,   /* like a span, with a domain and no name */
    GG_MARKER_INSTANT = 4, /* this kind and the following have no end time */
    GG_MARKER_COUNTER = 5,
    GG_MARKER_THREAD_NAME = 6,
};

enum gg_marker_scope {
    GG_SCOPE_THREAD = 0,
    GG_SCOPE_PROCESS = 1,
    GG_SCOPE_GLOBAL = 2,
};

struct gg_marker_record {
    alignas(8) uint64_t begin_ns;
    union {
        uint64_t end_ns;
        double value;
    };
    uint32_t thread;
    uint32_t name;
    uint32_t domain;
    uint16_t kind;
    uint8_t scope;
    uint8_t unfinished; /* the thread exited before the task ended */
};

struct gg_open_task {
    alignas(8) uint64_t begin_ns; /* 0 if the task began while recording was paused */
    uint32_t name;
    uint32_t domain;
};

/* A single-writer ring buffer. When its thread exits, another thread may reuse it. */
struct gg_lane {
    alignas(64) _Atomic uint32_t read; /* written by the monitor; both counts wrap */
    alignas(64) _Atomic uint32_t written;
    _Atomic uint32_t dropped;
    _Atomic uint32_t thread;
    _Atomic uint32_t depth;
    _Atomic uint32_t open_sequence; /* seqlock: odd while `open` and `depth` change */
    struct gg_open_task open[GG_LANE_DEPTH];
    alignas(64) struct gg_marker_record records[GG_LANE_CAPACITY];
};

#define GG_SPAN_COUNT 1024u
#define GG_SPAN_FREE 0u
#define GG_SPAN_BUSY 1u /* locks the slot's record for the thread that stored it */

/* Open spans, which any thread may end. A key above GG_SPAN_BUSY marks a complete record. */
struct gg_open_spans {
    alignas(64) _Atomic uint64_t keys[GG_SPAN_COUNT];
    struct gg_marker_record records[GG_SPAN_COUNT]; /* begin_ns is 0 if begun while paused */
};

struct gg_markers {
    _Atomic uint32_t lanes_used;
    _Atomic uint32_t dropped;         /* markers lost because no lane or counter was free */
    _Atomic uint32_t unpaired_begins; /* begins that were discarded without an end */
    _Atomic uint32_t unpaired_ends;
    _Atomic uint32_t unpaired_name; /* the name of the last such begin */
    struct gg_open_spans spans;
    /* Each name is written once, before any record refers to it. */
    alignas(64) char names[GG_NAME_COUNT][GG_NAME_SIZE];
    struct gg_lane lanes[GG_LANE_COUNT];
};

_Static_assert(sizeof(struct gg_marker_record) == 32, "protocol layout");

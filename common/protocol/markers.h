/* The game's own markers. Part of common/protocol/protocol.h.
 *
 * The collector has a link of its own (GG_API_MARKERS). The frames that it marks go through that
 * link's event ring as presents. All else goes through a lane for each thread, so that threads
 * never contend and no flood of markers can push a frame out.
 *
 * A task becomes one record when it ends. Until then it stands in its lane's `open` stack, where
 * the monitor finds it after a crash. So a dropped record never makes a wrong pair. */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

#define GG_LANE_COUNT 128u
#define GG_LANE_CAPACITY 8192u
#define GG_LANE_DEPTH 128u
#define GG_NAME_COUNT 32768u
#define GG_NAME_SIZE 128u

/* Names are indexes into gg_markers.names. These two have no text there. */
#define GG_NAME_NONE 0u
#define GG_NAME_OVERFLOW 1u /* the table was full */

enum gg_marker_kind {
    GG_MARKER_TASK = 1,    /* nests with the other tasks of its thread */
    GG_MARKER_SPAN = 2,    /* may overlap anything; its thread is the one that began it */
    GG_MARKER_FRAME = 3,   /* likewise; it has a domain and no name */
    GG_MARKER_INSTANT = 4, /* from here on, there is no end time */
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
    uint8_t unfinished; /* its thread ended first */
};

struct gg_open_task {
    alignas(8) uint64_t begin_ns; /* 0 if it began during a pause */
    uint32_t name;
    uint32_t domain;
};

/* A ring with one writer. A lane passes to another thread when its own has ended. */
struct gg_lane {
    alignas(64) _Atomic uint32_t read; /* the monitor's; this and `written` wrap */
    alignas(64) _Atomic uint32_t written;
    _Atomic uint32_t dropped;
    _Atomic uint32_t thread;
    _Atomic uint32_t depth;
    _Atomic uint32_t open_sequence; /* odd while `open` and `depth` change */
    struct gg_open_task open[GG_LANE_DEPTH];
    alignas(64) struct gg_marker_record records[GG_LANE_CAPACITY];
};

#define GG_SPAN_COUNT 1024u
#define GG_SPAN_FREE 0u
#define GG_SPAN_BUSY 1u /* whoever sets this key owns the slot's record */

/* Open spans, which any thread may end. A key above GG_SPAN_BUSY means that its record is whole. */
struct gg_open_spans {
    alignas(64) _Atomic uint64_t keys[GG_SPAN_COUNT];
    struct gg_marker_record records[GG_SPAN_COUNT]; /* begin_ns is 0 during a pause */
};

struct gg_markers {
    _Atomic uint32_t lanes_used;
    _Atomic uint32_t dropped;         /* for want of a lane, or of room for a counter */
    _Atomic uint32_t unpaired_begins; /* given up so far */
    _Atomic uint32_t unpaired_ends;
    _Atomic uint32_t unpaired_name; /* of a begin that was given up */
    struct gg_open_spans spans;
    /* Each is written once, before any record that names it. */
    alignas(64) char names[GG_NAME_COUNT][GG_NAME_SIZE];
    struct gg_lane lanes[GG_LANE_COUNT];
};

_Static_assert(sizeof(struct gg_marker_record) == 32, "protocol layout");

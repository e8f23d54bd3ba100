/* A frame capture: one frame's commands and its image. Included by protocol.h.
 *
 * The monitor fills in the request, then changes its serial number. At a present, the game
 * chooses the frame and copies the serial to `accepted`. Each batch of that frame appends its
 * nodes before sending its GG_EVENT_BATCH. Later the game writes the image, then copies the
 * serial to `image_done`.
 *
 * Timing each draw slows a frame. So the frames around it are timed by pass alone and go to
 * `passes`, where the monitor finds the passes' undisturbed times. */
#pragma once

#include "common/protocol/previews.h"
#include "common/protocol/queries.h"

#include <stdatomic.h>

#define GG_NODE_LIMIT 131072u
#define GG_PASS_RING_CAPACITY 16384u
#define GG_IMAGE_BYTE_LIMIT (64u << 20)

enum gg_capture_flag {
    GG_CAPTURE_NODES = 1u << 0, /* record commands as well; needs GG_FEATURE_CAPTURE */
    GG_CAPTURE_SOON = 1u << 1,  /* the game chooses the frame */
};

struct gg_capture_request {
    _Atomic uint32_t serial; /* 0 withdraws the request */
    uint32_t flags;
    uint32_t frame;
};

/* A batch is a SUBMIT node and the nodes up to the next SUBMIT. Labels may be unpaired, and may
 * overlap passes. */
enum gg_capture_node_type {
    GG_NODE_SUBMIT = 0,
    GG_NODE_LABEL = 1,
    GG_NODE_LABEL_END = 2,
    GG_NODE_PASS = 3,
    GG_NODE_PASS_END = 4,
    GG_NODE_DISPATCH = 5,
    GG_NODE_DRAW = 6,
    GG_NODE_COMMANDS = 7,  /* commands whose contents were not recorded */
    GG_NODE_TRANSFER = 8,  /* a copy, blit, clear or resolve; inside a pass only if it is a clear */
    GG_NODE_PREVIEW = 9,   /* of the pass that ended last; details[0] indexes gg_previews.items */
    GG_NODE_OWN_WORK = 10, /* the GPU time that taking previews cost, between two other nodes */
    GG_NODE_IDLE = 11,     /* between two commands of a pass, where the GPU may have run dry */
    GG_NODE_TYPES
};

enum gg_capture_level {
    GG_LEVEL_NONE = 0,
    /* Passes, dispatches, transfers, and the labels of all. No node or query inside a pass. */
    GG_LEVEL_PASSES = 1,
    GG_LEVEL_DRAWS = 2, /* also draws, statistics, counters and previews */
};

/* The meaning of a node's `details`. */
enum gg_capture_node_shape {
    GG_SHAPE_NONE = 0,
    GG_SHAPE_QUEUE = 1,    /* family, index, thread */
    GG_SHAPE_AREA = 2,     /* width, height */
    GG_SHAPE_VERTICES = 3, /* and instances */
    GG_SHAPE_INDICES = 4,  /* and instances */
    GG_SHAPE_DRAWS = 5,
    GG_SHAPE_GROUPS = 6, /* x, y, z */
    GG_SHAPES
};

struct gg_capture_node {
    uint8_t type;
    uint8_t shape;
    uint8_t problem; /* a gg_query_problem */
    uint8_t has_statistics;
    uint8_t has_counters;
    uint8_t counters_problem; /* a gg_query_problem; only with GG_FEATURE_CAPTURE_COUNTERS */
    uint8_t counter_list;     /* a gg_counter_list */
    uint8_t level;            /* of a SUBMIT: the highest gg_capture_level among its commands */
    /* Of a PASS: all its draws, even those that have no node. Of a LABEL_END inside a pass: the
     * pass's draws before it, or 0. */
    uint32_t draw_count;
    uint32_t details[3];
    uint64_t submit_ns;                      /* only in a GG_NODE_SUBMIT */
    uint64_t begin_ns, end_ns;               /* on the same clock as gg_batch; 0 if unknown */
    uint64_t statistics[GG_STATISTIC_COUNT]; /* UINT64_MAX if unknown */
    double counters[GG_COUNTER_LIMIT];       /* sums, in the request's order; NaN if unknown */
    char name[64];
    /* The pipeline or program of a draw or dispatch, or the image that a transfer writes. */
    uint64_t object;      /* any number that identifies it within the frame; 0 if there is none */
    char object_name[64]; /* that the game gave it, or empty */
};

/* Batches of frames that are timed by pass. A writer reserves a batch's nodes by adding their count
 * to `written`, fills them in, and then sets the first one's `sequence`. It never waits, and so
 * overwrites what the monitor has not read in time. */
struct gg_pass_ring {
    _Atomic uint32_t written; /* wraps */
    alignas(64) struct gg_pass_ring_entry {
        alignas(8) _Atomic uint32_t sequence; /* of a batch's first entry: its position plus one */
        uint32_t frame;
        uint32_t count; /* of the batch's entries */
        uint32_t padding;
        struct gg_capture_node node;
    } entries[GG_PASS_RING_CAPACITY];
};

/* Channels from the lowest bits up. */
enum gg_pixel_format {
    GG_PIXELS_RGBA8 = 0,
    GG_PIXELS_BGRA8 = 1,
    GG_PIXELS_RGB10A2 = 2,
    GG_PIXELS_BGR10A2 = 3,
    GG_PIXELS_RGBA16F = 4,
    GG_PIXEL_FORMATS
};

enum gg_image_problem {
    GG_IMAGE_FINE = 0,
    GG_IMAGE_MISSED = 1, /* the request came too late; there are no nodes either */
    GG_IMAGE_USAGE = 2,
    GG_IMAGE_FORMAT = 3,
    GG_IMAGE_SIZE = 4,
    GG_IMAGE_RESOURCES = 5,
    GG_IMAGE_PROBLEMS
};

struct gg_image {
    uint32_t problem;
    uint32_t width, height; /* rows are packed */
    uint32_t format;
    uint32_t transfer, primaries;
};

struct gg_capture {
    struct gg_capture_request request;
    _Atomic uint32_t accepted;
    uint32_t frame;
    _Atomic uint32_t node_count; /* may exceed GG_NODE_LIMIT, which shows the overflow */
    _Atomic uint32_t image_done;
    struct gg_image image;
    alignas(64) struct gg_capture_node nodes[GG_NODE_LIMIT];
    uint8_t pixels[GG_IMAGE_BYTE_LIMIT];
    struct gg_previews previews;
    struct gg_pass_ring passes;
};

_Static_assert(sizeof(struct gg_capture_node) == 464, "protocol layout");

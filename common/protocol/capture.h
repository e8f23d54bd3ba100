/* A frame capture: one frame's commands and its image. Included by protocol.h.
 *
 * The monitor fills in the request, then changes its serial number. At a present, the game
 * chooses the frame and copies the serial to `accepted`. Each batch of that frame appends its
 * nodes before sending its GG_EVENT_BATCH. Later the game writes the image, then copies the
 * serial to `image_done`. */
#pragma once

#include "common/protocol/queries.h"

#include <stdatomic.h>

#define GG_NODE_LIMIT 65536u
#define GG_IMAGE_BYTE_LIMIT (64u << 20)

enum gg_capture_flag {
    GG_CAPTURE_NODES = 1u << 0, /* record commands as well; needs GG_FEATURE_CAPTURE */
    GG_CAPTURE_SOON = 1u << 1,  /* the game chooses the frame */
};

struct gg_capture_request {
    _Atomic uint32_t serial;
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
    GG_NODE_COMMANDS = 7, /* commands whose contents were not recorded */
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
    uint8_t padding[5];
    uint32_t details[3];
    uint64_t submit_ns;        /* only in a GG_NODE_SUBMIT */
    uint64_t begin_ns, end_ns; /* on the same clock as gg_batch; 0 if unknown */
    uint64_t statistics[GG_STATISTIC_COUNT];
    double counters[GG_COUNTER_LIMIT]; /* sums, in the request's order; NaN if unknown */
    char name[64];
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
};

_Static_assert(sizeof(struct gg_capture_node) == 392, "protocol layout");

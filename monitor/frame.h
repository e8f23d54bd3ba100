#pragma once

#include <stdint.h>

enum gg_limit {
    GG_LIMIT_UNKNOWN,
    GG_LIMIT_CPU,
    GG_LIMIT_GPU,
    GG_LIMIT_WAIT, /* neither: vsync, the compositor or a limiter */
};

/* "cpu", "gpu", "wait", or "" for unknown. */
const char *gg_limit_name(enum gg_limit limit);

/* One present of a game. What is unknown is NaN. */
struct gg_frame {
    uint64_t number;
    uint64_t begin_ns; /* the previous present; the same as end_ns if there was none */
    uint64_t end_ns;
    double frame_ms;
    double cpu_busy_ms;
    double gpu_busy_ms;
    double gpu_span_ms;
    enum gg_limit limit;
    uint32_t link_frame;  /* the number that its events carry */
    uint32_t lost_before; /* presents between the previous frame and this one that were dropped */
    uint32_t overhead_ns; /* spent in our hooks */
    uint32_t surface;
    uint16_t width;
    uint16_t height;
};

#pragma once

#include <stdint.h>

enum gg_limit {
    GG_LIMIT_UNKNOWN,
    GG_LIMIT_CPU,
    GG_LIMIT_GPU,
    GG_LIMIT_WAIT, /* neither: vsync, the compositor or a limiter */
};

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
};

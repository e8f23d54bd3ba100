/* What only the game's side can measure. The monitor feeds these counters, a sample per frame. */
#include "counters/source.h"

static const struct gg_counter frame_counters[] = {
    {.name = "frame.count", .kind = GG_AMOUNT},
    {.name = "frame.number", .kind = GG_LEVEL},
    {.name = "frame.time_ns", .kind = GG_AMOUNT},
    {.name = "frame.cpu_busy_ns", .kind = GG_AMOUNT},
    {.name = "frame.gpu_busy_ns", .kind = GG_AMOUNT},
    {.name = "frame.gpu_span_ns", .kind = GG_AMOUNT},
    {.name = "frame.pixels", .kind = GG_AMOUNT},
};

static const struct gg_source_type frames = {
    .name = "frames",
    .verified = "real software drivers (lavapipe, llvmpipe); no hardware",
    .counters = frame_counters,
    .counter_count = GG_COUNT(frame_counters),
    .method = GPUGAUGE_COUNTED,
    .fed = true,
};

const struct gg_source_type *const gg_game_sources[] = {&frames, NULL};

/* Counters that are measured inside the game. The monitor feeds them, one sample per frame. */
#include "backends/amd/amd.h"
#include "backends/core/source.h"
#include "common/protocol/counter-names.h"
#include "common/protocol/fields.h"

/* A dropped frame has no display times. As levels, they are averaged over the frames that do. */
#define FIELD_COUNTER(id, field, counter, scale, origin)                                           \
    {.name = (counter), .kind = (origin) == GG_FROM_SCREEN ? GG_LEVEL : GG_AMOUNT},
static const struct gg_counter frame_counters[] = {
    {.name = "frame.count", .kind = GG_AMOUNT},
    {.name = "frame.number", .kind = GG_LEVEL},
    GG_COUNTED_FIELDS(FIELD_COUNTER) /* a counter for each */
    {.name = "frame.pixels", .kind = GG_AMOUNT},
    {.name = "frame.abs_animation_error_ns", .kind = GG_LEVEL},
};

static const struct gg_source_type frames = {
    .name = "frames",
    .verified = "real software drivers (lavapipe, llvmpipe); no hardware",
    .counters = frame_counters,
    .counter_count = GG_COUNT(frame_counters),
    .method = GPUGAUGE_COUNTED,
    .fed = true,
};

static const struct gg_counter thread_counters[] = {GG_SAMPLED_FIELDS(FIELD_COUNTER)};

static const struct gg_source_type threads = {
    .name = "game threads",
    .verified = "the real kernel, with planted stalls",
    .note = "read 30 times a second, so a value may belong to a neighbouring frame",
    .counters = thread_counters,
    .counter_count = GG_COUNT(thread_counters),
    .method = GPUGAUGE_SAMPLED,
    .fed = true,
};

#define STATISTIC(counter) {.name = GG_STATISTIC_PREFIX #counter, .kind = GG_AMOUNT},
static const struct gg_counter statistic_counters[] = {GG_STATISTICS(STATISTIC)};

static const struct gg_source_type statistics = {
    .name = "pipeline statistics",
    .verified = "a real software driver (lavapipe); no hardware",
    .counters = statistic_counters,
    .counter_count = GG_COUNT(statistic_counters),
    .method = GPUGAUGE_COUNTED,
    .fed = true,
};

#define BLOCK_COUNTER(counter, ...) {.name = GG_BLOCK_PREFIX #counter, .kind = GG_AMOUNT},
static const struct gg_counter block_counters[] = {GG_BLOCK_COUNTERS(BLOCK_COUNTER)};

static const struct gg_source_type blocks = {
    .name = "performance queries",
    .verified = "the real RADV on a simulated GPU; no hardware",
    .note = GG_BLOCK_NOTE,
    .counters = block_counters,
    .counter_count = GG_COUNT(block_counters),
    .method = GPUGAUGE_COUNTED,
    .applies = gg_amd_is_amdgpu, /* RADV only; on an unknown GPU, the hooks still try */
    .fed = true,
};

const struct gg_source_type *const gg_game_sources[] = {&frames, &threads, &statistics, &blocks,
                                                        NULL};

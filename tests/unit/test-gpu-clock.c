/* The mapping of GPU timestamps to CLOCK_MONOTONIC, on a simulated pair of clocks. */
#include "hud/common/gpu-clock.h"
#include "hud/common/link.h"
#include "tests/support/test.h"

#define BATCH_NS (4 * GG_MILLISECOND)
#define LATE_TOLERANCE_NS (250 * GG_MILLISECOND)

static struct simulation {
    uint64_t now_ns;
    uint32_t valid_bits;
    double drift; /* by which the GPU's clock runs fast */
    uint64_t tick_offset;
    uint64_t read_delays_ns[3]; /* between the two clocks, in the next readings */
    bool read_fails;
    unsigned readings;
    struct gg_gpu_clock clock;
} world;

struct batch {
    struct gg_gpu_ticks ticks;
    uint64_t submit_ns, end_ns;
};

uint64_t gg_clock_ns(void)
{
    return world.now_ns;
}

static uint64_t gpu_ticks(void)
{
    const double ticks = (double)world.now_ns * (1 + world.drift) / world.clock.tick_ns;
    return ((uint64_t)ticks + world.tick_offset) & UINT64_MAX >> (64 - world.valid_bits);
}

static bool read_clocks(const void *context, struct gg_gpu_clock_reading *reading)
{
    CHECK(context == &world);
    uint64_t *delay_ns = &world.read_delays_ns[world.readings++ % GG_COUNT(world.read_delays_ns)];
    const uint64_t ticks = gpu_ticks();
    world.now_ns += *delay_ns;
    *reading = (struct gg_gpu_clock_reading){ticks, world.now_ns, *delay_ns};
    *delay_ns = 0;
    return !world.read_fails;
}

static void set_up(uint32_t valid_bits, double tick_ns)
{
    world = (struct simulation){
        .now_ns = 500 * GG_SECOND,
        .valid_bits = valid_bits,
        .tick_offset = test_random(),
        .clock = {read_clocks, &world, tick_ns, .max_tolerance_ns = LATE_TOLERANCE_NS}};
}

static void jump(int64_t ns)
{
    world.tick_offset += (uint64_t)(int64_t)((double)ns / world.clock.tick_ns);
}

static struct batch run_batch(uint64_t duration_ns)
{
    struct batch batch = {{gpu_ticks(), .valid_bits = world.valid_bits}, .submit_ns = world.now_ns};
    batch.end_ns = world.now_ns += duration_ns;
    batch.ticks.end = gpu_ticks();
    return batch;
}

static bool is_lost(struct batch batch)
{
    struct gg_gpu_interval interval;
    return !gg_gpu_clock_convert(&world.clock, batch.ticks, batch.submit_ns, &interval);
}

static void check_converts(struct batch batch, uint64_t max_error_ns)
{
    struct gg_gpu_interval interval;
    REQUIRE(gg_gpu_clock_convert(&world.clock, batch.ticks, batch.submit_ns, &interval));
    CHECK_NEAR(interval.begin_ns, batch.submit_ns, max_error_ns);
    CHECK_NEAR(interval.end_ns, batch.end_ns, max_error_ns);
}

TEST(a_steady_clock_is_exact_and_read_once_a_second)
{
    set_up(64, 1);
    for (uint64_t ns = 0; ns < 10 * GG_SECOND; ns += BATCH_NS)
        check_converts(run_batch(BATCH_NS), 0);
    CHECK_EQUAL(world.readings, 10);
}

TEST(a_counter_with_few_valid_bits_wraps_without_loss)
{
    /* The fewest bits that OpenGL and Vulkan allow, and a counter that wraps every 55 ms. */
    static const struct {
        uint32_t bits;
        double tick_ns;
    } counters[] = {{30, 1}, {36, 1}, {20, 52.083}};
    for (size_t i = 0; i < GG_COUNT(counters); i++) {
        set_up(counters[i].bits, counters[i].tick_ns);
        while (world.now_ns < 600 * GG_SECOND)
            check_converts(run_batch(test_random() % (20 * GG_MILLISECOND)),
                           (uint64_t)(4 * (counters[i].tick_ns - 1)));
    }
}

TEST(drift_does_not_add_up)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        set_up(64, 10);
        world.drift = sign * 1e-4;
        while (world.now_ns < 600 * GG_SECOND)
            check_converts(run_batch(test_random() % (40 * GG_MILLISECOND)), 101 * GG_MICROSECOND);
    }
}

TEST(drift_is_tolerated_in_a_batch_that_is_read_late)
{
    set_up(64, 10);
    world.drift = 0.005;
    const struct batch batch = run_batch(BATCH_NS);
    world.now_ns += 10 * GG_SECOND;
    check_converts(batch, 51 * GG_MILLISECOND);
    world.clock.max_tolerance_ns = GG_GPU_CLOCK_MIN_TOLERANCE_NS;
    CHECK(is_lost(batch));
}

TEST(a_jump_is_not_taken_for_drift_however_late_the_batch_is_read)
{
    set_up(64, 1);
    const struct batch batch = run_batch(BATCH_NS);
    world.now_ns += 3600 * GG_SECOND;
    jump(LATE_TOLERANCE_NS + GG_MILLISECOND);
    CHECK(is_lost(batch));
}

TEST(a_jump_in_a_suspend_loses_only_the_batches_that_were_unread)
{
    for (int round = 0; round < 200; round++) {
        set_up(64, 1);
        check_converts(run_batch(BATCH_NS), 0);
        const struct batch unread = run_batch(BATCH_NS);
        const int64_t size_ns = (int64_t)(15 * GG_MILLISECOND << test_random() % 16);
        jump(round % 2 ? size_ns : -size_ns);
        check_converts(run_batch(BATCH_NS), 0);
        CHECK_THAT(is_lost(unread), "a jump of %lld ns", (long long)size_ns);
        check_converts(run_batch(BATCH_NS), 0);
    }
}

TEST(a_batch_with_a_jump_inside_is_lost)
{
    static const uint64_t jumps[] = {-GG_SECOND, 15 * GG_MILLISECOND, GG_SECOND, INT64_MAX / 2};
    for (size_t i = 0; i < GG_COUNT(jumps); i++) {
        set_up(64, 52.083);
        check_converts(run_batch(BATCH_NS), 200);
        struct batch batch = run_batch(BATCH_NS);
        jump((int64_t)jumps[i]);
        batch.ticks.end = gpu_ticks();
        CHECK_THAT(is_lost(batch), "jump %zu", i);
    }
}

TEST(garbage_timestamps_are_lost)
{
    set_up(64, 52.083);
    for (int round = 0; round < 1000; round++) {
        struct batch batch = run_batch(BATCH_NS);
        batch.ticks.end = test_random();
        batch.ticks.begin = round % 2 ? test_random() : batch.ticks.begin;
        CHECK(is_lost(batch));
    }
}

TEST(a_slow_reading_is_repeated)
{
    set_up(64, 1);
    world.read_delays_ns[0] = 30 * GG_MILLISECOND;
    check_converts(run_batch(BATCH_NS), 0);
    CHECK_EQUAL(world.readings, 2);
}

TEST(the_best_of_three_slow_readings_is_kept)
{
    set_up(64, 1);
    world.read_delays_ns[0] = world.read_delays_ns[2] = 30 * GG_MILLISECOND;
    world.read_delays_ns[1] = 200 * GG_MICROSECOND;
    check_converts(run_batch(BATCH_NS), 200 * GG_MICROSECOND);
    CHECK_EQUAL(world.readings, 3);
}

TEST(a_poor_calibration_is_replaced_at_the_first_impossible_time)
{
    set_up(64, 1);
    for (size_t i = 0; i < GG_COUNT(world.read_delays_ns); i++)
        world.read_delays_ns[i] = 30 * GG_MILLISECOND;
    check_converts(run_batch(BATCH_NS), 30 * GG_MILLISECOND);
    check_converts(run_batch(BATCH_NS), 0);
}

TEST(a_failed_reading_is_never_used)
{
    set_up(64, 1);
    world.read_fails = true;
    CHECK(is_lost(run_batch(BATCH_NS)));
    world.read_fails = false;
    check_converts(run_batch(BATCH_NS), 0);
    world.read_fails = true;
    world.read_delays_ns[0] = world.read_delays_ns[1] = world.read_delays_ns[2] = GG_MILLISECOND;
    check_converts(run_batch(2 * GG_SECOND), 0);
}

TEST(without_calibration_the_timeline_runs_on_through_wraps)
{
    set_up(32, 1);
    world.clock.read = NULL;
    while (world.now_ns < 530 * GG_SECOND) {
        const struct batch batch = run_batch(BATCH_NS);
        struct gg_gpu_interval interval;
        REQUIRE(gg_gpu_clock_convert(&world.clock, batch.ticks, batch.submit_ns, &interval));
        /* The timeline starts when the first batch is read, which is at that batch's end. */
        CHECK_EQUAL(interval.begin_ns, batch.submit_ns + BATCH_NS);
        CHECK_EQUAL(interval.end_ns, batch.end_ns + BATCH_NS);
        world.now_ns += test_random() % (100 * GG_MILLISECOND);
    }
}

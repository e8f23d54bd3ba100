#include "monitor/assembler.h"
#include "tests/support/test.h"

#include <math.h>

#define MS GG_MILLISECOND
#define START (1000 * GG_SECOND)
#define NOW (2000 * GG_SECOND)

struct bench {
    struct gg_assembler *assembler;
    struct gg_frame frames[1024];
    size_t count;
};

static void receive(void *context, const struct gg_frame *frame)
{
    struct bench *bench = context;
    bench->frames[bench->count++ % GG_COUNT(bench->frames)] = *frame;
}

static void destroy(void *assembler)
{
    gg_assembler_destroy(assembler);
}

static struct bench *bench_with(uint32_t device_flags)
{
    struct bench *bench = test_allocate(sizeof *bench);
    bench->assembler = test_defer(destroy, gg_assembler_create(receive, bench));
    gg_assembler_set_device(bench->assembler, device_flags);
    return bench;
}

#define timed_bench() bench_with(GG_DEVICE_TIMESTAMPS | GG_DEVICE_CALIBRATED)

static void add_present(struct bench *bench, uint32_t frame, struct gg_present present)
{
    struct gg_event event = {.type = GG_EVENT_PRESENT, .frame = frame, .present = present};
    gg_assembler_add(bench->assembler, &event, NOW);
}

static void present(struct bench *bench, uint32_t frame, uint64_t at_ms, uint64_t cpu_ms,
                    uint32_t batches)
{
    add_present(bench, frame,
                (struct gg_present){.time_ns = START + at_ms * MS,
                                    .cpu_busy_ns = cpu_ms * MS,
                                    .batch_count = batches});
}

static void batch(struct bench *bench, uint32_t frame, uint64_t from_ms, uint64_t to_ms,
                  uint32_t flags)
{
    struct gg_event event = {.type = GG_EVENT_BATCH,
                             .frame = frame,
                             .batch = {0, START + from_ms * MS, START + to_ms * MS, 0, flags}};
    gg_assembler_add(bench->assembler, &event, NOW);
}

static size_t deliver(struct bench *bench, uint64_t later_ns)
{
    gg_assembler_deliver(bench->assembler, NOW + later_ns);
    return bench->count;
}

TEST(busy_time_is_the_union_of_random_batches)
{
    struct bench *bench = timed_bench();
    for (uint32_t frame = 0; frame < 200; frame++) {
        bool busy[64] = {false};
        uint32_t count = 1 + (uint32_t)test_random() % 9;
        uint64_t first = 64, last = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint64_t from = test_random() % 50, to = from + test_random() % 12;
            batch(bench, frame, frame * 100 + from, frame * 100 + to, 0);
            memset(busy + from, true, to - from);
            first = GG_MIN(first, from);
            last = GG_MAX(last, to);
        }
        batch(bench, frame, frame * 100 + 70, frame * 100 + 80, GG_BATCH_HUD);
        present(bench, frame, frame * 100 + 99, 1, count);
        REQUIRE(deliver(bench, 0) == frame + 1);
        unsigned expected = 0;
        for (size_t i = 0; i < GG_COUNT(busy); i++)
            expected += busy[i];
        CHECK_EQUAL(bench->frames[frame].gpu_busy_ms, expected);
        CHECK_EQUAL(bench->frames[frame].gpu_span_ms, last - first);
    }
    CHECK_EQUAL(gg_assembler_totals(bench->assembler)->hud_gpu_ns, 200 * 10 * MS);
}

TEST(a_frame_waits_for_its_batches_and_holds_back_later_ones)
{
    struct bench *bench = timed_bench();
    present(bench, 0, 0, 1, 0);
    present(bench, 1, 10, 1, 1);
    present(bench, 2, 20, 1, 0);
    CHECK_EQUAL(deliver(bench, GG_SECOND), 1);
    CHECK(isnan(bench->frames[0].frame_ms));
    batch(bench, 1, 5, 8, 0);
    CHECK_EQUAL(deliver(bench, GG_SECOND), 3);
    CHECK_EQUAL(bench->frames[1].gpu_busy_ms, 3);
    CHECK_EQUAL(bench->frames[2].gpu_busy_ms, 0);
    CHECK_EQUAL(bench->frames[2].frame_ms, 10);
}

TEST(part_of_a_frames_work_is_never_passed_off_as_all_of_it)
{
    struct bench *bench = timed_bench();
    for (uint32_t frame = 0; frame < 4; frame++)
        batch(bench, frame, frame * 10, frame * 10 + 1, 0);
    batch(bench, 0, 0, 0, GG_BATCH_LOST);
    present(bench, 0, 5, 1, 2);
    batch(bench, 1, 14, 12, 0);
    present(bench, 1, 15, 1, 2);
    add_present(bench, 2,
                (struct gg_present){.time_ns = START + 25 * MS,
                                    .batch_count = 1,
                                    .flags = GG_PRESENT_UNTIMED_WORK | GG_PRESENT_CPU_UNKNOWN});
    present(bench, 3, 35, 1, 2);
    CHECK_EQUAL(deliver(bench, 0), 3);
    CHECK_EQUAL(deliver(bench, GG_BATCH_PATIENCE_NS + 1), 4);
    for (size_t i = 0; i < 4; i++) {
        CHECK(isnan(bench->frames[i].gpu_busy_ms) && isnan(bench->frames[i].gpu_span_ms));
        CHECK_EQUAL(bench->frames[i].limit, GG_LIMIT_UNKNOWN);
    }
    CHECK(isnan(bench->frames[2].cpu_busy_ms));
    CHECK_EQUAL(gg_assembler_totals(bench->assembler)->invalid_events, 1);
}

TEST(without_timestamps_no_batches_is_not_zero)
{
    struct bench *bench = bench_with(0);
    present(bench, 0, 0, 1, 0);
    present(bench, 1, 10, 9, 0);
    REQUIRE(deliver(bench, 0) == 2);
    CHECK(isnan(bench->frames[1].gpu_busy_ms));
    CHECK_EQUAL(bench->frames[1].limit, GG_LIMIT_CPU);
}

TEST(the_limit_is_the_busier_side_or_waiting)
{
    static const struct {
        uint64_t cpu_ms, gpu_ms;
        enum gg_limit limit;
    } cases[] = {{95, 20, GG_LIMIT_CPU}, {20, 95, GG_LIMIT_GPU},  {90, 80, GG_LIMIT_CPU},
                 {80, 90, GG_LIMIT_GPU}, {74, 74, GG_LIMIT_WAIT}, {5, 75, GG_LIMIT_GPU}};
    struct bench *bench = timed_bench();
    present(bench, 0, 0, 0, 0);
    for (uint32_t i = 0; i < GG_COUNT(cases); i++) {
        batch(bench, i + 1, i * 100, i * 100 + cases[i].gpu_ms, 0);
        present(bench, i + 1, i * 100 + 100, cases[i].cpu_ms, 1);
        deliver(bench, 0);
        CHECK_EQUAL(bench->frames[i + 1].limit, cases[i].limit);
    }
}

TEST(a_frame_that_waits_for_an_earlier_frames_work_is_gpu_limited)
{
    struct bench *bench = timed_bench();
    present(bench, 0, 0, 0, 0);
    batch(bench, 1, 9, 108, 0);
    present(bench, 1, 10, 2, 1);
    batch(bench, 2, 109, 110, 0);
    present(bench, 2, 110, 2, 1);
    present(bench, 3, 210, 2, 0);
    REQUIRE(deliver(bench, 0) == 4);
    CHECK_EQUAL(bench->frames[2].gpu_busy_ms, 1);
    CHECK_EQUAL(bench->frames[2].limit, GG_LIMIT_GPU);
    CHECK_EQUAL(bench->frames[3].limit, GG_LIMIT_WAIT);
}

TEST(lost_presents_are_a_gap_and_not_one_long_frame)
{
    struct bench *bench = timed_bench();
    present(bench, 0, 0, 1, 0);
    present(bench, 3, 30, 1, 0);
    CHECK_EQUAL(deliver(bench, 0), 1);
    present(bench, 100000, 5000, 1, 0);
    present(bench, 100001, 5010, 1, 0);
    REQUIRE(deliver(bench, GG_SECOND) == 4);
    CHECK_EQUAL(bench->frames[1].lost_before, 2);
    CHECK_EQUAL(bench->frames[2].lost_before, 99996);
    CHECK(isnan(bench->frames[1].frame_ms) && isnan(bench->frames[2].frame_ms));
    CHECK_EQUAL(bench->frames[3].frame_ms, 10);
}

TEST(presents_of_two_threads_may_cross_and_numbers_may_wrap)
{
    struct bench *bench = timed_bench();
    present(bench, UINT32_MAX - 1, 0, 1, 0);
    present(bench, 0, 20, 1, 0);
    deliver(bench, 0);
    present(bench, UINT32_MAX, 10, 1, 0);
    REQUIRE(deliver(bench, 0) == 3);
    for (size_t i = 1; i < 3; i++) {
        CHECK_EQUAL(bench->frames[i].frame_ms, 10);
        CHECK_EQUAL(bench->frames[i].lost_before, 0);
    }
}

TEST(every_accepted_present_of_a_random_stream_is_delivered_in_order)
{
    struct bench *bench = timed_bench();
    uint32_t frame = 0;
    for (unsigned i = 0; i < 100000; i++) {
        frame += (uint32_t)(test_random() % 500 ? test_random() % 5 - 1 : test_random());
        if (test_random() % 2)
            present(bench, frame, i + test_random() % 3, test_random(),
                    (uint32_t)test_random() % 3);
        else
            batch(bench, frame, test_random() % 100, test_random() % 100, test_random() % 4);
        deliver(bench, test_random() % 20 ? 0 : GG_SECOND);
    }
    gg_assembler_deliver(bench->assembler, UINT64_MAX);
    CHECK_EQUAL(bench->count, gg_assembler_totals(bench->assembler)->presents);
    REQUIRE(bench->count > GG_COUNT(bench->frames));
    for (size_t i = bench->count - 1000; i < bench->count; i++) {
        const struct gg_frame *now = &bench->frames[i % GG_COUNT(bench->frames)];
        CHECK(now->begin_ns >= bench->frames[(i - 1) % GG_COUNT(bench->frames)].end_ns);
        CHECK(!(now->gpu_busy_ms > now->gpu_span_ms) && !(now->frame_ms <= 0));
    }
}

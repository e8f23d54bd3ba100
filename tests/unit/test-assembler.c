#include "monitor/frames/assembler.h"
#include "monitor/frames/limit.h"
#include "tests/support/test.h"

#include <math.h>

#define MS GG_MILLISECOND
#define START (1000 * GG_SECOND)
#define NOW (2000 * GG_SECOND)

struct bench {
    struct gg_assembler *assembler;
    struct gg_frame frames[1024];
    struct gg_frame_load loads[1024];
    size_t count;
    uint64_t cpu_clock_ns;
};

static void receive(void *context, const struct gg_frame *frame, const struct gg_frame_load *load)
{
    struct bench *bench = context;
    bench->loads[bench->count % GG_COUNT(bench->loads)] = *load;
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
                                    .cpu_clock_ns = bench->cpu_clock_ns += cpu_ms * MS,
                                    .batch_count = batches});
}

static void batch(struct bench *bench, uint32_t frame, uint64_t from_ms, uint64_t to_ms,
                  uint32_t flags)
{
    struct gg_event event = {.type = GG_EVENT_BATCH,
                             .frame = frame,
                             .batch = {0, START + from_ms * MS, START + to_ms * MS, 0, flags, 0}};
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
    CHECK_EQUAL(deliver(bench, GG_BATCH_TIMEOUT_NS + 1), 4);
    for (size_t i = 0; i < 4; i++) {
        CHECK(isnan(bench->frames[i].gpu_busy_ms) && isnan(bench->frames[i].gpu_span_ms));
        CHECK(bench->loads[i].gpu_partly_known);
    }
    CHECK_EQUAL(bench->loads[2].thread_count, 0);
    CHECK_EQUAL(gg_assembler_totals(bench->assembler)->invalid_events, 1);
}

TEST(without_timestamps_no_batches_is_not_zero)
{
    struct bench *bench = bench_with(0);
    present(bench, 0, 0, 1, 0);
    present(bench, 1, 10, 9, 0);
    REQUIRE(deliver(bench, 0) == 2);
    CHECK(isnan(bench->frames[1].gpu_busy_ms));
    CHECK(bench->loads[1].gpu_partly_known);
}

TEST(the_limit_is_what_is_saturated)
{
    static const struct {
        struct gg_frame_shares shares;
        enum gg_limit limit;
    } cases[] = {
        {{.cpu = 0.95, .gpu = 0.2}, GG_LIMIT_CPU},
        {{.cpu = 0.2, .gpu = 0.95}, GG_LIMIT_GPU},
        {{.cpu = 1, .gpu = 0.92}, GG_LIMIT_GPU}, /* spinning on a fence */
        {{.cpu = 0.9, .gpu = 0.8}, GG_LIMIT_CPU},
        {{.cpu = 0.05, .gpu = 0.8}, GG_LIMIT_WAIT}, /* vsync, at a lowered clock */
        {{.cpu = 0.5, .gpu = 0.8}, GG_LIMIT_WAIT},
        {{.cpu = 0.15, .gpu = 0.83}, GG_LIMIT_GPU}, /* taking turns */
        {{.cpu = 0.8, .gpu = 0.18}, GG_LIMIT_CPU},
        {{.cpu = 0.5, .gpu = 0.5}, GG_LIMIT_WAIT},
        {{.cpu = 0.3, .gpu = 0.3, .ratio_to_recent = 0.02}, GG_LIMIT_GPU}, /* as the frame before */
        {{.cpu = 0.3, .gpu = 0.3, .ratio_to_recent = 0.8}, GG_LIMIT_WAIT},
        {{.cpu = NAN, .gpu = 0.95}, GG_LIMIT_GPU},
        {{.cpu = NAN, .gpu = 0.1}, GG_LIMIT_UNKNOWN},
        {{.cpu = 0.9, .gpu = NAN}, GG_LIMIT_CPU},
        {{.cpu = 0.1, .gpu = NAN}, GG_LIMIT_UNKNOWN},
        {{.cpu = 0.1, .gpu = 0.1, .gpu_is_lower_bound = true}, GG_LIMIT_UNKNOWN},
        {{.cpu = 0.1, .gpu = 0.95, .gpu_is_lower_bound = true}, GG_LIMIT_GPU},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++)
        CHECK_THAT(gg_limit_of(cases[i].shares, GG_LIMIT_GPU) == cases[i].limit, "case %zu", i);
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
    CHECK_EQUAL(bench->loads[2].gpu_occupied_ms, 99);
    CHECK_EQUAL(bench->loads[3].gpu_occupied_ms, 0);
}

TEST(copies_are_no_gpu_busy_time)
{
    struct bench *bench = timed_bench();
    present(bench, 0, 0, 0, 0);
    batch(bench, 1, 0, 10, GG_BATCH_SIDE_QUEUE);
    batch(bench, 1, 0, 0, GG_BATCH_SIDE_QUEUE | GG_BATCH_LOST);
    batch(bench, 1, 2, 4, 0);
    present(bench, 1, 10, 1, 1);
    REQUIRE(deliver(bench, 0) == 2);
    CHECK_EQUAL(bench->frames[1].gpu_busy_ms, 2);
    CHECK_EQUAL(bench->loads[1].gpu_occupied_ms, 2);
}

TEST(a_stalled_queue_holds_rows_back_only_briefly)
{
    struct bench *bench = timed_bench();
    present(bench, 0, 0, 0, 1);
    for (uint32_t frame = 1; frame < 20; frame++) {
        batch(bench, frame, frame * 10, frame * 10 + 1, 0);
        present(bench, frame, frame * 10, 1, 1);
    }
    CHECK_EQUAL(deliver(bench, 0), 0);
    CHECK_EQUAL(deliver(bench, GG_SECOND), 20);
    CHECK(isnan(bench->frames[0].gpu_busy_ms) && bench->frames[1].gpu_busy_ms == 1);
}

#define opengl_bench()                                                                             \
    bench_with(GG_DEVICE_TIMESTAMPS | GG_DEVICE_CALIBRATED | GG_DEVICE_SPANS_ONLY)

TEST(only_the_part_of_a_span_after_the_swap_is_sure_to_be_work)
{
    struct bench *bench = opengl_bench();
    present(bench, 0, 0, 0, 0);
    /* The game flushes early and sleeps. */
    batch(bench, 1, 0, 11, 0);
    present(bench, 1, 10, 0, 1);
    /* The GPU is a frame behind. */
    batch(bench, 2, 11, 30, 0);
    present(bench, 2, 20, 0, 1);
    batch(bench, 3, 30, 40, 0);
    present(bench, 3, 30, 0, 1);
    REQUIRE(deliver(bench, 0) == 4);
    CHECK(isnan(bench->frames[2].gpu_busy_ms) && bench->frames[2].gpu_span_ms == 19);
    CHECK_EQUAL(bench->loads[2].gpu_occupied_ms, 1);
    CHECK_EQUAL(bench->loads[3].gpu_occupied_ms, 10);
}

static void busy_span(struct bench *bench, uint32_t frame, uint64_t from_ms, uint64_t to_ms,
                      uint64_t busy_ms)
{
    const struct gg_batch span = {0, START + from_ms * MS, START + to_ms * MS,
                                  0, GG_BATCH_HAS_BUSY,    busy_ms * MS};
    gg_assembler_add(bench->assembler,
                     &(struct gg_event){.type = GG_EVENT_BATCH, .frame = frame, .batch = span},
                     NOW);
}

TEST(a_span_with_the_drivers_busy_time)
{
    struct bench *bench = opengl_bench();
    present(bench, 0, 0, 0, 0);
    busy_span(bench, 1, 0, 10, 7);
    present(bench, 1, 10, 0, 1);
    REQUIRE(deliver(bench, 0) == 2);
    CHECK(bench->frames[1].gpu_busy_ms == 7 && bench->frames[1].gpu_span_ms == 10);
    CHECK_EQUAL(bench->loads[1].gpu_occupied_ms, 7);
}

TEST(a_spans_busy_time_adds_to_the_work_left_from_earlier_frames)
{
    struct bench *bench = opengl_bench();
    present(bench, 0, 0, 0, 0);
    busy_span(bench, 1, 0, 15, 15);
    present(bench, 1, 3, 0, 1);
    /* The game waits until the GPU has done both frames. */
    busy_span(bench, 2, 15, 30, 15);
    present(bench, 2, 30, 0, 1);
    busy_span(bench, 3, 30, 45, 15);
    present(bench, 3, 33, 0, 1);
    /* Of these 6 ms of work, 4 come after the swap. */
    busy_span(bench, 4, 45, 64, 6);
    present(bench, 4, 60, 0, 1);
    REQUIRE(deliver(bench, 0) == 5);
    CHECK_EQUAL(bench->loads[2].gpu_occupied_ms, 12 + 15);
    CHECK_EQUAL(bench->loads[4].gpu_occupied_ms, 12 + 2);
}

TEST(under_zink_busy_time_is_the_vulkan_batches_within_the_span)
{
    struct bench *bench = opengl_bench(), *vulkan = timed_bench();
    gg_assembler_use_zink_batches(bench->assembler, vulkan->assembler);
    batch(bench, 0, 1, 20, 0);
    present(bench, 0, 18, 0, 1);
    batch(vulkan, 0, 0, 3, 0);
    CHECK_EQUAL(deliver(bench, 0), 0);
    batch(vulkan, 0, 17, 22, 0);
    REQUIRE(deliver(bench, 0) == 1);
    CHECK_EQUAL(bench->frames[0].gpu_busy_ms, 5);

    batch(bench, 1, 25, 40, 0);
    present(bench, 1, 38, 0, 1);
    batch(vulkan, 1, 0, 0, GG_BATCH_LOST);
    batch(vulkan, 1, 37, 42, 0);
    REQUIRE(deliver(bench, 0) == 2);
    CHECK(isnan(bench->frames[1].gpu_busy_ms));
}

static void present_from(struct bench *bench, uint32_t frame, uint32_t thread, uint64_t clock_ms,
                         uint32_t other, uint64_t other_clock_ms)
{
    struct gg_event event = {.type = GG_EVENT_THREAD_CLOCKS,
                             .frame = frame,
                             .thread = thread,
                             .thread_clocks = {{other_clock_ms * MS}, {other}}};
    gg_assembler_add(bench->assembler, &event, NOW);
    event.type = GG_EVENT_PRESENT;
    event.present = (struct gg_present){
        .time_ns = START + 10 * MS * frame, .cpu_clock_ns = clock_ms * MS, .hud_cpu_ns = MS};
    gg_assembler_add(bench->assembler, &event, NOW);
}

TEST(threads_are_timed_from_present_to_present_without_our_drawing)
{
    struct bench *bench = timed_bench();
    present_from(bench, 0, 7, 100, 8, 500);
    present_from(bench, 1, 8, 509, 7, 103); /* they take turns at presenting */
    present_from(bench, 2, 8, 515, 9, 9000);
    REQUIRE(deliver(bench, 0) == 3);
    const struct gg_frame_load *loads = bench->loads;
    CHECK_EQUAL(loads[0].thread_count, 0);
    REQUIRE(loads[1].thread_count == 2);
    CHECK(loads[1].threads[0].id == 8 && loads[1].threads[0].ran_ms == 9);
    CHECK(loads[1].threads[1].id == 7 && loads[1].threads[1].ran_ms == 2);
    CHECK(loads[2].thread_count == 1 && loads[2].threads[0].ran_ms == 5);
}

static void present_to(struct bench *bench, uint64_t at_ms, uint32_t surface, uint16_t side)
{
    const uint32_t frame = (uint32_t)gg_assembler_totals(bench->assembler)->presents;
    batch(bench, frame, at_ms, at_ms + 1, 0);
    add_present(bench, frame,
                (struct gg_present){.time_ns = START + at_ms * MS,
                                    .batch_count = 1,
                                    .surface = surface,
                                    .width = side,
                                    .height = side});
    deliver(bench, 0);
}

TEST(frames_are_those_of_the_largest_window)
{
    /* The small one first, equal ones, and the large one first. */
    for (uint16_t side = 100; side <= 300; side += 100) {
        struct bench *bench = timed_bench();
        for (uint64_t at_ms = 0; at_ms < 200; at_ms += 10) {
            present_to(bench, at_ms, 1, side);
            present_to(bench, at_ms + 2, 2, 200);
        }
        CHECK_EQUAL(bench->count, side == 100 ? 21 : 20);
        for (size_t i = 3; i < bench->count; i++) {
            const struct gg_frame *frame = &bench->frames[i];
            CHECK(frame->frame_ms == 10 && frame->width == GG_MAX(side, 200));
            CHECK(frame->gpu_busy_ms == 2 && frame->merged_before == 1 && !frame->lost_before);
        }
        CHECK(gg_assembler_totals(bench->assembler)->several_windows);
    }
}

TEST(a_window_that_is_made_again_is_the_same_window)
{
    struct bench *bench = timed_bench();
    for (uint32_t i = 0; i < 40; i++)
        present_to(bench, i * 10, 1 + i / 5, (uint16_t)(500 - i / 5));
    REQUIRE(deliver(bench, GG_SECOND) == 40);
    for (size_t i = 1; i < 40; i++)
        CHECK_EQUAL(bench->frames[i].frame_ms, 10);
    CHECK(!gg_assembler_totals(bench->assembler)->several_windows);
}

TEST(another_window_hides_no_stutter_but_takes_over_from_a_closed_one)
{
    struct bench *bench = timed_bench();
    for (uint64_t at_ms = 0; at_ms <= 5000; at_ms += 10) {
        if (at_ms <= 100 || at_ms == 1700 || at_ms == 5000)
            present_to(bench, at_ms, 1, 500);
        present_to(bench, at_ms + 2, 2, 200);
    }
    REQUIRE(bench->count > 14);
    CHECK_EQUAL(bench->frames[11].frame_ms, 1600);
    CHECK(bench->frames[12].width == 200 && isnan(bench->frames[12].frame_ms));
    CHECK_EQUAL(bench->frames[13].frame_ms, 10);
    const struct gg_frame *returned = &bench->frames[bench->count - 1];
    CHECK(returned->width == 500 && returned->frame_ms == 3300 && isnan(returned->gpu_busy_ms));
}

TEST(a_stall_between_other_windows_presents_is_the_main_windows_too)
{
    struct bench *bench = timed_bench();
    for (uint32_t i = 0; i < 16; i++)
        present_to(bench, i * 4 + (i >= 14 ? 5000 : 0), 1 + i % 3, 200);
    REQUIRE(bench->count == 6);
    CHECK_EQUAL(bench->frames[5].frame_ms, 5012);
}

TEST(a_failed_present_is_no_frame)
{
    struct bench *bench = timed_bench();
    for (uint32_t frame = 0; frame < 3; frame++) {
        add_present(bench, frame,
                    (struct gg_present){.time_ns = START + 10 * MS * frame,
                                        .promised_fields = GG_FIELD_BIT(GG_PRESENT_FAILED)});
        const size_t before = bench->count;
        CHECK_EQUAL(deliver(bench, 0), before);
        const struct gg_event end = {.type = GG_EVENT_FIELD,
                                     .frame = frame,
                                     .value = {.number = frame == 1, .field = GG_PRESENT_FAILED}};
        gg_assembler_add(bench->assembler, &end, NOW);
        deliver(bench, 0);
    }
    REQUIRE(bench->count == 2);
    CHECK(bench->frames[1].frame_ms == 20 && !bench->frames[1].lost_before);
}

TEST(a_game_cannot_send_a_computed_or_unknown_field)
{
    struct bench *bench = timed_bench();
    present(bench, 0, 0, 1, 0);
    add_present(bench, 1,
                (struct gg_present){.time_ns = START + 10 * MS,
                                    .promised_fields = GG_FIELD_BIT(GG_FIELD_CPU_BUSY)});
    const uint32_t fields[] = {GG_FIELD_CPU_BUSY, GG_VALUE_COUNT, 64, UINT32_MAX};
    for (size_t i = 0; i < GG_COUNT(fields); i++) {
        const struct gg_event event = {
            .type = GG_EVENT_FIELD, .frame = 1, .value = {.number = 5, .field = fields[i]}};
        gg_assembler_add(bench->assembler, &event, NOW);
    }
    CHECK(gg_assembler_totals(bench->assembler)->invalid_events == GG_COUNT(fields));
    REQUIRE(deliver(bench, GG_BATCH_TIMEOUT_NS + 1) == 2);
    CHECK(isnan(bench->frames[1].cpu_busy_ms));
}

TEST(every_field_has_a_shipped_metric)
{
    json_t *fields = gg_describe_fields();
    for (size_t i = 0; i < GG_FIELD_COUNT; i++)
        CHECK_THAT(json_object_get(fields, gg_fields[i].name), "%s has none", gg_fields[i].name);
    json_decref(fields);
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

/* Display fields, from scripted screen times. */
#include "monitor/frames/assembler.h"
#include "tests/support/test.h"

#include <math.h>

#define MS GG_MILLISECOND
#define START (1000 * GG_SECOND)
#define NOW (2000 * GG_SECOND)
#define PROMISES (GG_FIELD_BIT(GG_SCREEN_TIME) | GG_FIELD_BIT(GG_PRESENT_FAILED))
#define NEVER (-1)

struct bench {
    struct gg_assembler *assembler;
    struct gg_frame frames[64];
    size_t count;
    uint64_t now_ns;
    uint32_t surface, promises;
    bool fails;
};

static void receive(void *context, const struct gg_frame *frame, const struct gg_frame_load *load)
{
    (void)load;
    struct bench *bench = context;
    bench->frames[bench->count++ % GG_COUNT(bench->frames)] = *frame;
}

static void destroy(void *assembler)
{
    gg_assembler_destroy(assembler);
}

static struct bench *new_bench(void)
{
    struct bench *bench = test_allocate(sizeof *bench);
    bench->assembler = test_defer(destroy, gg_assembler_create(receive, bench));
    bench->now_ns = NOW;
    bench->promises = PROMISES;
    return bench;
}

static void send_value(struct bench *bench, uint32_t frame, uint32_t field, double number)
{
    const struct gg_event event = {
        .type = GG_EVENT_FIELD, .frame = frame, .value = {.number = number, .field = field}};
    gg_assembler_add(bench->assembler, &event, bench->now_ns);
}

static double at(double ms)
{
    return (double)START + ms * (double)MS;
}

/* Present N is called at 10 N ms, and returns 1 ms later. */
static void present(struct bench *bench, uint32_t frame)
{
    if (frame)
        send_value(bench, frame, GG_CPU_START, at(10.0 * frame - 9));
    const struct gg_event event = {.type = GG_EVENT_PRESENT,
                                   .frame = frame,
                                   .present = {.time_ns = START + 10 * MS * frame,
                                               .surface = bench->surface,
                                               .promised_fields = bench->promises}};
    gg_assembler_add(bench->assembler, &event, bench->now_ns);
    send_value(bench, frame, GG_PRESENT_FAILED, bench->fails);
}

static void show(struct bench *bench, uint32_t frame, double ms)
{
    send_value(bench, frame, GG_SCREEN_TIME, ms == NEVER ? GG_NEVER_SHOWN : at(ms));
}

static void play(struct bench *bench, uint32_t frame, double ms)
{
    present(bench, frame);
    show(bench, frame, ms);
}

static size_t deliver(struct bench *bench, uint64_t later_ns)
{
    bench->now_ns += later_ns;
    gg_assembler_deliver(bench->assembler, bench->now_ns);
    return bench->count;
}

/* A line for each frame: displayed, latency, animation error and dropped. */
static const char *finish(struct bench *bench)
{
    gg_assembler_deliver(bench->assembler, UINT64_MAX);
    const char *text = "";
    for (size_t i = 0; i < bench->count; i++) {
        for (size_t field = GG_FIELD_DISPLAYED; field <= GG_FIELD_DROPPED; field++) {
            const double value = bench->frames[i].fields[field];
            text = test_format("%s%s%c", text, isnan(value) ? "?" : test_format("%g", value),
                               field == GG_FIELD_DROPPED ? '\n' : ' ');
        }
    }
    return text;
}

TEST(steps_are_taken_between_shown_frames)
{
    struct bench *bench = new_bench();
    const double screen_ms[] = {5, 21, NEVER, 37, NEVER, NEVER, 69, 85};
    for (uint32_t i = 0; i < GG_COUNT(screen_ms); i++)
        play(bench, i, screen_ms[i]);
    CHECK_TEXT(finish(bench), "16 ? ? 0\n16 20 ? 0\n? ? ? 1\n32 16 4 0\n"
                              "? ? ? 1\n? ? ? 1\n16 18 -2 0\n? 24 -6 0\n");
}

TEST(a_frame_waits_for_the_next_shown_one_but_not_for_long)
{
    struct bench *bench = new_bench();
    present(bench, 0);
    CHECK_EQUAL(deliver(bench, 0), 0);
    show(bench, 0, 5);
    play(bench, 1, NEVER);
    present(bench, 2);
    CHECK_EQUAL(deliver(bench, 0), 0);
    show(bench, 2, 25);
    CHECK_EQUAL(deliver(bench, GG_SCREEN_TIMEOUT_NS), 2);
    CHECK_EQUAL(deliver(bench, 1), 3);
    CHECK_TEXT(finish(bench), "20 ? ? 0\n? ? ? 1\n? 14 ? 0\n");
}

TEST(a_display_that_does_not_answer_delays_no_frame_until_it_does)
{
    struct bench *bench = new_bench();
    for (uint32_t i = 0; i < 40; i++) {
        present(bench, i);
        CHECK_EQUAL(deliver(bench, 10 * MS), i < 25 ? 0 : i + 1);
    }
    show(bench, 39, 395);
    present(bench, 40);
    CHECK_EQUAL(deliver(bench, 10 * MS), 40);
}

TEST(nothing_is_measured_across_an_unknown_or_lost_frame)
{
    struct bench *bench = new_bench();
    const double screen_ms[] = {5, 15, NAN, 35, 45, 55, 65, 75, 85, 95};
    for (uint32_t i = 0; i < GG_COUNT(screen_ms); i++) {
        bench->promises = i == 8 ? 0 : PROMISES;
        if (i != 5)
            play(bench, i, screen_ms[i]);
    }
    CHECK_EQUAL(deliver(bench, 200 * MS), 8);
    CHECK_TEXT(finish(bench), "10 ? ? 0\n? 14 ? 0\n? ? ? ?\n10 14 ? 0\n? 14 0 0\n"
                              "10 14 ? 0\n? 14 0 0\n? ? ? ?\n? 14 ? 0\n");
}

TEST(failed_presents_and_other_windows_are_passed_over_and_delay_nothing)
{
    struct bench *bench = new_bench();
    for (uint32_t i = 0; i < 8; i++) {
        bench->fails = i == 2;
        bench->surface = i == 4;
        play(bench, i, bench->fails ? NAN : 10.0 * i + 5);
    }
    CHECK_EQUAL(deliver(bench, 0), 5);
    CHECK_TEXT(finish(bench), "10 ? ? 0\n20 14 ? 0\n20 24 -10 0\n10 24 0 0\n10 14 10 0\n"
                              "? 14 0 0\n");
}

TEST(impossible_times_are_unknown)
{
    struct bench *bench = new_bench();
    const double screen_ms[] = {5, 9, INFINITY, 1e12, -2e6, 70, 70, 85};
    for (uint32_t i = 0; i < GG_COUNT(screen_ms); i++)
        play(bench, i, screen_ms[i]);
    send_value(bench, 7, GG_CPU_START, at(71));
    CHECK_TEXT(finish(bench), "? ? ? 0\n? ? ? ?\n? ? ? ?\n? ? ? ?\n? ? ? ?\n"
                              "? 29 ? 0\n15 19 ? 0\n? ? ? 0\n");
}

TEST(a_swap_takes_the_screen_time_of_the_present_that_zink_made_for_it)
{
    struct bench *opengl = new_bench(), *vulkan = new_bench();
    gg_assembler_use_zink_batches(opengl->assembler, vulkan->assembler);
    opengl->promises = 0;
    for (uint32_t i = 0; i < 6; i++) {
        /* Zink makes its present 3 only after swap 4. */
        const struct gg_event event = {
            .type = GG_EVENT_PRESENT,
            .frame = i,
            .present = {.time_ns = START + (10 * i + (i == 3 ? 11 : 2)) * MS,
                        .promised_fields = PROMISES}};
        gg_assembler_add(vulkan->assembler, &event, NOW);
        present(opengl, i);
    }
    CHECK_EQUAL(deliver(opengl, 0), 0);
    for (uint32_t i = 0; i < 6; i++)
        show(vulkan, i, 10.0 * i + 15);
    CHECK_TEXT(finish(opengl), "10 ? ? 0\n10 24 ? 0\n? 24 0 0\n? ? ? ?\n10 24 ? 0\n? 24 0 0\n");
}

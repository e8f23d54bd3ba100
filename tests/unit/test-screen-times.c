/* The checks on a window system's answers, for cases that Weston and Xvfb do not produce. */
#include "hud/common/frame.h"
#include "hud/common/screen-times.h"
#include "tests/support/test.h"

#include <math.h>

#define MS GG_MILLISECOND

static struct world {
    struct gg_screen_times times;
    unsigned sent[2 * GG_AWAITED_PRESENTS];
    double values[2 * GG_AWAITED_PRESENTS];
} world;

void gg_frame_send_field(uint32_t frame, uint32_t field, double number)
{
    CHECK_EQUAL(field, GG_SCREEN_TIME);
    world.sent[frame]++;
    world.values[frame] = number;
}

/* Present N is frame N, and is called at N * 10 ms. */
static bool present(void)
{
    const bool trusted = gg_screen_times_add(&world.times, (world.times.added + 1) * MS * 10);
    if (trusted)
        gg_screen_times_promise(&world.times, world.times.added);
    return trusted;
}

static void start_with_presents(unsigned count)
{
    memset(&world, 0, sizeof world);
    for (unsigned i = 0; i < count; i++)
        REQUIRE(present());
}

static bool answer(uint32_t number, uint64_t shown_ms)
{
    return gg_screen_times_answer(&world.times, number, shown_ms * MS, 900 * MS);
}

static bool is_unknown(uint32_t frame)
{
    return world.sent[frame] == 1 && isnan(world.values[frame]);
}

TEST(of_images_with_one_time_only_the_last_was_shown)
{
    start_with_presents(4);
    CHECK(answer(2, 0) && answer(1, 50) && answer(3, 50));
    gg_screen_times_send(&world.times, 60 * MS);
    CHECK(world.sent[1] && world.values[1] == GG_NEVER_SHOWN);
    CHECK(world.sent[2] && world.values[2] == GG_NEVER_SHOWN);
    CHECK_EQUAL(world.values[3], 50 * MS);
    CHECK_EQUAL(world.sent[4], 0);

    CHECK(answer(4, 50));
    gg_screen_times_send(&world.times, 70 * MS);
    CHECK(is_unknown(4));
}

TEST(an_answer_needs_a_present_without_one)
{
    start_with_presents(2);
    CHECK(answer(1, 30));
    CHECK(!answer(1, 40));
    CHECK(!answer(0, 40));
    CHECK(!answer(3, 40));
    CHECK(!answer(2 + GG_AWAITED_PRESENTS, 40));
}

TEST(an_answer_is_overdue_a_second_after_the_next_present)
{
    start_with_presents(2);
    gg_screen_times_send(&world.times, 1015 * MS);
    CHECK_EQUAL(world.sent[1], 0);
    gg_screen_times_send(&world.times, 9000 * MS);
    CHECK(is_unknown(1));
    CHECK_EQUAL(world.sent[2], 0);

    CHECK(answer(1, 30));
    gg_screen_times_flush(&world.times);
    CHECK(is_unknown(1) && is_unknown(2));
}

TEST(a_full_queue_gives_up_its_oldest_present)
{
    start_with_presents(GG_AWAITED_PRESENTS + 1);
    CHECK(is_unknown(1));
    CHECK_EQUAL(world.sent[2], 0);
    CHECK(!answer(1, 30));
}

TEST(an_impossible_time_ends_the_promises_until_many_are_possible)
{
    static const uint64_t impossible_ms[] = {5, 5000};
    for (size_t i = 0; i < GG_COUNT(impossible_ms); i++) {
        start_with_presents(2);
        CHECK(answer(2, 25) && answer(1, impossible_ms[i]));
        CHECK(is_unknown(1) && is_unknown(2));
        while (!present() && world.times.added < 80)
            CHECK(answer(world.times.added, world.times.added * UINT64_C(10) + 5));
        CHECK(world.times.added > 10 && world.times.added < 80);
    }
}

TEST(a_present_that_is_given_up_is_unknown_and_not_dropped)
{
    start_with_presents(2);
    CHECK(answer(2, 25));
    /* The third is given up before it is promised. */
    REQUIRE(gg_screen_times_add(&world.times, 30 * MS));
    for (uint32_t number = 1; number <= 3; number++)
        gg_screen_times_give_up(&world.times, number);
    gg_screen_times_promise(&world.times, 3);
    CHECK(!answer(1, 20));
    gg_screen_times_send(&world.times, 40 * MS);
    CHECK(is_unknown(1) && is_unknown(3));
    CHECK_EQUAL(world.values[2], 25 * MS);
}

TEST(a_promise_for_a_settled_present_is_kept_at_once)
{
    start_with_presents(0);
    REQUIRE(gg_screen_times_add(&world.times, 10 * MS));
    gg_screen_times_flush(&world.times);
    gg_screen_times_promise(&world.times, 1);
    CHECK(is_unknown(1));
}

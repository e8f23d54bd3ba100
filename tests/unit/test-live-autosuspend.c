#include "cli/common/live/autosuspend.h"
#include "tests/support/test.h"

/* Counts the seconds in [from, to) for which the GPU is left alone. */
static int seconds_paused(struct gg_autosuspend *state, int from, int to, bool asleep, bool busy)
{
    int paused = 0;
    for (int second = from; second < to; second++)
        paused += gg_autosuspend_should_pause(state, (uint64_t)second * GG_SECOND, asleep, busy);
    return paused;
}

TEST(a_busy_gpu_is_always_read)
{
    CHECK_EQUAL(seconds_paused(&(struct gg_autosuspend){0}, 1, 1000, false, true), 0);
}

TEST(a_gpu_that_falls_asleep_is_read_as_soon_as_it_wakes)
{
    struct gg_autosuspend state = {0};
    CHECK_EQUAL(seconds_paused(&state, 1, 10, false, false), 6);
    CHECK_EQUAL(seconds_paused(&state, 10, 12, true, false), 0);
    CHECK_EQUAL(seconds_paused(&state, 12, 15, false, false), 0);
}

TEST(a_gpu_that_something_else_keeps_awake_is_seldom_left_alone)
{
    struct gg_autosuspend state = {0};
    CHECK_EQUAL(seconds_paused(&state, 1, 630, false, false), 30);
    CHECK_EQUAL(seconds_paused(&state, 630, 700, false, false), 30);
}

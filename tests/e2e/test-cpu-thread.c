/* Finding and naming the thread that holds up a frame. test-limit.c has the real graphics APIs. */
#include "tests/support/rig.h"
#include "tests/support/table.h"

#include <math.h>

enum {
    WARM_UP_FRAMES = 15,
    STUTTER_FRAME = 30,
};

static struct table *run(const char *command)
{
    rig_isolate();
    REQUIRE(CHECK_EXIT(
        process_run("gpugauge run --no-hud --overwrite --log run.csv -- %s", command), 0));
    return table_read("run.csv");
}

static bool most_frames_have(const struct table *log, const char *column, const char *text)
{
    size_t count = 0;
    for (size_t row = WARM_UP_FRAMES; row < log->rows; row++)
        count += strcmp(table_text(log, row, column), text) == 0;
    return log->rows > WARM_UP_FRAMES && count * 10 >= (log->rows - WARM_UP_FRAMES) * 9;
}

TIMED_TEST(a_threads_name_stays_text)
{
    static const struct {
        const char *argument, *cell;
    } names[] = {
        {"'=cmd|\"a\",b) R'", "'=cmd|\"a\",b) R"},
        {"\"$(printf 'a\\nb\\033[2J')\"", "a?b?[2J"},
        {"1234567890123\u4e2d", "1234567890123??"}, /* the kernel cuts its last character */
    };
    for (size_t i = 0; i < GG_COUNT(names); i++) {
        const struct table *log = run(test_format("threaded-game plain %s", names[i].argument));
        CHECK_THAT(most_frames_have(log, "cpu_thread", names[i].cell), "%s", test_read("run.csv"));
    }
}

TIMED_TEST(threads_are_found_in_another_pid_namespace)
{
    const char *unshare = "unshare --map-current-user --pid --fork --mount-proc";
    if (process_run("%s true", unshare)->status)
        test_skip("this machine allows no user namespaces");
    /* The leak checker cannot stop the threads of a namespace's first process. */
    const struct table *log =
        run(test_format("env LSAN_OPTIONS=detect_leaks=0 %s threaded-game plain physics", unshare));
    CHECK(most_frames_have(log, "cpu_thread", "physics"));
    CHECK_NEAR(table_number(log, log->rows - 1, "cpu_busy_ms"), 20, 1);
}

TIMED_TEST(a_game_that_sandboxed_itself_survives_and_gets_no_false_figure)
{
    const struct table *log = run("threaded-game sandbox physics");
    CHECK_EQUAL(log->rows, 50);
    CHECK(most_frames_have(log, "cpu_busy_ms", "") && most_frames_have(log, "limit", ""));
}

TIMED_TEST(a_thread_of_low_priority_is_not_the_limit)
{
    const struct table *log = run("threaded-game nice streamer");
    CHECK(most_frames_have(log, "limit", "wait"));
    CHECK(most_frames_have(log, "cpu_thread", "threaded-game"));
}

TIMED_TEST(raising_the_main_threads_priority_hides_no_other_thread)
{
    if (*process_run("nice -n -10 true")->err)
        test_skip("raising a priority needs root");
    CHECK(most_frames_have(run("threaded-game raised physics"), "cpu_thread", "physics"));
}

TIMED_TEST(a_stutter_by_a_thread_that_was_idle_is_never_called_waiting)
{
    const struct table *log = run("threaded-game stutter loader");
    REQUIRE(table_number(log, STUTTER_FRAME, "frame_ms") > 79);
    CHECK(strcmp(table_text(log, STUTTER_FRAME, "limit"), "wait") != 0);
    CHECK(!(table_number(log, STUTTER_FRAME, "cpu_busy_ms") < 59));
    CHECK_TEXT(table_text(log, STUTTER_FRAME - 10, "limit"), "wait");
}

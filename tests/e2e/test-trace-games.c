/* Traces of real programs: an ITT-instrumented Vulkan game on lavapipe. */
#include "common/base/number.h"
#include "tests/support/display.h"
#include "tests/support/rig.h"
#include "tests/support/table.h"
#include "tests/support/trace-file.h"

#include <sys/utsname.h>
#include <unistd.h>

/* So slow that no frame comes near it by chance on a busy machine. */
#define SLOW_FRAME 30
#define SLOW_US 2000000
#define SLOW_GAME "itt-game --frames 60 --slow 30:2000"
#define TRIGGER "--trigger 'fps < 0.55' --trace-before 1min --trace-after 1min --out traces"

/* A prefix that runs a command as an unprivileged user. That user may be unable to read the build
 * tree, so it gets a copy. */
static const char *as_plain_user(void)
{
    if (geteuid() != 0)
        return "env";
    require_program("setpriv");
    REQUIRE(
        CHECK_EXIT(process_run("mkdir copy && cp -rL '%s' '%s' '%s' copy && cp '%s' copy/bin "
                               "&& chmod -R a+rwX .",
                               test_build_path("bin"), test_build_path("lib"),
                               test_build_path("share"), test_build_path("tests/games/itt-game")),
                   0));
    return "setpriv --reuid 65534 --regid 65534 --clear-groups --no-new-privs "
           "env HOME=\"$PWD\" PATH=\"$PWD/copy/bin:$PATH\"";
}

static void check_slow_task_in_slow_frame(const char *messages)
{
    CHECK_CONTAINS(messages, "itt-game: trigger 'fps < 0.55' fired 1 time;");
    CHECK(!strstr(messages, "shader-compiler"));
    CHECK_TEXT(process_run("ls traces | wc -l")->out, "1\n");
    json_t *trace = trace_read(trace_only_path("traces"));
    CHECK_EQUAL(trace_number(trace, "otherData/causes/0/frame"), SLOW_FRAME);
    CHECK(json_is_true(test_json_at(trace, "otherData/complete")));

    json_t *frame = trace_event_of_frame(trace, "Frame", SLOW_FRAME);
    REQUIRE(json_array_size(trace_events(trace, "load texture")) == 1);
    json_t *task = json_array_get(trace_events(trace, "load texture"), 0);
    CHECK(trace_number(task, "dur") >= SLOW_US);
    CHECK(trace_encloses(frame, task));
    CHECK_TEXT(trace_track(trace, task), "worker 1");
    CHECK(trace_encloses(frame, json_array_get(trace_events(trace, "cache miss"), 0)));
    CHECK(trace_encloses(frame, trace_event_of_frame(trace, "Submit", SLOW_FRAME)));
    CHECK_TEXT(trace_track(trace, trace_event_of_frame(trace, "Present", SLOW_FRAME)), "main");
    json_t *batch = trace_event_of_frame(trace, "Batch", SLOW_FRAME);
    CHECK_TEXT(trace_track(trace, batch), "GPU queue 0.0");
    CHECK(trace_number(batch, "ts") > trace_number(task, "ts") + SLOW_US);

    CHECK_EQUAL(json_array_size(trace_events(trace, "Frame")), 60);
    CHECK_EQUAL(json_array_size(trace_events(trace, "Present")), 60);
    CHECK_EQUAL(json_array_size(trace_events(trace, "physics")), 180);
    CHECK_EQUAL(trace_number(trace_events(trace, "game: entities"), "59/args/value"), 1059);
    CHECK_EQUAL(json_array_size(trace_events(trace, "compile shaders")), 1);
    CHECK_EQUAL(json_array_size(trace_events(trace, "optimize")), 0);
}

TEST(a_launched_game_yields_one_trace_with_the_slow_task_inside_the_slow_frame)
{
    rig_isolate();
    display_start();
    struct process *run = process_run("%s gpugauge run " TRIGGER " -- " SLOW_GAME, as_plain_user());
    CHECK_EXIT(run, 0);
    check_slow_task_in_slow_frame(run->err);
}

TEST(so_does_a_game_that_the_monitor_detects)
{
    rig_isolate();
    display_start();
    const char *plainly = as_plain_user();
    struct process *monitor = process_start("exec %s gpugauge monitor " TRIGGER, plainly);
    wait_for_text(monitor->err_path, "waiting for games");
    CHECK_EXIT(
        process_run("%s sh -c 'set -a; eval \"$(gpugauge monitor --environment)\"; " SLOW_GAME "'",
                    plainly),
        0);
    wait_for_text(monitor->err_path, "saved a trace");
    check_slow_task_in_slow_frame(rig_stop(monitor)->err);
}

TEST(chromium_reads_every_slice_and_nests_them_alike)
{
    rig_isolate();
    display_start();
    CHECK_EXIT(process_run("gpugauge run --trigger 'frame == 30' --trace-before 1min "
                           "--trace-after 1min -- itt-game --slow 30:100"),
               0);
    json_t *tracks = trace_ask_devtools(trace_only_path("."));
    /* The first frame has no frame time, and thus no slice. */
    CHECK_EQUAL(json_array_size(json_object_get(tracks, "Frames")), 59);
    CHECK(json_array_size(json_object_get(tracks, "GPU queue 0.0")) >= 60);
    CHECK_EQUAL(json_array_size(json_object_get(tracks, "worker 0")), 60);
    json_t *task = test_json_at(tracks, "worker 1/31");
    CHECK_TEXT(json_string_value(test_json_at(task, "name")), "load texture");
    CHECK_TEXT(json_string_value(test_json_at(task, "parent")), "physics");
    CHECK(trace_encloses(test_json_at(tracks, "Frames/29"), task));
    CHECK(trace_encloses(test_json_at(tracks, "Triggers/0"), task));
    CHECK(trace_encloses(test_json_at(tracks, "Condition of frame == 30/0"), task));
}

TEST(a_crash_leaves_the_last_seconds_and_the_task_that_was_open)
{
    rig_isolate();
    display_start();
    struct process *run =
        process_run("ulimit -c 0; gpugauge run --out traces -- itt-game --slow 20:100 --crash");
    CHECK_EXIT(run, 128 + SIGABRT);
    json_t *trace = trace_read(trace_only_path("traces"));
    CHECK_CONTAINS(json_string_value(test_json_at(trace, "otherData/causes/0/cause")), "signal 6");
    json_t *last = trace_event_of_frame(trace, "Frame", 19);
    json_t *task = json_array_get(trace_events(trace, "load texture"), 0);
    CHECK(json_is_true(test_json_at(task, "args/unfinished")));
    CHECK(trace_number(task, "ts") >= trace_number(last, "ts") + trace_number(last, "dur"));
    CHECK(trace_number(task, "dur") >= 100000);
}

/* Stops the monitor while each game ends, so that the wrapper script always reaps the game
 * first. */
static const char *crash_behind_script(const char *wrapper)
{
    rig_isolate();
    display_start();
    test_write("script", "ulimit -c 0\n"
                         "for round in 0 1; do\n"
                         "    vk-game --frames 0 --frame-ms 10 --size 160x120 &\n"
                         "    until gpugauge ctl --json --game $! | grep -q 'drawing.: true'; do\n"
                         "        sleep 0.05\n"
                         "    done\n"
                         "    echo $! >$round.pid; wait; echo collected $round\n"
                         "done\n");
    struct process *run = process_start("exec %s gpugauge run --out traces -- sh script", wrapper);
    /* The game answers SIGTERM with an orderly exit. */
    static const int signals[] = {SIGTERM, SIGABRT};
    for (size_t round = 0; round < GG_COUNT(signals); round++) {
        const char *pid_path = test_format("%zu.pid", round);
        wait_for_text(pid_path, "\n");
        process_freeze(run);
        process_signal_member(run, pid_path, signals[round]);
        wait_for_text(run->out_path, test_format("collected %zu", round));
        process_signal(run, SIGCONT);
    }
    CHECK_EXIT(process_wait(run), 0);
    json_t *trace = trace_read(trace_only_path("traces"));
    CHECK_EQUAL(trace_number(trace, "otherData/pid"), gg_parse_number(test_read("1.pid"), NULL));
    return json_string_value(test_json_at(trace, "otherData/causes/0/cause"));
}

TEST(a_crash_is_told_from_an_exit_behind_a_script)
{
    const char *cause = crash_behind_script("");
    struct utsname system;
    REQUIRE(uname(&system) == 0);
    CHECK_CONTAINS(cause, strverscmp(system.release, "6.15") >= 0 ? "signal 6" : "without exit()");
}

TEST(a_hung_game_shows_the_tasks_that_it_hangs_in)
{
    rig_isolate();
    display_start();
    struct process *run = process_start(
        "exec gpugauge run --trace-before 0s --trace-after 0s -- itt-game --slow 5:600000");
    rig_wait_for(NULL, "games/0/frames", "5");
    rig_wait_for(NULL, "games/0/drawing", "false");
    CHECK_EXIT(process_run("gpugauge ctl trace"), 0);
    wait_for_text(run->err_path, "saved a trace");
    CHECK_EXIT(process_run("gpugauge ctl quit"), 0);
    CHECK_EXIT(process_wait(run), 0);
    json_t *trace = trace_read(trace_only_path("."));
    json_t *task = json_array_get(trace_events(trace, "load texture"), 0);
    CHECK(json_is_true(test_json_at(task, "args/unfinished")));
    CHECK_TEXT(trace_track(trace, task), "worker 1");
    trace_event_of_frame(trace, "Frame", 4);
}

TEST(a_flood_of_markers_costs_neither_the_frame_that_fired_nor_a_row)
{
    rig_isolate();
    display_start();
    struct process *run =
        process_run("gpugauge run --log run.csv --trigger 'frame == 60' --trace-memory 1 "
                    "--trace-before 1min --trace-after 1min -- itt-game --frames 200 --frame-ms 10 "
                    "--flood 150 --slow 0:0");
    CHECK_EXIT(run, 0);
    CHECK_CONTAINS(run->err, "cut short");
    CHECK_EQUAL(table_read("run.csv")->rows, 200);
    json_t *trace = trace_read(trace_only_path("."));
    trace_event_of_frame(trace, "Frame", 60);
    CHECK(json_is_false(test_json_at(trace, "otherData/complete")));
    CHECK(json_array_size(trace_events(trace, "particle")) < 200 * 450 / 2);
}

TEST(a_crash_is_noticed_on_a_kernel_that_keeps_no_exit_status)
{
    const char *wrapper = test_format("'%s'", test_build_path("tests/games/no-pidfd"));
    if (process_run("%s true", wrapper)->status)
        test_skip("the kernel has no seccomp filters");
    CHECK_CONTAINS(crash_behind_script(wrapper), "Ended without exit()");
}

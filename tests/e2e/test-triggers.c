/* Triggers and their actions, through the real command. */
#include "monitor/system/processes.h"
#include "tests/support/display.h"
#include "tests/support/rig.h"
#include "tests/support/trace-file.h"

#include <gpugauge.h>
#include <signal.h>
#include <unistd.h>

#define PROFILE "config/gpugauge/profiles/default.ini"

/* Frame 0, then a frame for each character: 10 ms for '.', and 100 ms for 'S'. */
static void play(struct client *game, const char *script)
{
    uint64_t time_ns = gpugauge_now_ns() - 3 * GG_SECOND;
    client_present(game, time_ns, 0);
    for (; *script; script++)
        client_present(game, time_ns += (*script == 'S' ? 100 : 10) * GG_MILLISECOND, 0);
    REQUIRE(client_wait_until_read(game));
}

TEST(a_mistake_is_named_before_anything_starts)
{
    static const char *const cases[][2] = {
        {"", "expected a number"},
        {"fsp < 25", "did you mean 'fps'"},
        {"no.such > 1", "unknown counter 'no.such'"},
        {"fps < 25; hold 5", "with a unit"},
        {"fps < 25; explode", "not one of: hold"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct process *run = process_run("gpugauge run --trigger '%s' -- touch ran", cases[i][0]);
        CHECK_EXIT(run, 2);
        CHECK_CONTAINS(run->err, cases[i][1]);
    }
    CHECK_EXIT(process_run("gpugauge run --trace-memory 8GB -- touch ran"), 2);
    test_write("bad.ini", "[triggers]\n\nwhen = fps < 25; times 0\n");
    CHECK_CONTAINS(process_run("gpugauge run --profile ./bad.ini -- touch ran")->err, "bad.ini:3:");
    CHECK(access("ran", F_OK) < 0);
}

TEST(each_trigger_counts_for_itself_and_the_end_says_how_often)
{
    rig_isolate();
    test_write(PROFILE, "\xef\xbb\xbf[Triggers]\r\n"
                        "when = fps < 25 ; NAME Late ; Warmup = 300 ms ; delay 0s\r\n"
                        "when = frame.time_ns > 5e7 && elapsed_s < 1; name raw; hold 300ms\r\n"
                        "when = fps < 25\r\n");
    struct process *monitor = rig_monitor("--trigger 'fps < 25' --trigger 'frame == 0' "
                                          "--trigger 'fps < 1' --trigger '1 / (frame % 2) < 0' "
                                          "--trace-after 1min");
    play(rig_game("demo"), "..S..SSS..S.");
    const char *said = rig_stop(monitor)->err;
    CHECK_CONTAINS(said, "trigger 'fps < 25' fires in frame 3: fps = 10\n");
    CHECK_CONTAINS(said, "trigger 'fps < 25' fired 1 time; it held in 5 of 12 frames\n");
    CHECK_CONTAINS(said, "trigger 'Late' fires in frame 8");
    CHECK_CONTAINS(said, "trigger 'Late' fired 2 times");
    CHECK_CONTAINS(said, "trigger 'raw' fires in frame 8");
    CHECK_CONTAINS(said, "trigger 'frame == 0' fires in frame 0");
    CHECK_CONTAINS(said, "trigger 'fps < 1' fired 0 times; it held in 0 of 12 frames\n");
    CHECK_CONTAINS(said, "it had no value in 6 frames: the formula has no result");
    /* All firings join one trace. */
    CHECK_EQUAL(json_array_size(test_json_at(trace_read(trace_only_path(".")), "otherData/causes")),
                5);
}

TEST(an_unavailable_metric_is_refused_at_once_and_never_counts_as_zero)
{
    rig_isolate();
    struct process *monitor =
        rig_monitor("--trigger 'gpu_temp_c < 5' --trigger 'fps > 0 && gpu_busy_ms < 5' "
                    "--trigger 'first(gpu_temp_c, 1); name fallback; run true'");
    struct client *game = rig_game("demo");
    client_set_device(game, GG_DEVICE_SOFTWARE, "");
    play(game, "...");
    wait_for_text(monitor->err_path, "'gpu_temp_c < 5' is refused: gpu_temp_c: there is no GPU");
    wait_for_text(monitor->err_path, "is refused: gpu_busy_ms: no GPU timestamps");
    CHECK(json_is_string(test_json_at(rig_list(), "games/0/triggers/0/refused")));
    rig_stop(monitor);
    CHECK_CONTAINS(monitor->err, "'gpu_temp_c < 5' fired 0 times; it was refused");
    CHECK_CONTAINS(monitor->err, "'fallback' fired 1 time");
    CHECK_EQUAL(trace_file_count("."), 0);
}

TEST(fail_sets_the_exit_status_and_so_does_a_check_that_could_not_be_made)
{
    static const struct {
        const char *trigger, *command;
        int status;
    } cases[] = {
        {"frame == 3; fail", "scripted-game", 90},
        {"frame == 3; fail 12", "scripted-game 10 1000 5", 12},
        {"frame == 99; fail", "scripted-game", 0},
        {"frame == 99; fail", "scripted-game 10 1000 5", 5},
        {"gpu_temp_c > 90; fail", "scripted-game", 91},
        {"gpu_temp_c > 90", "scripted-game", 0},
        {"fps < 25; warmup 1h; fail", "scripted-game", 91},
        {"fps < 25; fail", "true", 91},
    };
    rig_isolate();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        CHECK_EXIT(
            process_run("gpugauge run --trigger '%s' -- %s", cases[i].trigger, cases[i].command),
            cases[i].status);
    }
    CHECK_EQUAL(trace_file_count("."), 0);
}

TEST(a_command_gets_its_facts_through_the_environment_once_the_trace_is_whole)
{
    rig_isolate();
    test_write(PROFILE, "[triggers]\nwhen = frame == 4; trace; run sleep 0.2; "
                        "cp \"$GPUGAUGE_TRACE\" copy; env >facts; echo noise; exit 3\n");
    test_setenv("GPUGAUGE_FRAME", "stale");
    test_setenv("NAME", "$(touch a) `touch b`; 'c\"");
    struct process *run = process_run("ln -s \"$(command -v scripted-game)\" \"$NAME\"; "
                                      "gpugauge run --out \"out $NAME\" -- \"./$NAME\"");
    CHECK_EXIT(run, 0);
    CHECK_TEXT(run->out, "drawing\n");
    CHECK_CONTAINS(run->err, "command exited with status 3");
    const char *facts = test_read("facts");
    CHECK_CONTAINS(facts, "GPUGAUGE_PROGRAM=$(touch a) `touch b`; 'c\"\n");
    CHECK_CONTAINS(facts, "GPUGAUGE_TRIGGER=frame == 4\n");
    CHECK_CONTAINS(facts, "GPUGAUGE_FRAME=4\n");
    CHECK_CONTAINS(facts, "GPUGAUGE_VALUES=frame = 4\n");
    CHECK(access("a", F_OK) < 0 && access("b", F_OK) < 0);
    trace_event_of_frame(trace_read("copy"), "Frame", 9);
}

TEST(slow_commands_hold_up_no_frame_and_do_not_pile_up)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--trigger '1; repeat; delay 0s; run echo >>started; "
                                          "until [ -e go ]; do sleep 0.2; done'");
    struct client *game = rig_game("demo");
    rig_draw(game, 30);
    rig_wait_for(NULL, "games/0/triggers/0/fired", "30");
    wait_for_text(monitor->err_path, "8 commands are running already");
    rig_draw(game, 5);
    rig_wait_for(NULL, "games/0/frames", "35");
    client_hang_up(game);
    wait_for_text(monitor->err_path, "fired 35 times");
    test_write("go", "");
    rig_stop(monitor);
    CHECK_EQUAL(strlen(test_read("started")), 8);
}

TEST(quit_comes_after_the_trace_and_the_command_and_is_no_failure)
{
    rig_isolate();
    struct process *run = process_run(
        "gpugauge run --trace-after 100ms --trigger 'frame == 5; trace; quit; run sleep 0.2; "
        "grep -q scripted-game /proc/$GPUGAUGE_PID/cmdline && touch alive' -- scripted-game "
        "1000000 10000");
    CHECK_EXIT(run, 0);
    CHECK(access("alive", F_OK) == 0);
    trace_event_of_frame(trace_read(trace_only_path(".")), "Frame", 15);
}

TEST(a_game_that_ignores_quit_is_killed)
{
    rig_isolate();
    struct process *run = process_run("gpugauge run --trigger 'frame == 5; quit; fail' -- "
                                      "sh -c 'trap \"\" TERM; exec scripted-game 1000000 10000'");
    CHECK_EXIT(run, 90);
    CHECK_CONTAINS(run->err, "did not quit");
    CHECK_EQUAL(trace_file_count("."), 0);
}

TEST(quit_works_without_a_pidfd)
{
    rig_isolate();
    if (process_run("no-pidfd true")->status)
        test_skip("the kernel has no seccomp filters");
    struct process *run = process_run(
        "no-pidfd gpugauge run --trigger 'frame == 5; quit' -- scripted-game 1000000 10000");
    CHECK_EXIT(run, 0);
    CHECK_CONTAINS(run->err, "ending scripted-game");
}

TEST(without_a_pidfd_a_reused_pid_is_not_signalled)
{
    /* Signal 0 is checked like any other, and does nothing. */
    struct gg_process_handle self = gg_process_open(getpid());
    struct gg_process_handle without_pidfd = {self.pid, -1, self.start_ticks};
    CHECK_EQUAL(gg_process_signal(&without_pidfd, 0), 0);
    without_pidfd.start_ticks--;
    CHECK_EQUAL(gg_process_signal(&without_pidfd, 0), -1);
    CHECK_EQUAL(gg_process_signal(&(struct gg_process_handle){.pidfd = -1}, 0), -1);
    gg_process_close(&self);
}

TEST(ctl_fires_only_what_is_configured)
{
    rig_isolate();
    struct process *run = process_start(
        "exec gpugauge run --trigger '0; name Note; run echo \"$GPUGAUGE_TRIGGER\" >noted' "
        "--trigger '0; name other; fail' -- scripted-game 1000000");
    rig_wait_for(NULL, "games/0/drawing", "true");
    CHECK_CONTAINS(process_run("gpugauge ctl trigger 'touch x'")->err, "no trigger called");
    CHECK_EXIT(process_run("gpugauge ctl trigger note"), 0);
    wait_for_text("noted", "Note\n");
    CHECK_EXIT(process_run("gpugauge ctl fail 256"), 1);
    CHECK_EXIT(process_run("gpugauge ctl fail 9"), 0);
    CHECK_EXIT(process_run("gpugauge ctl quit"), 0);
    CHECK_EXIT(process_wait(run), 9);
    CHECK_CONTAINS(run->err, "'Note' fired 0 times, and 1 by hand");
}

TEST(ctl_quit_spares_a_program_that_never_drew)
{
    rig_isolate();
    rig_monitor("");
    rig_game("compiler");
    CHECK_CONTAINS(process_run("gpugauge ctl quit")->err, "has not drawn yet");
}

TEST(a_changed_profile_arms_and_retires_triggers_and_the_others_keep_their_counts)
{
    rig_isolate();
    test_write(PROFILE,
               "[triggers]\nwhen = 1; name gone; run true\nwhen = 1; name kept; run true\n");
    struct process *monitor = rig_monitor("");
    struct client *game = rig_game("demo");
    rig_wait_for(game, "games/0/triggers/1/fired", "1");
    test_write("new", "[triggers]\nwhen = 1; name kept; run true\n"
                      "when = game_threads > 0; name new; run true\n");
    CHECK_EXIT(process_run("mv new " PROFILE), 0);
    rig_wait_for(game, "games/0/triggers/1/name", "\"new\"");
    rig_wait_for(game, "games/0/triggers/1/fired", "1");
    CHECK_CONTAINS(test_read(monitor->err_path), "'gone' fired 1 time");
    const char *first = strstr(rig_stop(monitor)->err, "'kept' fires");
    CHECK(first && !strstr(first + 1, "'kept' fires"));
    CHECK(!strstr(monitor->err, "refused"));
}

TEST(a_trigger_captures_a_frame_and_takes_a_screenshot)
{
    rig_isolate();
    display_start();
    struct process *run = process_run(
        "gpugauge run --trigger 'frame == 5; capture; screenshot; quit; run "
        "cp \"$GPUGAUGE_CAPTURE\" frame.json; cp \"$GPUGAUGE_SCREENSHOT\" frame.png' -- "
        "vk-game --frames 0 --frame-ms 10 --size 160x120");
    CHECK_EXIT(run, 0);
    CHECK_TEXT(json_string_value(test_json_at(test_json(test_read("frame.json")), "cause")),
               "frame == 5");
    CHECK_EQUAL(image_read_png("frame.png")->width, 160);
}

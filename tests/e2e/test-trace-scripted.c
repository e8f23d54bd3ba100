/* Checks that a trace holds the exact times that a scripted game sent. */
#include "common/base/number.h"
#include "common/base/text.h"
#include "tests/support/display.h"
#include "tests/support/rig.h"
#include "tests/support/trace-file.h"

#include <gpugauge.h>
#include <math.h>

#define MS GG_MILLISECOND

/* A start time on a whole millisecond, far enough back that no scripted event lies in the
 * future. */
static uint64_t script_start(void)
{
    return gpugauge_now_ns() / MS * MS - 3 * GG_SECOND;
}

static double microseconds(uint64_t ns)
{
    return (double)ns / 1000;
}

static void send_batch(struct client *game, uint32_t thread, struct gg_batch batch)
{
    game->batch_count++;
    client_send(
        game, (struct gg_event){
                  .type = GG_EVENT_BATCH, .thread = thread, .frame = game->frame, .batch = batch});
}

static json_t *finish(struct process *monitor)
{
    rig_stop(monitor);
    return trace_read(trace_only_path("."));
}

TEST(a_trace_holds_the_time_before_and_after_its_frame)
{
    rig_isolate();
    struct process *monitor =
        rig_monitor("--trigger 'frame_ms > 50' --trace-before 95ms --trace-after 45ms");
    struct client *game = rig_game("demo");
    uint64_t time_ns = script_start(), slow_begin_ns = 0;
    for (unsigned frame = 0; frame < 100; frame++) {
        slow_begin_ns = frame == 50 ? time_ns : slow_begin_ns;
        send_batch(game, 77,
                   (struct gg_batch){time_ns + MS, time_ns + 2 * MS, time_ns + 5 * MS, 0, 0, 0});
        time_ns += frame == 50 ? 80 * MS : 10 * MS;
        client_present(game, time_ns, 4 * MS);
    }
    json_t *trace = finish(monitor);
    json_t *frames = trace_events(trace, "Frame");
    CHECK_EQUAL(trace_number(frames, "0/args/frame"), 40);
    CHECK_EQUAL(json_array_size(frames), 16);

    json_t *slow = trace_event_of_frame(trace, "Frame", 50);
    CHECK_EQUAL(trace_number(slow, "ts"), microseconds(slow_begin_ns));
    CHECK_EQUAL(trace_number(slow, "dur"), 80000);
    CHECK_EQUAL(trace_number(slow, "args/cpu_busy_ms"), 4);
    CHECK_EQUAL(trace_number(slow, "args/gpu_busy_ms"), 3);
    json_t *trigger = trace_event_of_frame(trace, "frame_ms > 50", 50);
    CHECK(trace_encloses(slow, trigger) && trace_encloses(trigger, slow));
    json_t *batch = trace_event_of_frame(trace, "Batch", 50);
    CHECK_EQUAL(trace_number(batch, "ts"), microseconds(slow_begin_ns + 2 * MS));
    CHECK_EQUAL(trace_number(batch, "dur"), 3000);
    CHECK_EQUAL(trace_number(batch, "args/queued_ms"), 1);
    CHECK_EQUAL(trace_number(trace_event_of_frame(trace, "Submit", 50), "tid"), 77);

    size_t index, slow_samples = 0;
    json_t *samples = trace_events(trace, "fps"), *sample;
    json_array_foreach (samples, index, sample) {
        bool is_slow = trace_number(sample, "ts") == microseconds(slow_begin_ns);
        CHECK_EQUAL(trace_number(sample, "args/value"), is_slow ? 12.5 : 100);
        slow_samples += is_slow;
    }
    CHECK_EQUAL(slow_samples, 1);
    CHECK_EQUAL(json_array_size(trace_events(trace, "gpu_temp_c")), 0);
    CHECK(json_is_false(test_json_at(trace, "otherData/metrics/gpu_temp_c/available")));
}

TEST(queues_have_tracks_of_their_own_and_what_is_missing_is_marked)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--trigger 'frame == 2' --trace-after 1min");
    struct client *game = rig_game("a \"demo\"\xff");
    uint64_t start_ns = script_start();
    client_present(game, start_ns, 0);
    client_batch(game, 0, start_ns + MS, start_ns + 5 * MS);
    client_batch(game, 0, start_ns + 3 * MS, start_ns + 7 * MS);
    client_batch(game, 1 << 16 | 2, start_ns + MS, start_ns + 2 * MS);
    client_present(game, start_ns + 10 * MS, 0);
    send_batch(game, 1, (struct gg_batch){.submit_ns = start_ns + 11 * MS, .flags = GG_BATCH_LOST});
    send_batch(game, 1, (struct gg_batch){start_ns + 12 * MS, UINT64_MAX - 1, UINT64_MAX, 0, 0, 0});
    client_present(game, start_ns + 20 * MS, 0);

    json_t *trace = finish(monitor);
    json_t *batches = trace_events(trace, "Batch");
    REQUIRE(json_array_size(batches) == 3);
    CHECK_TEXT(trace_track(trace, json_array_get(batches, 0)), "GPU queue 0.0");
    CHECK_TEXT(trace_track(trace, json_array_get(batches, 1)), "GPU queue 0.0, overlapping");
    CHECK_TEXT(trace_track(trace, json_array_get(batches, 2)), "GPU queue 1.2");
    CHECK(json_is_null(test_json_at(trace_event_of_frame(trace, "Frame", 2), "args/gpu_busy_ms")));
    CHECK_EQUAL(json_array_size(trace_events(trace, "gpu_busy_ms")), 1);
    CHECK_EQUAL(json_array_size(trace_events(trace, "A batch has no GPU times")), 2);
    const char *note =
        test_format("gpu_busy_ms has no value: %s", gpugauge_status_summary(GPUGAUGE_GAP));
    CHECK_EQUAL(trace_number(trace_events(trace, note), "0/ts"), microseconds(start_ns + 10 * MS));
    CHECK_TEXT(json_string_value(test_json_at(trace, "otherData/program")),
               "a \"demo\"\xef\xbf\xbd");
}

TEST(batches_on_a_clock_of_their_own_are_placed_by_their_submits)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--trigger 'frame == 3' --trace-after 1min");
    struct client *game = rig_game("demo");
    client_set_device(game, GG_DEVICE_SOFTWARE | GG_DEVICE_TIMESTAMPS, "");
    uint64_t start_ns = script_start();
    for (unsigned frame = 0; frame < 4; frame++) {
        uint64_t submit_ns = start_ns + 10 * MS * frame;
        uint64_t begin_ns = submit_ns + 7200 * GG_SECOND + (frame == 1 ? 0 : 2 * MS);
        send_batch(game, 1, (struct gg_batch){submit_ns, begin_ns, begin_ns + MS, 0, 0, 0});
        client_present(game, submit_ns + MS, 0);
    }
    json_t *trace = finish(monitor);
    json_t *batch = trace_event_of_frame(trace, "Batch", 2);
    CHECK_EQUAL(trace_number(batch, "ts"), microseconds(start_ns + 22 * MS));
    CHECK(isnan(trace_number(batch, "args/queued_ms")));
    CHECK_CONTAINS(trace_track(trace, batch), "estimated");
}

TEST(a_full_ring_gives_up_its_oldest_and_says_so)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--trigger 'frame == 9999' --trace-memory 1");
    struct client *game = rig_game("demo");
    game->waits_for_room = true;
    for (uint64_t frame = 0, start_ns = script_start(); frame < 10000; frame++)
        client_present(game, start_ns + frame * MS / 10, 0);
    json_t *trace = finish(monitor);
    CHECK_CONTAINS(monitor->err, "--trace-memory");
    trace_event_of_frame(trace, "Frame", 9999);
    json_t *frames = trace_events(trace, "Frame");
    CHECK(json_array_size(frames) > 1000 && json_array_size(frames) < 10000);
    CHECK_EQUAL(json_array_size(trace_events(trace, "Incomplete: the ring was full")), 1);
}

TEST(traces_by_hand_get_names_of_their_own)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--trace-after 0s");
    struct client *game = rig_game("demo");
    CHECK_CONTAINS(process_run("gpugauge ctl trace")->err, "nothing yet");
    for (unsigned i = 0; i < 4; i++) {
        rig_draw(game, 3);
        char *answer = process_run("gpugauge ctl trace 'note %u'", i)->out;
        REQUIRE(strstr(answer, " to "));
        const char *path = gg_trim(strstr(answer, " to ") + 4);
        rig_wait_for(game, "games/0/last_trace", test_format("\"%s\"", path));
        CHECK_EQUAL(json_array_size(trace_events(trace_read(path), test_format("note %u", i))), 1);
    }
    rig_stop(monitor);
    CHECK_EQUAL(trace_file_count("."), 4);
    CHECK_TEXT(process_run("ls | grep part")->out, "");
}

TEST(a_file_that_takes_the_name_meanwhile_is_kept)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--trace-after 1min");
    rig_draw(rig_game("demo"), 3);
    char *answer = process_run("gpugauge ctl trace")->out;
    REQUIRE(strstr(answer, " to "));
    const char *path = gg_trim(strstr(answer, " to ") + 4);
    CHECK_EQUAL(trace_file_count("."), 0);
    test_write(path, "mine");
    CHECK_CONTAINS(rig_stop(monitor)->err, "-2.trace.json");
    CHECK_TEXT(test_read(path), "mine");
    CHECK_EQUAL(trace_file_count("."), 2);
}

TEST(a_trace_that_cannot_be_written_is_reported_and_the_game_goes_on)
{
    rig_isolate();
    test_write("file", "");
    struct process *run =
        process_run("gpugauge run --trigger 'frame == 2' --out file/x -- scripted-game 10");
    CHECK_EXIT(run, 0);
    CHECK_CONTAINS(run->err, "no trace: cannot create file/x/");
    CHECK_CONTAINS(run->err, "an action failed 1 time");

    /* The game lifts the file size limit again, because its shared memory counts as a file. */
    run = process_run("ulimit -S -f 8; gpugauge run --trigger 'frame == 90' --out small -- "
                      "sh -c 'ulimit -S -f unlimited; exec scripted-game 100'");
    CHECK_EXIT(run, 0);
    CHECK_CONTAINS(run->err, "File too large");
    CHECK_TEXT(process_run("ls small")->out, "");
}

static size_t traces_left_by(const char *flags, int signal_number)
{
    const char *folder = test_format("out%d%s", signal_number, flags);
    struct process *run = process_start("ulimit -c 0; exec gpugauge run --out %s %s -- sh -c "
                                        "'echo $$ >game.pid; exec scripted-game 1000000'",
                                        folder, flags);
    wait_for_text(run->out_path, "drawing");
    process_signal_member(run, "game.pid", signal_number);
    CHECK_EXIT(process_wait(run), 128 + signal_number);
    return trace_file_count(folder);
}

TEST(only_a_violent_end_leaves_a_trace_and_only_while_tracing_is_on)
{
    rig_isolate();
    CHECK_EQUAL(traces_left_by("", SIGABRT), 1);
    CHECK_EQUAL(traces_left_by("", SIGKILL), 1);
    CHECK_EQUAL(traces_left_by("", SIGTERM), 0);
    CHECK_EQUAL(traces_left_by("--no-trace", SIGABRT), 0);
    struct process *run =
        process_run("gpugauge run --no-trace --trigger 'fps < 0' -- scripted-game");
    CHECK_CONTAINS(run->err, "can save no trace: tracing is switched off");
}

TEST(hotkeys_save_a_trace_and_fire_a_trigger)
{
    require_program("xdotool");
    rig_isolate();
    display_start();
    test_write("config/gpugauge/profiles/default.ini",
               "[trace]\nafter = 0s\n[triggers]\nwhen = 0; name report; run echo hi >ran\n"
               "[keys]\nbind = F5 trigger report\nbind = F6 fail 7\nbind = F7 quit\n");
    struct process *run = process_start("exec gpugauge run -- scripted-game 1000000 5000");
    rig_wait_for(NULL, "games/0/hotkeys", "true");
    CHECK_EXIT(process_run("xdotool key Shift_R+F8 F5"), 0);
    wait_for_text("ran", "hi");
    CHECK_EXIT(process_run("xdotool key F6 F7"), 0);
    CHECK_EXIT(process_wait(run), 7);
    CHECK_EQUAL(trace_file_count("."), 1);
}

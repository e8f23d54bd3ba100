/* Stutters, the calls behind them and the frames in which a trigger held, as traces show them. */
#include "tests/support/rig.h"
#include "tests/support/trace-file.h"

#include <gpugauge.h>
#include <stdlib.h>
#include <unistd.h>

#define MS GG_MILLISECOND
#define CALL_FIELDS (GG_FIELD_BIT(GG_FIELD_COMPILE_TIME) | GG_FIELD_BIT(GG_FIELD_COMPILES))

struct script {
    struct process *monitor;
    struct client *game;
    uint64_t now_ns; /* far enough back that no scripted event lies in the future */
};

static void present(struct script *script, unsigned frames, uint64_t length_ns)
{
    while (frames--)
        client_present(script->game, script->now_ns += length_ns, 0);
}

/* Plays frames 0 to 29, of 10 ms each. */
static struct script start(const char *flags)
{
    rig_isolate();
    struct script script = {rig_monitor(flags), rig_game("demo"),
                            gpugauge_now_ns() / MS * MS - 10 * GG_SECOND};
    script.game->waits_for_room = true;
    script.game->next_present.promised_fields = script.game->next_present.zero_fields = CALL_FIELDS;
    present(&script, 30, 10 * MS);
    return script;
}

static json_t *finish(const struct script *script)
{
    REQUIRE(client_wait_until_read(script->game));
    rig_stop(script->monitor);
    return trace_read(trace_only_path("."));
}

static void send_call(const struct script *script, uint32_t thread, struct gg_call call)
{
    client_send(script->game, (struct gg_event){.type = GG_EVENT_CALL,
                                                .thread = thread,
                                                .frame = script->game->frame,
                                                .call = call});
}

/* A frame of 10 ms plus a compile of three pipelines on the presenting thread. */
static void compile(struct script *script, uint64_t ms)
{
    struct client *game = script->game;
    const uint64_t begin_ns = script->now_ns + MS;
    send_call(script, 0, (struct gg_call){begin_ns, begin_ns + ms * MS, 0, GG_CALL_PIPELINE, 3});
    client_send(game, (struct gg_event){.type = GG_EVENT_FIELD,
                                        .frame = game->frame,
                                        .value = {(double)ms, GG_FIELD_COMPILE_TIME, 0}});
    game->next_present.zero_fields = GG_FIELD_BIT(GG_FIELD_COMPILES);
    present(script, 1, (ms + 10) * MS);
    game->next_present.zero_fields = CALL_FIELDS;
}

static const char *text_at(json_t *event, const char *path)
{
    return json_string_value(test_json_at(event, path));
}

static bool is_same_span(json_t *one, json_t *other)
{
    return trace_encloses(one, other) && trace_encloses(other, one);
}

TEST(a_compile_shows_as_a_slice_a_cause_and_a_commands_facts)
{
    struct script script = start("--trigger 'compile_ms > 10; trace; run env >facts'");
    compile(&script, 170);
    present(&script, 5, 10 * MS);
    json_t *trace = finish(&script);

    json_t *frame = trace_event_of_frame(trace, "Frame", 30);
    json_t *call = trace_event_of_frame(trace, "Compile pipeline", 30);
    CHECK(trace_encloses(frame, call));
    CHECK_EQUAL(trace_number(call, "dur"), 170000);
    CHECK_EQUAL(trace_number(call, "args/count"), 3);
    CHECK_TEXT(text_at(call, "cat"), "compile");
    CHECK_TEXT(text_at(frame, "args/cause"), "compile");
    CHECK_CONTAINS(text_at(frame, "args/evidence"), "3 pipelines took 170 ms");
    json_t *mark = trace_event_of_frame(trace, "Stutter: compile", 30);
    CHECK(is_same_span(mark, frame));
    CHECK_TEXT(trace_track(trace, mark), "Stutters");
    CHECK_CONTAINS(test_read("facts"), "GPUGAUGE_CAUSE=compile\n");
    CHECK_CONTAINS(test_read("facts"), "GPUGAUGE_EVIDENCE=3 pipelines took 170 ms");

    json_t *ordinary = json_object_get(trace_event_of_frame(trace, "Frame", 31), "args");
    CHECK_EQUAL(trace_number(ordinary, "compile_ms"), 0);
    CHECK(!json_object_get(ordinary, "cause") && !json_object_get(ordinary, "allocation_ms"));
}

TEST(the_gpu_work_that_held_a_frame_up_has_a_slice)
{
    struct script script = start("--trigger 'frame_ms > 50'");
    const uint64_t begin_ns = script.now_ns + 9 * MS;
    client_batch(script.game, 0, begin_ns, begin_ns + 95 * MS);
    present(&script, 1, 10 * MS);
    present(&script, 1, 100 * MS);
    present(&script, 5, 10 * MS);
    json_t *trace = finish(&script);
    trace_event_of_frame(trace, "Stutter: gpu", 31);
    json_t *work = trace_event_of_frame(trace, "Held up a frame", 31);
    CHECK(is_same_span(work, trace_event_of_frame(trace, "Batch", 30)));
    CHECK_TEXT(trace_track(trace, work), "GPU work behind stutters");
}

TEST(impossible_calls_are_left_out_and_one_that_does_not_nest_leaves_its_track)
{
    struct script script = start("--trigger 'frame == 30'");
    const uint64_t at = script.now_ns;
    send_call(&script, 7, (struct gg_call){at + 2 * MS, at + 3 * MS, 0, GG_CALL_MEMORY, 0});
    send_call(&script, 7, (struct gg_call){at + MS, at + 5 * MS, 4096, GG_CALL_TEXTURE, 1});
    send_call(&script, 7, (struct gg_call){at + 4 * MS, at + 6 * MS, 0, GG_CALL_SHADER, 1});
    send_call(&script, 8, (struct gg_call){at + 4 * MS, at + 6 * MS, 0, GG_CALL_PROGRAM, 1});
    send_call(&script, 7, (struct gg_call){at, at + MS, 0, GG_CALL_KINDS, 1});
    send_call(&script, 7, (struct gg_call){at + MS, at, 0, GG_CALL_BUFFER, 1});
    send_call(&script, 7, (struct gg_call){0, at, 0, GG_CALL_BUFFER, 1});
    send_call(&script, 7, (struct gg_call){at, at + 1000 * GG_SECOND, 0, GG_CALL_BUFFER, 1});
    send_call(&script, 5000002, (struct gg_call){at, at + MS, 0, GG_CALL_BUFFER, 1});
    present(&script, 1, 10 * MS);
    json_t *trace = finish(&script);

    CHECK_EQUAL(json_array_size(trace_events(trace, "Allocate buffer")), 0);
    json_t *texture = trace_event_of_frame(trace, "Allocate texture", 30);
    json_t *memory = trace_event_of_frame(trace, "Allocate or free memory", 30);
    CHECK_EQUAL(trace_number(texture, "tid"), 7);
    CHECK_EQUAL(trace_number(texture, "args/bytes"), 4096);
    CHECK(json_is_null(test_json_at(memory, "args/bytes")));
    CHECK_TEXT(text_at(texture, "ph"), "X");
    CHECK_TEXT(text_at(memory, "ph"), "X");
    CHECK_TEXT(text_at(trace_events(trace, "Link program"), "0/ph"), "X");
    CHECK_TEXT(text_at(trace_events(trace, "Compile shader"), "0/ph"), "b");
}

TEST(a_flood_of_calls_costs_neither_frames_nor_the_long_call)
{
    struct script script = start("--trigger 'compile_ms > 10' --trace-memory 1 --trace-after 1min");
    for (int half = 0; half < 2; half++) {
        for (int frame = 0; frame < 100; frame++) {
            for (uint64_t at = script.now_ns; at < script.now_ns + 10 * MS; at += MS / 50)
                send_call(&script, 7, (struct gg_call){at, at + 1000, 64, GG_CALL_BUFFER, 1});
            present(&script, 1, 10 * MS);
        }
        compile(&script, 100);
        rig_wait_for(NULL, "games/0/triggers/0/fired", "1");
    }
    json_t *trace = finish(&script);
    CHECK(json_is_true(test_json_at(trace, "otherData/complete")));
    CHECK_EQUAL(json_array_size(trace_events(trace, "Frame")), 232);
    CHECK_EQUAL(json_array_size(trace_events(trace, "Compile pipeline")), 2);
    CHECK(json_array_size(trace_events(trace, "Allocate buffer")) > 1000);
    CHECK_CONTAINS(test_read(trace_only_path(".")), "compile or allocation calls were dropped");
}

TEST(each_frame_in_which_a_condition_held_is_marked_whatever_the_limits)
{
    struct script script = start("--trigger 'frame_ms > 50; name slow; times 1' "
                                 "--trigger 'frame % 20 == 0; name tick; run true'");
    for (uint64_t ms = 60; ms <= 120; ms += 30) {
        present(&script, 1, ms * MS);
        present(&script, 4, 10 * MS);
    }
    json_t *trace = finish(&script), *marks = trace_events(trace, "Condition held"), *mark;
    const char *found = "";
    size_t index;
    json_array_foreach (marks, index, mark) {
        const unsigned frame = (unsigned)trace_number(mark, "args/frame");
        found = test_format("%s%s: %u; ", found, trace_track(trace, mark), frame);
        CHECK(is_same_span(mark, trace_event_of_frame(trace, "Frame", frame)));
    }
    CHECK_TEXT(found, "Condition of tick: 0; Condition of tick: 20; Condition of slow: 30; "
                      "Condition of slow: 35; Condition of slow: 40; Condition of tick: 40; ");
    CHECK_EQUAL(json_array_size(trace_events(trace, "slow")), 1);
    CHECK_CONTAINS(script.monitor->err, "after its limit it held in frame 40, a stutter of 120 ms");
}

TEST(a_worse_stutter_within_the_delay_gets_a_trace_but_no_other_action)
{
    struct script script = start("--trace-before 50ms --trace-after 50ms --trigger "
                                 "'frame_ms > 50; name slow; delay 1min; trace; run echo >>ran'");
    compile(&script, 80);
    present(&script, 29, 10 * MS);
    wait_for_text("ran", "\n");
    REQUIRE(unlink(trace_only_path(".")) == 0);
    compile(&script, 60);
    present(&script, 29, 10 * MS);
    compile(&script, 300);
    present(&script, 29, 10 * MS);
    json_t *trace = finish(&script);
    CHECK_TEXT(text_at(trace, "otherData/causes/0/cause"), "slow: a worse stutter");
    CHECK_EQUAL(trace_number(trace, "otherData/causes/0/frame"), 90);
    CHECK_EQUAL(json_array_size(trace_events(trace, "Condition held")), 1);
    CHECK_TEXT(test_read("ran"), "\n");
    CHECK_CONTAINS(script.monitor->err, "fired 1 time; it held in 3 of");
}

TEST(a_frame_that_never_ends_is_marked_too)
{
    struct script script = start("--trigger 'frame_ms > 1000' --trace-after 1min");
    script.game->can_hang = true;
    present(&script, 1, 10 * MS);
    rig_wait_for(NULL, "games/0/triggers/0/fired", "1");
    json_t *marks = trace_events(finish(&script), "Condition held");
    CHECK_EQUAL(json_array_size(marks), 1);
    CHECK_EQUAL(trace_number(marks, "0/args/frame"), 31);
    CHECK(json_is_true(test_json_at(marks, "0/args/unfinished")));
}

TEST(a_trigger_on_a_field_that_the_game_cannot_give_is_refused_with_the_reason)
{
    struct script script = start("--trigger 'allocation_ms < 1' --trigger 'dropped == 0'");
    REQUIRE(client_wait_until_read(script.game));
    const char *said = rig_stop(script.monitor)->err;
    CHECK_CONTAINS(said, "is refused: allocation_ms: not given by this graphics API");
    CHECK_CONTAINS(said, "is refused: dropped: no present timing");
    CHECK_EQUAL(trace_file_count("."), 0);
}

TEST(calls_before_the_first_frame_are_kept_but_are_no_reason_for_a_trace)
{
    rig_isolate();
    struct script script = {rig_monitor("--trigger 'frame == 1'"),
                            rig_link((struct client_setup){0}), gpugauge_now_ns() - GG_SECOND};
    send_call(&script, 7,
              (struct gg_call){script.now_ns, script.now_ns + MS, 0, GG_CALL_SHADER, 1});
    REQUIRE(client_wait_until_read(script.game));
    CHECK_CONTAINS(process_run("gpugauge ctl trace")->err, "nothing yet");
    client_set_device(script.game, GG_DEVICE_SOFTWARE, "");
    present(&script, 2, 10 * MS);
    trace_event_of_frame(finish(&script), "Compile shader", 0);
}

TEST(chromium_shows_the_stutter_and_nests_the_calls)
{
    struct script script = start("--trigger 'compile_ms > 10; name compiles'");
    const uint64_t at = script.now_ns;
    send_call(&script, 0, (struct gg_call){at + 2 * MS, at + 3 * MS, 64, GG_CALL_MEMORY, 1});
    compile(&script, 170);
    finish(&script);
    json_t *tracks = trace_ask_devtools(trace_only_path("."));
    CHECK_TEXT(text_at(tracks, "Stutters/0/name"), "Stutter: compile");
    CHECK_TEXT(text_at(tracks, "Condition of compiles/0/name"), "Condition held");
    CHECK_CONTAINS(test_defer(free, json_dumps(tracks, 0)), "\"parent\": \"Compile pipeline\"");
}

/* Parsing and timing of triggers, and the trace ring buffer. */
#include "tests/support/test.h"

#include "monitor/modules/trace/nesting.h"
#include "monitor/modules/triggers/trigger.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void destroy_trigger(void *trigger)
{
    gg_trigger_destroy(trigger);
}

/* Plays a one-second frame for each character of `script`, which gives the condition's value: true,
 * false, ? for unknown, or L for true after a lost frame. Returns a ^ for each frame that fires. */
static const char *firings(const char *text, const char *script)
{
    struct gg_trigger *trigger = test_defer(destroy_trigger, gg_trigger_create(text));
    REQUIRE(trigger);
    char *marks = test_format("%s", script);
    for (size_t i = 0; script[i]; i++) {
        struct gg_frame frame = {.begin_ns = i * GG_SECOND,
                                 .end_ns = (i + 1) * GG_SECOND,
                                 .lost_before = script[i] == 'L'};
        double value = script[i] == '?' ? NAN : script[i] == 'f' ? 0.0 : 1.0;
        marks[i] = gg_trigger_step(trigger, &frame, value) ? '^' : '.';
    }
    return marks;
}

TEST(a_trigger_fires_once_each_time_that_its_condition_comes_true)
{
    CHECK_TEXT(firings("x", "tttttfttft"), "^.....^..^");
    CHECK_TEXT(firings("x; delay 4s", "tftftttft"), "^...^...^");
    CHECK_TEXT(firings("x; delay 4s", "tfttttttt"), "^...^....");
    CHECK_TEXT(firings("x; repeat; delay 3s", "tttttttft"), "^..^..^..");
    CHECK_TEXT(firings("x; times 2", "tftftftft"), "^.^......");
}

TEST(a_hold_needs_an_unbroken_run_and_unknown_is_neither_true_nor_false)
{
    CHECK_TEXT(firings("x; hold 3s", "ttftttt"), ".....^.");
    CHECK_TEXT(firings("x; hold 3s", "tt?tttt"), ".....^.");
    CHECK_TEXT(firings("x; hold 3s", "ttLtttt"), "....^..");
    CHECK_TEXT(firings("x", "??t???tft"), "..^.....^");
}

TEST(a_stall_fires_once_even_if_earlier_frames_come_late)
{
    struct gg_trigger *trigger =
        test_defer(destroy_trigger, gg_trigger_create("x; delay 0s; hold 3s"));
    const struct gg_frame earlier = {.begin_ns = 1 * GG_SECOND, .end_ns = 2 * GG_SECOND};
    struct gg_frame stall = {.begin_ns = 2 * GG_SECOND, .end_ns = 4 * GG_SECOND};
    CHECK(!gg_trigger_step_stall(trigger, &stall, 1));
    stall.end_ns += GG_SECOND;
    CHECK(!gg_trigger_step_stall(trigger, &stall, NAN));
    CHECK(gg_trigger_step_stall(trigger, &stall, 1));
    CHECK(!gg_trigger_step(trigger, &earlier, 0));
    stall.end_ns += GG_SECOND;
    CHECK(!gg_trigger_step_stall(trigger, &stall, 1));
    CHECK(!gg_trigger_step(trigger, &stall, 1));
    CHECK(trigger->times == 1 && trigger->true_frames == 1);
}

TEST(a_stall_continues_the_hold_of_the_frames_before_it)
{
    struct gg_trigger *trigger = test_defer(destroy_trigger, gg_trigger_create("x; hold 3s"));
    CHECK(!gg_trigger_step(trigger, &(struct gg_frame){.end_ns = GG_SECOND}, 1));
    CHECK(gg_trigger_step_stall(
        trigger, &(struct gg_frame){.begin_ns = GG_SECOND, .end_ns = 3 * GG_SECOND}, 1));
}

/* Plays a frame for each character: '.' is 10 ms in which the condition is false, and a digit is a
 * stutter of that many tenths of a second in which it is true. Returns a ^ for each frame that
 * fires, and a + for each worse stutter. */
static const char *worse_stutters(const char *text, const char *script)
{
    struct gg_trigger *trigger = test_defer(destroy_trigger, gg_trigger_create(text));
    char *marks = test_format("%s", script);
    struct gg_frame frame = {.end_ns = GG_SECOND};
    for (size_t i = 0; script[i]; i++) {
        const bool holds = script[i] != '.';
        frame.frame_ms = holds ? (script[i] - '0') * 100 : 10;
        frame.begin_ns = frame.end_ns;
        frame.end_ns += (uint64_t)frame.frame_ms * GG_MILLISECOND;
        frame.stutter.cause = holds ? GG_CAUSE_UNKNOWN : GG_CAUSE_NONE;
        if (gg_trigger_step(trigger, &frame, holds))
            marks[i] = '^';
        else
            marks[i] = gg_trigger_take_worse_stutter(trigger, &frame) ? '+' : '.';
    }
    return marks;
}

TEST(only_a_stutter_worse_than_all_since_the_last_firing_passes_the_limits)
{
    CHECK_TEXT(worse_stutters("x; delay 1min", "2.1.2.5.4.6"), "^.....+...+");
    CHECK_TEXT(worse_stutters("x; delay 0s", "2153.9.12"), "^.+..^.^+");
    CHECK_TEXT(worse_stutters("x; delay 1min; hold 500ms", "4.222.4.6"), "....^...+");
}

TEST(a_command_is_all_the_rest_and_replaces_the_default_action)
{
    struct gg_trigger *trigger =
        test_defer(destroy_trigger, gg_trigger_create(" a<1 ;; Times=unlimited;run x; trace"));
    REQUIRE(trigger);
    CHECK_TEXT(trigger->condition, "a<1");
    CHECK_TEXT(trigger->command, "x; trace");
    CHECK_EQUAL(trigger->actions, GG_TRIGGER_RUN);
    CHECK(trigger->max_times == UINT64_MAX);
}

TEST(wrong_clauses_are_refused)
{
    static const char *const clauses[] = {
        "hold",   "hold -1s",     "times",    "times -1",    "times 2x", "fail 0",
        "fail x", "quit now",     "run",      "run ; x",     "name",     "repeat 5s",
        "=",      "trace; trace", "fail 256", "trace, quit",
    };
    for (size_t i = 0; i < GG_COUNT(clauses); i++)
        CHECK_THAT(!gg_trigger_create(test_format("x; %s", clauses[i])), "%s", clauses[i]);
}

static const char *text_for(uint64_t number)
{
    static char text[400];
    snprintf(text, sizeof text, "%0*u", (int)(number % 300), (unsigned)(number % 1500));
    return text;
}

TEST(an_excerpt_keeps_its_records_whole_while_the_ring_stays_bounded)
{
    struct gg_ring ring = {.max_chunks = 4};
    struct gg_ring_snapshot snapshot = {0};
    for (uint64_t i = 1; i <= 30000; i++) {
        uint64_t seed = test_random() % 100000;
        gg_ring_add(&ring, (struct gg_trace_record){.end_ns = i, .begin_ns = seed}, text_for(seed),
                    NULL);
        if (i >= 10000 && i <= 20000)
            REQUIRE(gg_ring_extend_snapshot(&ring, &snapshot));
    }
    CHECK_EQUAL(ring.chunk_count, 4);
    CHECK(ring.lost_until_ns > 20000 && ring.lost_until_ns < 30000);
    gg_ring_drop_before(&ring, 30000);
    CHECK_EQUAL(ring.chunk_count, 1);
    gg_ring_clear(&ring);

    uint64_t next = gg_chunk_records(&snapshot.chunks[0])->end_ns, wrong = 0;
    CHECK(next < 10000);
    for (const struct gg_chunk_ref *ref = snapshot.chunks; ref < snapshot.chunks + snapshot.count;
         ref++) {
        for (size_t i = 0; i < ref->count; i++) {
            const struct gg_trace_record *record = &gg_chunk_records(ref)[i];
            wrong += record->end_ns != next++ || *gg_chunk_text(ref, record->group) ||
                     strncmp(gg_chunk_text(ref, record->name), text_for(record->begin_ns),
                             GG_RECORD_TEXT_SIZE - 1) != 0;
        }
    }
    CHECK_EQUAL(wrong, 0);
    CHECK_EQUAL(next, 20001);
    gg_ring_snapshot_finish(&snapshot);
}

TEST(a_frame_keeps_its_zeros_unknowns_and_cause_in_the_ring)
{
    struct gg_frame frame = {.end_ns = 1, .stutter = {.cause = GG_CAUSE_DISK, .evidence = "why"}};
    for (size_t i = 0; i < GG_FIELD_COUNT; i++)
        frame.fields[i] = i % 3 == 0 ? NAN : i % 3 == 1 ? 0 : -0.1 * (double)i;
    struct gg_ring ring = {.max_chunks = 1};
    struct gg_ring_snapshot snapshot = {0};
    gg_ring_add_frame(&ring, &frame);
    REQUIRE(gg_ring_extend_snapshot(&ring, &snapshot));
    const struct gg_traced_frame kept =
        gg_chunk_frame(snapshot.chunks, gg_chunk_records(snapshot.chunks));
    for (size_t i = 0; i < GG_FIELD_COUNT; i++)
        CHECK(i % 3 ? kept.fields[i] == frame.fields[i] : isnan(kept.fields[i]));
    CHECK_TEXT(kept.cause, "disk");
    CHECK_TEXT(kept.evidence, "why");
    gg_ring_snapshot_finish(&snapshot);
    gg_ring_clear(&ring);
}

TEST(a_call_that_crosses_a_task_gives_way_to_it)
{
    /* In the order in which they end, as they arrive. `count` is 1 where a call must give way. */
    static const struct gg_trace_record slices[] = {
        {.kind = GG_RECORD_CALL, .begin_ns = 10, .end_ns = 15},
        {.kind = GG_RECORD_TASK, .begin_ns = 10, .end_ns = 20},
        {.kind = GG_RECORD_CALL, .begin_ns = 18, .end_ns = 22, .count = 1},
        {.kind = GG_RECORD_CALL, .begin_ns = 25, .end_ns = 35, .count = 1},
        {.kind = GG_RECORD_CALL, .begin_ns = 25, .end_ns = 35, .thread = 2},
        {.kind = GG_RECORD_TASK, .begin_ns = 30, .end_ns = 40},
        {.kind = GG_RECORD_TASK, .begin_ns = 42, .end_ns = 45},
        {.kind = GG_RECORD_CALL, .begin_ns = 40, .end_ns = 50},
    };
    struct gg_ring ring = {.max_chunks = 1};
    struct gg_ring_snapshot snapshot = {0};
    for (size_t i = 0; i < GG_COUNT(slices); i++)
        gg_ring_add(&ring, slices[i], NULL, NULL);
    REQUIRE(gg_ring_extend_snapshot(&ring, &snapshot));
    g_autoptr(GHashTable) crossing = gg_find_crossing_calls(&snapshot);
    for (size_t i = 0; i < GG_COUNT(slices); i++)
        CHECK_EQUAL(g_hash_table_contains(crossing, gg_chunk_records(snapshot.chunks) + i),
                    slices[i].count);
    gg_ring_snapshot_finish(&snapshot);
    gg_ring_clear(&ring);
}

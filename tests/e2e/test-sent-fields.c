/* A field that the hooks send reaches the log, traces, triggers and reports from its row in the
 * table of frame fields. */
#include "tests/support/rig.h"
#include "tests/support/table.h"
#include "tests/support/trace-file.h"

#include <gpugauge.h>
#include <math.h>

#define MS GG_MILLISECOND

enum {
    COMPILE = GG_FIELD_COMPILE_TIME,
    ALLOCATION = GG_FIELD_ALLOCATION_TIME,
};

static struct process *start_monitor(const char *flags)
{
    rig_isolate();
    return rig_monitor(flags);
}

static void send_field(struct client *game, uint32_t frame, uint32_t field, double number)
{
    client_send(game, (struct gg_event){.type = GG_EVENT_FIELD,
                                        .frame = frame,
                                        .value = {.number = number, .field = field}});
}

/* Presents are 10 ms apart, and long ago, so that a script never reaches the present time. */
static void present(struct client *game, uint32_t promised_fields)
{
    static uint64_t start_ns;
    if (!game->frame)
        start_ns = gpugauge_now_ns() - 3 * GG_SECOND;
    game->next_present.promised_fields = promised_fields;
    client_present(game, start_ns + game->frame * 10 * MS, MS);
}

/* Frame N compiles for N ms, and allocates for 100 + N ms. */
static void play(struct client *game, uint32_t frames)
{
    for (uint32_t frame = 0; frame < frames; frame++) {
        send_field(game, frame, COMPILE, frame);
        present(game, GG_FIELD_BIT(COMPILE) | GG_FIELD_BIT(ALLOCATION));
    }
    /* By now the monitor would have finished any frame that did not wait. */
    REQUIRE(client_wait_until_read(game));
    CHECK_EQUAL(trace_number(rig_list(), "games/0/frames"), 0);
    for (uint32_t frame = 0; frame < frames; frame++)
        send_field(game, frame, ALLOCATION, 100 + frame);
}

TEST(a_late_value_reaches_the_log_the_trace_a_trigger_and_the_report)
{
    struct process *monitor = start_monitor("--log run.csv --trigger 'allocation_ms == 107'");
    play(rig_game("demo"), 20);
    rig_wait_for(NULL, "games/0/metrics/allocation_ms/label", "\"Allocating\"");
    rig_stop(monitor);

    const struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 20);
    for (size_t row = 0; row < log->rows; row++) {
        CHECK_EQUAL(table_number(log, row, "compile_ms"), row);
        CHECK_EQUAL(table_number(log, row, "allocation_ms"), 100 + row);
    }
    json_t *column = test_json_at(test_json(test_read("run.csv.json")), "columns/allocation_ms");
    CHECK_TEXT(json_string_value(json_object_get(column, "unit")), "ms");
    CHECK_EQUAL(trace_number(column, "rows_with_value"), 20);

    json_t *trace = trace_read(trace_only_path("."));
    trace_event_of_frame(trace, "allocation_ms == 107", 7);
    CHECK_EQUAL(trace_number(trace_event_of_frame(trace, "Frame", 7), "args/compile_ms"), 7);
    CHECK_EQUAL(trace_number(trace_event_of_frame(trace, "Frame", 9), "args/allocation_ms"), 109);

    CHECK_EXIT(process_run("gpugauge report --fail-if 'allocation_ms.max > 119' run.csv"), 0);
    CHECK_EXIT(process_run("gpugauge report --fail-if 'allocation_ms.max > 118' run.csv"), 3);
}

TEST(a_frame_of_several_presents_sums_their_fields)
{
    struct process *monitor = start_monitor("--log run.csv");
    struct client *game = rig_game("demo");
    /* Presents 1 and 3 fail, and the compile time of the latter is unknown. */
    for (uint32_t frame = 0; frame < 6; frame++) {
        present(game,
                GG_FIELD_BIT(COMPILE) | GG_FIELD_BIT(ALLOCATION) | GG_FIELD_BIT(GG_PRESENT_FAILED));
        send_field(game, frame, GG_PRESENT_FAILED, frame == 1 || frame == 3);
        send_field(game, frame, COMPILE, frame == 3 ? NAN : (double)frame);
        send_field(game, frame, ALLOCATION, 100 + frame);
    }
    rig_stop(monitor);
    const struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 4);
    CHECK_TEXT(table_text(log, 1, "compile_ms"), "3");
    CHECK_TEXT(table_text(log, 1, "allocation_ms"), "203");
    CHECK_TEXT(table_text(log, 2, "compile_ms"), "");
    CHECK_TEXT(table_text(log, 2, "allocation_ms"), "207");
    CHECK_TEXT(table_text(log, 3, "compile_ms"), "5");
}

TEST(a_value_that_was_not_promised_or_never_came_is_unknown)
{
    struct process *monitor = start_monitor("--log run.csv");
    struct client *game = rig_game("demo");
    for (uint32_t frame = 0; frame < 4; frame++) {
        present(game, GG_FIELD_BIT(COMPILE));
        send_field(game, frame, ALLOCATION, 1);
        if (frame != 2)
            send_field(game, frame, COMPILE, frame == 1 ? INFINITY : 4);
    }
    rig_stop(monitor);
    const struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 4);
    for (size_t row = 0; row < log->rows; row++) {
        CHECK_TEXT(table_text(log, row, "compile_ms"), row == 1 || row == 2 ? "" : "4");
        CHECK_TEXT(table_text(log, row, "allocation_ms"), "");
    }
    json_t *column = test_json_at(test_json(test_read("run.csv.json")), "columns/allocation_ms");
    CHECK(json_is_false(json_object_get(column, "available")));
    CHECK_CONTAINS(json_string_value(json_object_get(column, "reason")), "graphics API or driver");
}

TEST(the_report_of_a_capture_shows_a_field_by_its_label)
{
    json_t *capture =
        test_json(test_read(test_source_path("tests/released/version-1/game.capture.json")));
    json_object_set_new(json_object_get(capture, "frame"), "allocation_ms", json_real(12.5));
    REQUIRE(json_dump_file(capture, "new.capture.json", 0) == 0);
    const struct process *report = process_run("gpugauge report new.capture.json");
    CHECK_EXIT(report, 0);
    CHECK_CONTAINS(report->out, "Allocating   12.500 ms\n");
}

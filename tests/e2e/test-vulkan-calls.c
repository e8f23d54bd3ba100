/* The times of Vulkan's compiles, allocations, acquires and presents, with planted delays. */
#include "tests/support/disguise.h"
#include "tests/support/display.h"
#include "tests/support/stand-in.h"
#include "tests/support/table.h"

#define GAME "vk-game --size 64x48 --frames 30 --load-assets 10"

static void check_between(const struct table *log, size_t row, const char *column, double low,
                          double high)
{
    const double value = table_number(log, row, column);
    CHECK_THAT(value >= low && value <= high, "%s of frame %zu is %g, not %g to %g", column, row,
               value, low, high);
}

TEST(a_slow_call_counts_in_its_own_frame_and_column)
{
    display_start_sized(640, 480);
    disguise_gpu("delays");
    CHECK_EXIT(process_run("gpugauge run --log run.csv -- " GAME), 0);
    const struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 30);

    const double frame_ms = table_number(log, 10, "frame_ms");
    check_between(log, 10, "compile_ms", 90, frame_ms - 70);
    check_between(log, 10, "allocation_ms", 70, frame_ms - 90);
    check_between(log, 10, "present_ms", 0, frame_ms - 160);
    check_between(log, 10, "allocated_mib", 8, 9);
    /* A shader module and a pipeline. */
    CHECK_EQUAL(table_number(log, 10, "compiles"), 2);
    /* A frame begins with the previous present's call. */
    check_between(log, 20, "present_ms", 50, table_number(log, 20, "frame_ms"));
    check_between(log, 26, "present_ms", 50, table_number(log, 26, "frame_ms"));

    /* The HUD's own pipelines and buffers are not the game's. */
    const char *const columns[] = {"compile_ms", "compiles", "allocation_ms", "allocated_mib"};
    for (size_t row = 1; row < log->rows; row++) {
        for (size_t i = 0; row != 10 && i < GG_COUNT(columns); i++)
            CHECK_TEXT(table_text(log, row, columns[i]), "0");
    }
}

TEST(a_slow_call_is_an_event_with_its_thread_and_size)
{
    display_start_sized(640, 480);
    disguise_gpu("delays");
    struct stand_in *monitor = stand_in_start();
    struct process *game = process_start("exec " GAME);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, 0);
    stand_in_wait_for_exit(monitor);
    CHECK_EXIT(process_wait(game), 0);

    struct gg_event presents[30] = {0}, pipeline = {0}, memory = {0};
    for (size_t i = 0; i < monitor->event_count; i++) {
        const struct gg_event *event = &monitor->events[i];
        const bool is_call = event->type == GG_EVENT_CALL;
        if (event->type == GG_EVENT_PRESENT && event->frame < GG_COUNT(presents))
            memcpy(&presents[event->frame], event, sizeof *event);
        else if (is_call && event->call.kind == GG_CALL_PIPELINE)
            memcpy(&pipeline, event, sizeof *event);
        else if (is_call && event->call.kind == GG_CALL_MEMORY && event->call.bytes == 8 << 20)
            memcpy(&memory, event, sizeof *event);
    }
    CHECK(pipeline.frame == 10 && pipeline.call.count == 1 && pipeline.call.bytes == 0);
    CHECK(memory.frame == 10 && memory.call.count == 1);
    CHECK(pipeline.thread == presents[10].thread && memory.thread == presents[10].thread);
    CHECK(presents[9].present.time_ns < pipeline.call.begin_ns);
    CHECK(pipeline.call.begin_ns + 90 * GG_MILLISECOND <= pipeline.call.end_ns);
    CHECK(pipeline.call.end_ns < memory.call.begin_ns);
    CHECK(memory.call.begin_ns + 70 * GG_MILLISECOND <= memory.call.end_ns);
    CHECK(memory.call.end_ns < presents[10].present.time_ns);
}

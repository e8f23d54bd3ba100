/* Causes from exact scripts: GPU work, timed calls, and a fake Radeon's sensors. */
#include "tests/support/amd.h"
#include "tests/support/rig.h"

#include <gpugauge.h>
#include <math.h>

#define MS GG_MILLISECOND

struct script {
    struct process *monitor;
    struct client *game;
    uint64_t now_ns; /* of the last present */
    bool in_real_time;
};

static struct script start(const char *flags)
{
    rig_isolate();
    struct script script = {rig_monitor(test_format("--log run.csv %s", flags)), rig_game("demo"),
                            gpugauge_now_ns() - 10 * GG_SECOND, false};
    return script;
}

/* The GPU works on this frame for `gpu_ms`, from `gpu_delay_ms` after the frame's start. */
static void draw(struct script *script, uint64_t ms, uint64_t gpu_delay_ms, uint64_t gpu_ms)
{
    const uint64_t gpu_begin_ns = script->now_ns + gpu_delay_ms * MS;
    script->now_ns += ms * MS;
    while (script->in_real_time && gpugauge_now_ns() < script->now_ns)
        test_sleep_ms(1);
    client_batch(script->game, 0, gpu_begin_ns, gpu_begin_ns + gpu_ms * MS);
    client_present(script->game, script->now_ns, MS);
}

static void draw_steadily(struct script *script, unsigned frames)
{
    while (frames--)
        draw(script, 10, 2, 5);
}

/* The log's only stutter, as "ROW CAUSE: EVIDENCE". */
static const char *finish(struct script *script)
{
    rig_stop(script->monitor);
    const struct table *log = table_read("run.csv");
    const char *found = NULL;
    for (size_t row = 0; row < log->rows; row++) {
        if (!*table_text(log, row, "cause"))
            continue;
        REQUIRE(!found);
        found = test_format("%zu %s: %s", row, table_text(log, row, "cause"),
                            table_text(log, row, "evidence"));
    }
    REQUIRE(found);
    return found;
}

TEST(heavy_gpu_work_is_blamed_in_the_later_frame_that_waited_for_it)
{
    struct script script = start("");
    draw_steadily(&script, 20);
    draw(&script, 10, 8, 100);
    draw(&script, 10, 98, 1);
    draw(&script, 91, 89, 1);
    draw_steadily(&script, 5);
    CHECK_TEXT(finish(&script), "22 gpu: 88 ms of GPU work (usually 5) submitted 2 frames earlier");
    const struct table *log = table_read("run.csv");
    CHECK_EQUAL(table_number(log, 22, "gpu_busy_ms"), 1);
    CHECK_EQUAL(table_number(log, 22, "gpu_overlap_ms"), 90);
}

TEST(a_queue_of_ordinary_gpu_work_is_not_blamed)
{
    struct script script = start("");
    for (int frame = 0; frame < 20; frame++)
        draw(&script, 10, 40, 10);
    draw(&script, 45, 40, 10);
    CHECK_CONTAINS(finish(&script), "20 unknown: ");
    CHECK_EQUAL(table_number(table_read("run.csv"), 20, "gpu_overlap_ms"), 45);
}

static void send_call(const struct script *script, uint32_t thread, struct gg_call call)
{
    call.begin_ns += script->now_ns;
    call.end_ns += script->now_ns;
    client_send(script->game,
                (struct gg_event){.type = GG_EVENT_CALL, .thread = thread, .call = call});
}

TEST(only_sound_calls_of_the_presenting_thread_count)
{
    struct script script = start("");
    draw_steadily(&script, 20);
    send_call(&script, 0, (struct gg_call){1 * MS, 41 * MS, 0, GG_CALL_PIPELINE, 2});
    send_call(&script, 0, (struct gg_call){42 * MS, 72 * MS, 0, GG_CALL_PIPELINE, 1});
    send_call(&script, 77, (struct gg_call){0, 80 * MS, 1 << 30, GG_CALL_MEMORY, 1});
    send_call(&script, 0, (struct gg_call){80 * MS, 0, 0, GG_CALL_PIPELINE, 9});
    send_call(&script, 0, (struct gg_call){0, 80 * MS, 0, GG_CALL_KINDS, 9});
    draw(&script, 80, 2, 5);
    CHECK_TEXT(finish(&script), "20 compile: 3 pipelines took 70 ms on a thread");
}

TEST(many_brief_allocations_add_up)
{
    struct script script = start("");
    draw_steadily(&script, 20);
    send_call(&script, 0, (struct gg_call){MS, MS + 9000, 4096, GG_CALL_BUFFER, 1});
    const struct gg_field_value values[] = {{60, GG_FIELD_ALLOCATION_TIME, 0},
                                            {25, GG_FIELD_ALLOCATED, 0}};
    for (size_t i = 0; i < GG_COUNT(values); i++) {
        script.game->next_present.promised_fields |= GG_FIELD_BIT(values[i].field);
        client_send(script.game,
                    (struct gg_event){.type = GG_EVENT_FIELD, .frame = 20, .value = values[i]});
    }
    draw(&script, 80, 2, 5);
    CHECK_TEXT(finish(&script), "20 allocation: making buffers of 25 MiB took 60 ms on a thread");
}

TEST(a_frame_that_we_slowed_gets_no_cause)
{
    struct script script = start("");
    draw_steadily(&script, 20);
    script.game->next_present.flags = GG_PRESENT_CAPTURE;
    draw(&script, 80, 2, 70);
    script.game->next_present.flags = 0;
    draw(&script, 80, 2, 70);
    CHECK_CONTAINS(finish(&script), "21 gpu: ");
}

/* One frame has 600 ms of GPU work, during which the GPU has these settings. */
static const char *stall_radeon(const char *settings)
{
    static const char usual[] = "clock_mhz=2400 throttlers=0 evictions_hz=0 moved_mib_s=0";
    const int gpu = amd_start(AMD_NAVI21, usual);
    struct script script = start("--gpu card0");
    script.in_real_time = true;
    script.now_ns = gpugauge_now_ns();
    draw_steadily(&script, 60);
    fake_gpu_set_at(gpu, script.now_ns, "%s", settings);
    fake_gpu_set_at(gpu, script.now_ns + 600 * MS, "%s", usual);
    draw(&script, 610, 2, 600);
    draw_steadily(&script, 20);
    return finish(&script);
}

TIMED_TEST(a_clock_that_heat_cut_is_throttling)
{
    CHECK_CONTAINS(stall_radeon(test_format("clock_mhz=300 throttlers=%.0f", ldexp(1, 35))),
                   "60 throttle: thermal limits cut the GPU's clock from 2400 to ");
}

TIMED_TEST(a_power_limit_that_costs_little_is_no_cause)
{
    CHECK_CONTAINS(stall_radeon("clock_mhz=2100 throttlers=1"), "60 gpu: ");
}

TIMED_TEST(moving_evicted_buffers_is_eviction)
{
    CHECK_CONTAINS(stall_radeon("evictions_hz=200 moved_mib_s=6000"), "60 eviction: ");
}

TIMED_TEST(a_few_evicted_buffers_are_no_cause)
{
    CHECK_CONTAINS(stall_radeon("evictions_hz=200 moved_mib_s=100"), "60 gpu: ");
}

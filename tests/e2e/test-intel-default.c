/* What is read unasked must leave an Intel GPU as it is: no OA stream, and no forcewake. */
#include "tests/support/intel.h"

/* OA and perf events are allowed. The metrics of all these commands include the GPU's clock. */
static const char *const commands[] = {
    "sample",
    "sample --set sensors",
    "sample --set memory --metrics gpu_clock_mhz",
    "sample --set game --metrics gpu_clock_mhz",
    "serve --listen 0",
};

static void check_nothing_is_held(int gpu)
{
    fake_gpu_wait_for(gpu, 4, "read clock");
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "oa-stream"), 0);
    struct table *table = intel_sample("--interval 300ms --metrics media_awake_pct,gpu_awake_pct");
    /* Under forcewake both would be 100. */
    CHECK(table_number(table, 0, "gpu_awake_pct") < 60);
    CHECK(table_number(table, 0, "media_awake_pct") < 60);
}

static void check_commands(const char *driver, uint16_t device_id, const char *settings)
{
    int gpu = intel_start(driver, device_id, test_format("idle=0.9 %s", settings));
    for (size_t i = 0; i < GG_COUNT(commands); i++) {
        struct process *process = process_start("exec gpugauge %s", commands[i]);
        check_nothing_is_held(gpu);
        process_signal(process, SIGKILL);
        process_wait(process);
    }
}

TEST(nothing_is_held_on_i915_where_only_oa_is_allowed)
{
    check_commands("i915", 0x7d55, "");
}

TEST(nothing_is_held_on_xe_where_all_is_allowed)
{
    check_commands("xe", INTEL_B580, "capable=1");
}

TEST(top_holds_nothing)
{
    require_program("tmux");
    int gpu = intel_start("xe", INTEL_B580, "idle=0.9 capable=1");
    /* In the foreground, so that it ends with the test. */
    process_start("exec tmux -f /dev/null -S tmux.socket -D");
    CHECK_EXIT(process_run("until tmux -S tmux.socket -N new-session -d 'gpugauge top'; "
                           "do sleep 0.05; done"),
               0);
    check_nothing_is_held(gpu);
}

/* The sources of a sleeping GPU are chosen before they can be opened. */
TEST(nothing_is_held_on_a_gpu_that_wakes_late)
{
    int gpu = intel_start("xe", INTEL_B580, "idle=0.9 capable=1 unused=1");
    struct process *sample = process_start("exec gpugauge sample");
    wait_for_text(sample->err_path, "asleep");
    fake_gpu_set(gpu, "unused=0");
    check_nothing_is_held(gpu);
}

TEST(i915s_perf_events_give_the_default_row_its_load)
{
    intel_start("i915", INTEL_TIGER_LAKE, "perf_paranoid=0 busy=0.6");
    struct table *table = intel_sample("--interval 500ms --set default --metrics render_load_pct");
    CHECK_NEAR(table_number(table, 0, "gpu_load_pct"), 60, 8);
}

TEST(the_way_to_xes_load_is_named_and_works)
{
    intel_start("xe", INTEL_B580, "perf_paranoid=0 busy=0.6");
    CHECK_CONTAINS(process_run("gpugauge sample --count 1")->err, "--set intel-engines");
    struct table *table = intel_sample("--interval 500ms --set intel-engines");
    CHECK_NEAR(table_number(table, 0, "gpu_load_pct"), 60, 8);
}

TEST(the_load_is_read_where_it_is_asked_for_by_name)
{
    int gpu = intel_start("xe", INTEL_B580, "busy=0.6");
    CHECK_NEAR(table_number(intel_sample("--metrics gpu_load_pct"), 0, "gpu_load_pct"), 60, 0.01);
    uint64_t allowed_ns = fake_gpu_set(gpu, "capable=1 paranoid=1");
    struct process *record = process_run(
        "gpugauge sample --count 4 --interval 300ms --metrics gpu_load_pct --record load.rec");
    CHECK_NEAR(table_number(table_parse(record->out), 3, "gpu_load_pct"), 60, 8);
    struct table *replay = table_parse(process_run("gpugauge sample --replay load.rec")->out);
    CHECK_NEAR(table_number(replay, 2, "gpu_load_pct"), 60, 8);
    CHECK_EQUAL(fake_gpu_accesses(gpu, allowed_ns, "oa-stream"), 0);

    process_start("exec gpugauge serve --listen 0 --metrics gpu_load_pct");
    fake_gpu_wait_for(gpu, 4, "read stream");
}

TEST(the_stand_ins_for_the_load_are_on_intel_alone)
{
    intel_start("i915", INTEL_TIGER_LAKE, "");
    fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf, "");
    CHECK_CONTAINS(process_run("gpugauge sample --count 1 --gpu 00:02.0")->out,
                   ",package_power_w,game_gpu_load_pct,gpu_awake_pct,game_vram_mib\n");
    CHECK_CONTAINS(process_run("gpugauge sample --count 1 --gpu 03:00.0")->out,
                   ",package_power_w\n");
    test_write("more.ini", "[set default]\nadd = game_vram_mib\n");
    CHECK_CONTAINS(
        process_run("gpugauge sample --count 1 --gpu 03:00.0 --metric-file more.ini")->out,
        ",package_power_w,game_vram_mib\n");
}

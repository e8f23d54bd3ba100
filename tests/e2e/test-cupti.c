/* NVIDIA's counters through a fake CUPTI, whose planted values are in tests/fake-cupti/work.c. */
#include "tests/support/fake-cupti.h"
#include "tests/support/fake-kernel.h"
#include "tests/support/rig.h"
#include "tests/support/table.h"

#include <gpugauge.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define FRAME_NS (10 * GG_MILLISECOND)

static const char *probe_metric(const char *name, const char *member)
{
    struct process *process = process_run("gpugauge probe --json");
    CHECK_EXIT(process, 0);
    json_t *text =
        test_json_at(test_json(process->out), test_format("gpus/0/metrics/%s/%s", name, member));
    return json_is_string(text) ? json_string_value(text) : "(none)";
}

static struct process *start_sample(const char *options)
{
    return process_start("exec gpugauge sample --interval 50ms %s", options);
}

static void wait_for_row(const struct process *process, const char *cells)
{
    size_t seen = strlen(test_read(process->out_path));
    for (int tries = 0; !strstr(test_read(process->out_path) + seen, cells); tries++) {
        if (tries == 3000)
            test_abort(__FILE__, __LINE__, "no '%s': %s", cells, test_read(process->err_path));
        test_sleep_ms(20);
    }
}

static struct process *stop(struct process *process)
{
    process_signal(process, SIGTERM);
    CHECK_EXIT(process_wait(process), 0);
    return process;
}

static bool is_held(void)
{
    return fake_cupti_calls("cuptiPmSamplingEnable") > fake_cupti_calls("cuptiPmSamplingDisable");
}

/* A game that presents on the grid of the fake's pattern, so that each frame's load is known. */
struct game {
    struct process *monitor;
    struct client *client;
    uint64_t next_ns;
};

static struct game start_game(const char *options)
{
    rig_isolate();
    struct game game = {.monitor = rig_monitor(test_format("--log game.csv %s", options))};
    game.client = rig_link((struct client_setup){0});
    client_set_device(game.client, RIG_TIMED, FAKE_NVML_ADDRESS);
    game.next_ns = gpugauge_now_ns() / FRAME_NS * FRAME_NS;
    return game;
}

static void draw(struct game *game)
{
    test_sleep_ms(10);
    for (; game->next_ns <= gpugauge_now_ns(); game->next_ns += FRAME_NS)
        client_present(game->client, game->next_ns, GG_MILLISECOND);
}

/* Draws until the log has `text` so many times more. */
static void draw_until(struct game *game, const char *text, size_t count)
{
    size_t seen = access("game.csv", F_OK) ? 0 : strlen(test_read("game.csv"));
    for (int tries = 0; count; tries++) {
        REQUIRE(tries < 600);
        for (int i = 0; i < 10; i++)
            draw(game);
        const char *log = access("game.csv", F_OK) ? "" : test_read("game.csv");
        for (const char *found; count && (found = strstr(log + seen, text)); count--)
            seen = (size_t)(found - log) + strlen(text);
    }
}

static struct table *end_game(struct game *game)
{
    client_hang_up(game->client);
    rig_stop(game->monitor);
    return table_read("game.csv");
}

/* Which of the pattern's four frames a row is. */
static size_t place_of(const struct table *log, size_t row, double start_ns)
{
    double end_ns = start_ns + 1e9 * table_number(log, row, "time_s");
    return (size_t)(llround(end_ns / FRAME_NS) - 1) % 4;
}

/* Each value must be that of its frame, within `tolerance` of the first. Returns how many frames of
 * the pattern's first kind have one. */
static size_t check_frames(const struct table *log, const char *column, const double expected[4],
                           double tolerance)
{
    double start_ns =
        test_json_number(json_object_get(test_json(test_read("game.csv.json")), "start_ns"));
    size_t count = 0;
    for (size_t row = 1; row < log->rows; row++) {
        size_t place = place_of(log, row, start_ns);
        double number = table_number(log, row, column);
        CHECK_THAT(isnan(number) || fabs(number - expected[place]) <= tolerance * expected[0],
                   "%s is %g in row %zu, not %g", column, number, row, expected[place]);
        count += place == 0 && !isnan(number);
    }
    return count;
}

/* In the pattern's four frames. */
static const double sm_busy[] = {80, 40, 50, 0};

static void check_planted_values(const char *settings)
{
    static const struct {
        const char *column;
        double at_full_load;
    } planted[] = {
        {"sm_busy_pct", 80},
        {"nvidia_active_pct", 96},
        {"sm_occupancy_pct", 56},
        {"sm_vertex_occupancy_pct", 4},
        {"sm_pixel_occupancy_pct", 40},
        {"sm_compute_occupancy_pct", 12},
        {"sm_issue_pct", 32},
        {"shader_instructions", 4e7},
        {"vram_bandwidth_pct", 28},
        {"vram_read_mib_s", 200000},
        {"vram_write_mib_s", 80000},
        {"pcie_rx_mib_s", 4000},
        {"pcie_tx_mib_s", 1000},
    };
    fake_cupti_set("work=pattern %s", settings);
    /* NVML would stand in while CUPTI starts. */
    fake_nvml_set("fail:nvmlDeviceGetPcieThroughput=3");
    struct game game = start_game("--set nvidia-counters --metrics shader_instructions");
    draw_until(&game, ",80,56,", 10);
    struct table *log = end_game(&game);
    for (size_t i = 0; i < GG_COUNT(planted); i++) {
        double full = planted[i].at_full_load;
        CHECK(check_frames(log, planted[i].column, (double[]){full, full / 2, full * 5 / 8, 0},
                           1e-4) >= 10);
    }
    json_t *column = test_json_at(test_json(test_read("game.csv.json")), "columns/sm_busy_pct");
    CHECK_TEXT(json_string_value(json_object_get(column, "method")), "counted");
    CHECK(!is_held());
}

TEST(planted_values_come_out_in_each_frame)
{
    fake_cupti_start("", "");
    check_planted_values("");
}

TEST(planted_values_come_out_on_turing_with_nvidia_s_host_library)
{
    fake_cupti_start("", "");
    fake_cupti_use_real_host();
    check_planted_values("chip=TU102 capability=75");
}

TEST(a_hit_rate_is_weighted_by_its_accesses)
{
    fake_cupti_start("work=pattern", "");
    struct game game = start_game("--set nvidia-memory");
    draw_until(&game, ",50,75,82.5,", 5);
    /* In the third frame, the plain mean of 90 and 52.5 would be 71.25. */
    struct table *log = end_game(&game);
    for (size_t row = 0; row < log->rows; row++) {
        if (fabs(table_number(log, row, "sm_busy_pct") - 50) < 1)
            CHECK_NEAR(table_number(log, row, "l2_hit_pct"), 82.5, 0.01);
    }
}

TEST(a_slow_start_and_late_samples_still_give_values)
{
    fake_cupti_start("work=pattern delay:cuptiPmSamplingStart=40 latency_ms=30", "");
    struct game game = start_game("--metrics sm_busy_pct,sm_compute_occupancy_pct");
    draw_until(&game, ",80,12\n", 3);
    CHECK(check_frames(end_game(&game), "sm_busy_pct", sm_busy, 0.02) >= 3);
}

TEST(samples_of_two_decodes_need_not_meet_exactly)
{
    fake_cupti_start("jitter_us=100", "");
    struct process *process = process_start("exec gpugauge sample --interval 200ms "
                                            "--metrics sm_busy_pct");
    wait_for_row(process, ",80\n");
    stop(process);
}

TEST(timestamps_that_are_not_the_time_of_day_give_no_value)
{
    static const char *const clocks[] = {"clock_offset_ms=-1e12", "clock_offset_ms=5000",
                                         "clock_offset_ms=-5000"};
    fake_cupti_start("", "");
    for (size_t i = 0; i < GG_COUNT(clocks); i++) {
        test_write("cupti", clocks[i]);
        struct process *process = start_sample("--metrics sm_busy_pct");
        wait_for_text(process->err_path, "cannot be matched to the CPU's clock");
        CHECK(!strstr(stop(process)->out, ",8"));
    }
}

TEST(a_clock_that_drifts_or_jumps_is_checked_again)
{
    static const char *const changes[] = {"clock_offset_ms=-500", "clock_offset_ms=500",
                                          "drift_ppm=-10000"};
    fake_cupti_start("", "");
    for (size_t i = 0; i < GG_COUNT(changes); i++) {
        struct process *process = start_sample("--metrics sm_busy_pct");
        wait_for_row(process, ",80\n");
        size_t starts = fake_cupti_calls("cuptiPmSamplingStart");
        fake_cupti_set("%s", changes[i]);
        for (int tries = 0; fake_cupti_calls("cuptiPmSamplingStart") == starts; tries++) {
            REQUIRE(tries < 1200);
            test_sleep_ms(50);
        }
        test_write("cupti", "");
        wait_for_row(process, ",80\n");
        stop(process);
    }
}

TEST(a_lost_sample_costs_only_its_frame)
{
    fake_cupti_start("work=pattern lose_every=40", "");
    struct game game = start_game("--metrics nvidia_counted_ms,sm_busy_pct");
    draw_until(&game, ",10,50\n", 10);
    CHECK_EQUAL(check_frames(end_game(&game), "sm_busy_pct", sm_busy, 1e-4), 0);
}

TEST(sampling_recovers_from_an_overflow_or_an_error)
{
    static const char *const faults[][2] = {
        {"overflow=1", "overflow=0"},
        {"fail:cuptiPmSamplingDecodeData=999", "fail:cuptiPmSamplingDecodeData=0"},
        {"latency_ms=1e6", "latency_ms=0"},
    };
    fake_cupti_start("", "");
    for (size_t i = 0; i < GG_COUNT(faults); i++) {
        struct process *process = start_sample("--metrics sm_busy_pct");
        wait_for_row(process, ",80\n");
        test_write("cupti.log", "");
        fake_cupti_set("%s", faults[i][0]);
        wait_for_text("cupti.log", "cuptiPmSamplingDisable");
        fake_cupti_set("%s", faults[i][1]);
        wait_for_text("cupti.log", "cuptiPmSamplingStart");
        wait_for_row(process, ",80\n");
        CHECK_CONTAINS(stop(process)->out, ",\n");
    }
}

TEST(counters_that_do_not_see_the_game_give_no_zeros)
{
    fake_cupti_start("blind=all", "");
    struct process *process = start_sample("--metrics sm_busy_pct,vram_read_mib_s");
    while (fake_cupti_calls("cuptiPmSamplingDecodeData") < 40)
        wait_for_row(process, ",,\n");
    CHECK(!strstr(stop(process)->out, ",0"));

    fake_cupti_set("blind=graphics");
    struct game game = start_game("--metrics sm_busy_pct,nvidia_counted_ms");
    for (size_t end = fake_cupti_calls("cuptiPmSamplingDecodeData") + 40;
         fake_cupti_calls("cuptiPmSamplingDecodeData") < end;)
        draw_until(&game, ",,\n", 1);
    CHECK(!strstr(test_read("game.csv"), ",10\n"));
    fake_cupti_set("blind=no");
    draw_until(&game, ",80,10\n", 1);
    end_game(&game);
}

/* Leaving such frames out would raise every mean. */
TEST(a_frame_in_which_the_gpu_idles_counts_as_idle)
{
    fake_cupti_start("work=pattern", "");
    struct game game = start_game("--metrics nvidia_counted_ms,sm_busy_pct");
    draw_until(&game, ",10,50\n", 10);
    struct table *log = end_game(&game);
    size_t idle = 0;
    for (size_t row = 0; row < log->rows; row++)
        idle += table_number(log, row, "sm_busy_pct") < 0.01;
    CHECK(idle > 0);
}

TEST(compute_work_alone_is_counted_outside_games)
{
    fake_cupti_start("chip=GH100 capability=90 blind=graphics", "");
    struct process *process =
        start_sample("--metrics sm_busy_pct,sm_compute_occupancy_pct,sm_pixel_occupancy_pct");
    wait_for_row(process, ",80,12,\n");
    stop(process);
}

TEST(the_counters_are_let_go_while_no_frames_come)
{
    fake_cupti_start("", "");
    struct game game = start_game("--metrics sm_busy_pct");
    draw_until(&game, ",80\n", 1);
    for (int tries = 0; is_held(); tries++) {
        REQUIRE(tries < 1200);
        test_sleep_ms(50);
    }
    game.next_ns = gpugauge_now_ns();
    draw_until(&game, ",\n", 1);
    draw_until(&game, ",80\n", 1);
    end_game(&game);
    CHECK(!is_held());
}

TEST(everyday_sets_load_nothing_and_a_probe_takes_no_session)
{
    fake_cupti_start("", "");
    static const char *const sets[] = {"default", "sensors", "memory", "game"};
    for (size_t i = 0; i < GG_COUNT(sets); i++)
        CHECK_EXIT(process_run("gpugauge sample --count 1 --set %s", sets[i]), 0);
    /* `top` chooses its metrics as `serve` does. */
    struct process *server = process_start("exec gpugauge serve --listen 0");
    wait_for_text(server->err_path, "/metrics\n");
    stop(server);
    CHECK_EQUAL(fake_cupti_calls(""), 0);
    CHECK_TEXT(probe_metric("sm_busy_pct", "source"), "cupti");
    CHECK_EQUAL(fake_cupti_calls("cuptiPmSamplingEnable"), 0);
}

TEST(gpm_stands_in_until_the_other_profiler_leaves)
{
    fake_cupti_start("fail:cuptiPmSamplingGetCounterAvailability=26", "gpm=1");
    struct process *process = start_sample("--metrics sm_busy_pct,sm_fp32_pct");
    wait_for_row(process, ",10,60\n");
    fake_cupti_set("fail:cuptiPmSamplingGetCounterAvailability=0");
    wait_for_row(process, ",80,60\n");
    stop(process);
}

TEST(a_log_says_which_of_its_values_are_gpms)
{
    fake_cupti_start("fail:cuptiPmSamplingEnable=26", "gpm=1");
    struct game game = start_game("--metrics sm_busy_pct");
    draw_until(&game, ",10\n", 5);
    end_game(&game);
    json_t *column = test_json_at(test_json(test_read("game.csv.json")), "columns/sm_busy_pct");
    CHECK_TEXT(json_string_value(json_object_get(column, "method")), "held");

    CHECK_EXIT(process_run("rm game.csv game.csv.json"), 0);
    game = start_game("--metrics sm_busy_pct");
    draw_until(&game, ",10\n", 5);
    fake_cupti_set("fail:cuptiPmSamplingEnable=0");
    draw_until(&game, ",80\n", 5);
    end_game(&game);
    column = test_json_at(test_json(test_read("game.csv.json")), "columns/sm_busy_pct");
    CHECK_TEXT(json_string_value(json_object_get(column, "source")), "cupti");
    CHECK(json_integer_value(json_object_get(column, "rows_from_fallback")) >= 5);
}

TEST(gpm_stands_in_for_a_cupti_that_loads_and_then_gives_nothing)
{
    static const char *const faults[] = {"fail:cuptiPmSamplingEnable=26", "blind=all",
                                         "fail:cuptiPmSamplingStart=999"};
    fake_cupti_start("", "gpm=1");
    for (size_t i = 0; i < GG_COUNT(faults); i++) {
        test_write("cupti", faults[i]);
        struct process *process = start_sample("--metrics sm_busy_pct");
        wait_for_row(process, ",10\n");
        stop(process);
    }
}

TEST(probe_names_each_obstacle_and_its_fix)
{
    static const char *const cases[][4] = {
        {"fail:cuDriverGetVersion=34", "driver_too_old", "the toolkit's stub", "LD_LIBRARY_PATH"},
        {"cuda=12040", "driver_too_old", "the driver has 12.4", "560"},
        {"fail:cuInit=999", "failed", "does not start", "nvidia-uvm"},
        {"fail:cuDeviceGetByPCIBusId=101", "permission", "does not list", "CUDA_VISIBLE_DEVICES"},
        {"fail:cuptiProfilerInitialize=35", "permission", "administrators", "ToAdminUsers=0"},
        {"fail:cuptiProfilerInitialize=15", "driver_too_old", "this driver", "nvidia-smi"},
        {"fail:cuptiProfilerInitialize=999", "failed", "Initialize failed with error 999", "close"},
        {"fail:cuptiPmSamplingGetCounterAvailability=26", "in_use", "another profiler", "Nsight"},
        {"fail:cuptiPmSamplingGetCounterAvailability=43", "unsupported", "MIG", "MIG off"},
        {"fail:cuptiPmSamplingGetCounterAvailability=40", "permission", "vGPU", "on the host"},
        {"fail:cuptiPmSamplingGetCounterAvailability=45", "unsupported", "WSL", "(none)"},
    };
    fake_cupti_start("", "");
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        test_write("cupti", cases[i][0]);
        CHECK_TEXT(probe_metric("sm_busy_pct", "status"), cases[i][1]);
        CHECK_CONTAINS(probe_metric("sm_busy_pct", "reason"), cases[i][2]);
        CHECK_CONTAINS(probe_metric("sm_busy_pct", "fix"), cases[i][3]);
    }
}

TEST(cuda_is_not_started_for_an_old_chip_or_without_a_fitting_library)
{
    fake_cupti_start("", "device_id=0x1b80");
    CHECK_CONTAINS(probe_metric("sm_busy_pct", "reason"), "need Turing");
    fake_nvml_set("device_id=0x1e04");
    test_setenv("GPUGAUGE_CUPTI", "/no/such/library");
    CHECK_CONTAINS(probe_metric("sm_busy_pct", "reason"), "does not load");
    test_write("new.c", "int cuptiGetVersion(void) { return 0; }");
    CHECK_EXIT(process_run("cc -shared -fPIC -Wl,-soname,libcupti.so.13 -o new.so new.c"), 0);
    test_setenv("GPUGAUGE_CUPTI", "./new.so");
    CHECK_CONTAINS(probe_metric("sm_busy_pct", "reason"), "later CUDA than the driver's 12.9");
    CHECK_EQUAL(fake_cupti_calls("cuInit"), 0);
}

TEST(cupti_s_companions_are_loaded_from_its_own_folder)
{
    fake_cupti_start("", "");
    test_write("host.c", "#include <stdio.h>\n"
                         "__attribute__((constructor)) static void f(void) { puts(NAME); }");
    CHECK_EXIT(process_run("cp \"$GPUGAUGE_CUPTI\" . && for part in host target; do cc -shared "
                           "-fPIC -DNAME=\\\"$part\\\" -o libnvperf_$part.so host.c; done"),
               0);
    test_setenv("GPUGAUGE_CUPTI", "./libcupti.so.12");
    CHECK_CONTAINS(process_run("gpugauge probe")->out, "host\ntarget\n");
}

TEST(the_module_option_explains_a_vague_error_and_is_told_with_a_missing_library)
{
    fake_cupti_start("fail:cuptiProfilerInitialize=999", "");
    test_write(fake_kernel_path("/proc/driver/nvidia/params"), "RmProfilingAdminOnly: 1\n");
    test_write(fake_kernel_path("/proc/self/status"), "CapEff:\t0000000000000000\n");
    CHECK_CONTAINS(probe_metric("sm_busy_pct", "fix"), "NVreg_RestrictProfilingToAdminUsers=0");
    test_setenv("GPUGAUGE_CUPTI", "/no/such/library");
    CHECK_CONTAINS(probe_metric("sm_busy_pct", "reason"), "names does not load; they also need");
    test_write(fake_kernel_path("/proc/self/status"), "CapEff:\t0000004000000000\n");
    CHECK(!strstr(probe_metric("sm_busy_pct", "reason"), "also need"));
}

TEST(the_library_is_found_where_it_is_installed)
{
    static const char *const places[][2] = {
        {"CUDA_HOME", "extras/CUPTI/lib64"},
        {"CONDA_PREFIX", "lib"},
        {"VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_cupti/lib"},
        {"HOME", ".local/lib/python3.13/site-packages/nvidia/cu13/lib"},
    };
    fake_cupti_start("", "");
    const char *fake = test_format("%s", getenv("GPUGAUGE_CUPTI"));
    const char *here = test_defer(free, realpath(".", NULL));
    test_setenv("GPUGAUGE_CUPTI", NULL);
    test_setenv("CUDA_PATH", NULL);
    for (size_t i = 0; i < GG_COUNT(places); i++)
        test_setenv(places[i][0], here);
    if (!strstr(probe_metric("sm_busy_pct", "reason"), "it is not installed"))
        test_skip("this machine has CUPTI");
    CHECK_CONTAINS(probe_metric("sm_busy_pct", "fix"), "cuda-cupti-12-9 from");
    CHECK_CONTAINS(probe_metric("sm_busy_pct", "fix"), "nvidia-cuda-cupti-cu12 (pip)");

    for (size_t i = 0; i < GG_COUNT(places); i++) {
        const char *folder = places[i][1];
        CHECK_EXIT(process_run("mkdir -p %s && cp '%s' %s/libcupti.so.14", folder, fake, folder),
                   0);
        fake_cupti_set("cuda=12090");
        CHECK_CONTAINS(probe_metric("sm_busy_pct", "reason"), "CUDA 12.6 to 12.x for this driver");
        fake_cupti_set("cuda=14000");
        CHECK_TEXT(probe_metric("sm_busy_pct", "status"), "ok");
        CHECK_EXIT(process_run("rm %s/libcupti.so.14", folder), 0);
    }

    fake_cupti_set("cuda=12090");
    test_write("old.c", "int cuptiGetVersion(void) { return 0; }");
    CHECK_EXIT(process_run("cc -shared -fPIC -o lib/libcupti.so.2024.1.1 old.c && "
                           "ln -s libcupti.so.2024.1.1 lib/libcupti.so.12"),
               0);
    CHECK_CONTAINS(probe_metric("sm_busy_pct", "reason"),
                   "libcupti.so.2024.1.1 has no PM sampling");
    CHECK_EXIT(process_run("cp '%s' %s", fake, places[2][1]), 0);
    CHECK_TEXT(probe_metric("sm_busy_pct", "status"), "ok");
}

static void write_user_metrics(const char *const terms[], size_t count)
{
    const char *config = "[config mine]\n";
    const char *metrics = "";
    for (size_t i = 0; i < count; i++) {
        config = test_format("%suser%zu = %s\n", config, i, terms[i]);
        metrics = test_format("%s[metric m%zu]\nconfig = mine\nformula = cupti.user%zu / "
                              "nvidia_counted_ms\n",
                              metrics, i, i);
    }
    test_write("mine.ini", test_format("%s%s", config, metrics));
}

TEST(a_metric_file_adds_nvidia_s_other_metrics)
{
    static const char *const terms[] = {
        "gr__dispatch_count.sum",
        "sm__pipe_tensor_cycles_active_realtime.avg.pct_of_peak_sustained_elapsed * time_ns",
        "lts__average_t_sector_hit_rate_realtime.pct * lts__t_sectors.sum",
        "lts__average_t_sector_hit_rate_realtime.pct",
        "no__such.sum",
        "a.sum * b.sum * c.sum",
    };
    fake_cupti_start("", "");
    write_user_metrics(terms, GG_COUNT(terms));
    struct process *process = start_sample("--metric-file mine.ini --metrics m0,m1,m2,m3,m4,m5");
    wait_for_row(process, ",8,24000000,90000000,,,\n");
    stop(process);
    CHECK_CONTAINS(process->err, "hit_rate_realtime.pct does not add up over a frame");
    CHECK_CONTAINS(process->err, "CUPTI has no metric no__such.sum on AD102");
    CHECK_CONTAINS(process->err, "config mine needs `user5 = METRIC`");
}

TEST(nvidia_s_host_library_says_what_does_not_fit)
{
    static const char *const terms[] = {
        "l1tex__t_sectors.sum", "l1tex__t_sectors_lookup_hit.sum",
        "tpc__warps_active_shader_vtg_realtime.avg.pct_of_peak_sustained_elapsed * time_ns",
        "sm__throughput.avg.pct_of_peak_sustained_elapsed * time_ns", "dram__bytes_read.sum"};
    fake_cupti_start("chip=GB202 capability=120", "");
    fake_cupti_use_real_host();
    write_user_metrics(terms, GG_COUNT(terms));
    struct process *process = start_sample("--metric-file mine.ini --metrics m0,m1,m2,m3,m4");
    wait_for_row(process, ",4000000,3000000,,,\n");
    stop(process);
    CHECK_CONTAINS(process->err, "elapsed does not fit in one pass on GB202 beside");
    CHECK_CONTAINS(process->err, "elapsed needs several passes on GB202");
    CHECK_CONTAINS(process->err, "CUPTI has no metric dram__bytes_read.sum on GB202");
}

TEST(a_recording_replays_without_cupti)
{
    fake_cupti_start("", "");
    struct process *live = start_sample("--record gpu.rec --metrics sm_busy_pct,l2_hit_pct");
    wait_for_row(live, ",80,90\n");
    fake_cupti_set("work=pattern");
    for (int i = 0; i < 5; i++)
        wait_for_row(live, "\n");
    stop(live);
    test_write("cupti.log", "");
    struct process *replay = process_run("gpugauge sample --replay gpu.rec");
    CHECK_EXIT(replay, 0);
    CHECK_EQUAL(fake_cupti_calls(""), 0);
    struct table *before = table_parse(live->out);
    struct table *after = table_parse(replay->out);
    REQUIRE(before->rows == after->rows);
    size_t values = 0;
    for (size_t row = 0; row < before->rows; row++) {
        if (isnan(table_number(before, row, "sm_busy_pct")))
            continue;
        values++;
        CHECK_TEXT(table_text(after, row, "sm_busy_pct"), table_text(before, row, "sm_busy_pct"));
        CHECK_TEXT(table_text(after, row, "l2_hit_pct"), table_text(before, row, "l2_hit_pct"));
    }
    CHECK(values > 0);
}

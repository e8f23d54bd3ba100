/* Checks the log and its description against the events that a scripted game sends. */
#include "common/base/text.h"
#include "tests/support/rig.h"
#include "tests/support/table.h"

#include <gpugauge.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MS GG_MILLISECOND

static json_t *described(const char *path)
{
    return test_json_at(test_json(test_read("run.csv.json")), path);
}

#define described_number(path) test_json_number(described(path))
#define described_text(path) json_string_value(described(path))

TEST(rows_hold_exactly_what_was_sent)
{
    rig_isolate();
    test_write("own.ini",
               "[file]\nversion = 1\n[metric megapixels]\nformula = frame.pixels / 1e6\n");
    struct process *monitor = rig_monitor(
        "--log run.csv --metric-file own.ini --metrics fps,frame_ms,megapixels,gpu_temp_c");
    struct client *game = rig_game("demo");
    uint64_t start = gpugauge_now_ns() - GG_SECOND;
    game->next_present.overhead_ns = 4000;
    client_present(game, start, 3 * MS);
    client_batch(game, 0, start + 1 * MS, start + 11 * MS);
    client_batch(game, 1 << 16, start + 6 * MS, start + 15 * MS);
    client_batch(game, 0, start + 17 * MS, start + 19 * MS);
    client_present(game, start + 20 * MS, 4 * MS);
    client_present(game, start + 70 * MS, 49 * MS);
    client_hang_up(game);
    CHECK_CONTAINS(rig_stop(monitor)->err, "wrote 3 frames of demo to run.csv");
    CHECK_CONTAINS(monitor->err, "28.6 FPS");

    CHECK_TEXT(test_read("run.csv"),
               "frame,time_s,frame_ms,cpu_busy_ms,gpu_busy_ms,gpu_span_ms,limit,cpu_thread,flags,"
               "cause,evidence,displayed_ms,display_latency_ms,animation_error_ms,dropped,"
               "gpu_overlap_ms,present_ms,compile_ms,compiles,allocation_ms,allocated_mib,"
               "runqueue_ms,blocked_ms,major_faults,minor_faults,disk_read_mib,"
               "fps,megapixels,gpu_temp_c\n"
               "0,0.000000,,,0,0,,,none,,,,,,,,,,,,,,,,,,,0.9216,\n"
               "1,0.020000,20,4,16,18,gpu,,none,,,,,,,16,,,,,,,,,,,50,0.9216,\n"
               "2,0.070000,50,49,0,0,cpu,,none,,,,,,,0,,,,,,,,,,,20,0.9216,\n");
    CHECK_TEXT(described_text("format"), "gpugauge-log");
    CHECK_EQUAL(described_number("version"), 2);
    CHECK(json_is_true(described("complete")));
    CHECK_EQUAL(described_number("frames"), 3);
    CHECK_EQUAL(described_number("start_ns"), start);
    CHECK_EQUAL(described_number("cost/hooks_us_per_frame"), 4);
    CHECK(described_text("system/kernel"));
    CHECK_TEXT(described_text("columns/fps/method"), "counted");
    CHECK_EQUAL(described_number("columns/fps/rows_with_value"), 2);
    CHECK(json_is_false(described("columns/gpu_temp_c/available")));
    CHECK(described_text("columns/gpu_temp_c/reason"));
    CHECK_CONTAINS(process_run("gpugauge report run.csv")->out, "28.57");
}

static void make_gpu(const char *address, const char *card, const char *millidegrees)
{
    char *device = test_format("root/sys/devices/pci0000:00/%s", address);
    test_write(test_format("%s/class", device), "0x030000\n");
    test_write(test_format("%s/vendor", device), "0x10de\n");
    test_write(test_format("%s/device", device), "0x1c82\n");
    test_write(test_format("%s/uevent", device),
               test_format("DRIVER=nouveau\nPCI_SLOT_NAME=%s\n", address));
    test_write(test_format("%s/hwmon/hwmon0/name", device), "nouveau\n");
    test_write(test_format("%s/hwmon/hwmon0/temp1_input", device), millidegrees);
    test_write(test_format("%s/drm/%s/dev", device, card), "226:0\n");
    CHECK_EXIT(process_run("d=$PWD/%s; cd root/sys; mkdir -p class/drm bus/pci/devices "
                           "bus/pci/drivers/nouveau; ln -sr $d bus/pci/devices/; "
                           "ln -sr $d/drm/%s class/drm/; ln -sr $d $d/drm/%s/device; "
                           "ln -sr bus/pci/drivers/nouveau $d/driver; ln -sr bus/pci $d/subsystem",
                           device, card, card),
               0);
}

TEST(counters_come_from_the_gpu_that_renders_and_are_never_guessed)
{
    rig_isolate();
    make_gpu("0000:01:00.0", "card0", "41000\n");
    make_gpu("0000:02:00.0", "card1", "77000\n");
    struct process *monitor = rig_monitor("--root root --log run.csv --metrics gpu_temp_c");
    struct client *game = rig_game("demo");
    client_set_device(game, RIG_TIMED, "0000:02:00.0");
    rig_wait_for(game, "games/0/metrics/gpu_temp_c/value", "77");
    client_hang_up(game);

    game = rig_game("twin");
    client_set_device(game, RIG_TIMED, "");
    game->shared->status.device.vendor_id = 0x10de;
    game->shared->status.device.device_id = 0x1c82;
    rig_draw(game, 2);
    wait_for_text(monitor->err_path, "twin has no GPU counters: cannot tell which GPU");
    rig_stop(monitor);

    struct table *log = table_read("run.csv");
    CHECK_EQUAL(table_number(log, log->rows - 1, "gpu_temp_c"), 77);
    CHECK_TEXT(described_text("gpu/id"), "0000:02:00.0");
    CHECK_TEXT(described_text("columns/gpu_temp_c/method"), "held");
}

TEST(a_missing_permission_is_said_at_the_start)
{
    if (geteuid() == 0)
        require_program("setpriv");
    rig_isolate();
    make_gpu("0000:01:00.0", "card0", "41000\n");
    struct process *run = process_run(
        "chmod 0 root/sys/devices/*/*/hwmon/*/temp1_input; %s gpugauge run --root root --gpu card0 "
        "--metrics gpu_temp_c -- scripted-game 3",
        geteuid() == 0 ? "setpriv --bounding-set -dac_override,-dac_read_search" : "");
    CHECK_EXIT(run, 0);
    CHECK_CONTAINS(run->err, "a permission would add gpu_temp_c");
}

TEST(dropped_frames_are_counted_and_leave_a_gap)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv --no-hud");
    struct client *game = rig_game("demo");
    uint64_t time_ns = gpugauge_now_ns() - GG_SECOND;
    for (unsigned round = 0; round < 2; round++) {
        process_freeze(monitor);
        for (unsigned i = 0; i < GG_EVENT_CAPACITY + 500; i++)
            client_present(game, time_ns += 10 * GG_MICROSECOND, 1000);
        process_signal(monitor, SIGCONT);
        REQUIRE(client_wait_until_read(game));
    }
    CHECK_CONTAINS(rig_stop(monitor)->err, "1000 events were dropped");

    struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 2 * GG_EVENT_CAPACITY);
    CHECK_EQUAL(table_number(log, GG_EVENT_CAPACITY, "frame"), GG_EVENT_CAPACITY + 500);
    CHECK(isnan(table_number(log, GG_EVENT_CAPACITY, "frame_ms")));
    CHECK_EQUAL(table_number(log, GG_EVENT_CAPACITY + 1, "frame_ms"), 0.01);
    CHECK_EQUAL(described_number("dropped/frames"), 1000);
    CHECK_EQUAL(described_number("dropped/events"), 1000);
}

TEST(a_killed_game_has_a_row_for_every_present)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv");
    struct client *game = rig_game("demo");
    rig_draw(game, 5);
    game->events_written++; /* a thread died in the middle of an event */
    game->batch_count = 1;  /* and this batch is never read back */
    client_present(game, gpugauge_now_ns(), MS);
    client_hang_up(game);
    wait_for_text(monitor->err_path, "wrote 6 frames");
    struct table *log = table_read("run.csv");
    CHECK_EQUAL(table_number(log, 4, "gpu_busy_ms"), 1);
    CHECK(isnan(table_number(log, 5, "gpu_busy_ms")));
    CHECK(table_number(log, 5, "frame_ms") > 0);
}

TEST(a_killed_monitor_leaves_whole_rows_and_says_so)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv");
    process_start("exec scripted-game 1000000 200");
    wait_for_text("run.csv", "\n700,");
    process_freeze(monitor);
    process_signal(monitor, SIGKILL);
    process_wait(monitor);
    struct table *log = table_read("run.csv");
    CHECK_EQUAL(table_number(log, log->rows - 1, "frame"), log->rows - 1);
    CHECK(json_is_false(described("complete")));
    CHECK(json_is_null(described("frames")));
}

TEST(a_full_disk_ends_the_log_on_a_whole_row_and_the_game_goes_on)
{
    rig_isolate();
    struct process *monitor = process_start("ulimit -f 64; exec gpugauge monitor --log run.csv");
    struct client *game = rig_game("demo");
    uint64_t time_ns = gpugauge_now_ns() - GG_SECOND;
    for (unsigned i = 0; i < 5000; i++)
        client_present(game, time_ns += 10 * GG_MICROSECOND, 1000);
    wait_for_text(monitor->err_path, "cannot write run.csv: File too large");
    rig_wait_for(game, "games/0/log", "null");
    CHECK(client_accepted(game));
    rig_stop(monitor);
    CHECK(table_read("run.csv")->rows > 100);
    CHECK_EQUAL(described_number("frames"), table_read("run.csv")->rows);
    CHECK_CONTAINS(described_text("error"), "File too large");

    struct process *run = process_run("gpugauge run --log /dev/full scripted-game 9 9 7");
    CHECK_EXIT(run, 7);
    CHECK_CONTAINS(run->err, "No space left on device");
}

TEST(an_existing_log_is_replaced_only_on_request)
{
    rig_isolate();
    test_write("run.csv", "precious\n");
    struct process *run = process_run("gpugauge run --log run.csv -- scripted-game");
    CHECK_EXIT(run, 2);
    CHECK_CONTAINS(run->err, "--overwrite");
    CHECK_TEXT(run->out, "");
    CHECK_TEXT(test_read("run.csv"), "precious\n");
    CHECK_EXIT(process_run("gpugauge run --log run.csv --overwrite -- scripted-game 4"), 0);
    CHECK_EQUAL(table_read("run.csv")->rows, 4);

    run = process_run("gpugauge run --log late.csv -- sh -c 'echo mine >late.csv; scripted-game'");
    CHECK_TEXT(test_read("late.csv"), "mine\n");
    CHECK_CONTAINS(run->err, "to late.scripted-game-");
}

TEST(a_log_can_go_down_a_pipe)
{
    rig_isolate();
    struct process *run =
        process_run("gpugauge run --log /dev/stdout -- sh -c 'scripted-game 5 >/dev/null' | cat");
    CHECK_EQUAL(table_parse(run->out)->rows, 5);
    run = process_run("gpugauge run --log /dev/stdout -- sh -c 'scripted-game 5 >&2' >out.csv");
    CHECK_EXIT(run, 0);
    CHECK_EQUAL(table_read("out.csv")->rows, 5);
    CHECK(access("/dev/stdout.json", F_OK) != 0);
}

TEST(the_mangohud_format_has_its_header_and_no_made_up_zeros)
{
    rig_isolate();
    CHECK_EXIT(
        process_run("gpugauge run --log run.csv --log-format mangohud scripted-game 21 4000"), 0);
    char *text = test_read("run.csv");
    CHECK(gg_starts_with(text, "os,cpu,gpu,ram,kernel,driver,cpuscheduler\n"));
    char *columns = strstr(text, "\nfps,frametime,");
    REQUIRE(columns);
    struct table *log = table_parse(columns + 1);
    CHECK_EQUAL(log->rows, 20);
    CHECK_EQUAL(table_number(log, 19, "fps"), 250);
    CHECK_EQUAL(table_number(log, 19, "frametime"), 4);
    CHECK_EQUAL(table_number(log, 19, "elapsed"), 80 * MS);
    CHECK(table_number(log, 19, "ram_used") > 0 && table_number(log, 19, "ram_used") < 10000);
    CHECK(!table_has_column(log, "gpu_temp"));
    columns[1] = '\0';
    CHECK_TEXT(table_text(table_parse(text), 0, "gpu"), "Scripted GPU");
    json_t *report = test_json(process_run("gpugauge report --json run.csv")->out);
    CHECK_NEAR(test_json_number(test_json_at(report, "runs/0/avg_fps")), 250, 0.01);
}

TEST(links_of_one_process_are_one_game_whose_frames_count_once)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv");
    struct client *marks = rig_link((struct client_setup){.program = "demo", .api = 99});
    struct client *upper = rig_game("demo"), *lower = rig_game("demo");
    for (unsigned i = 0; i < 60; i++) {
        client_present(upper, gpugauge_now_ns(), MS);
        client_present(lower, gpugauge_now_ns(), MS);
        client_present(marks, gpugauge_now_ns(), MS);
        test_sleep_ms(2);
    }
    REQUIRE(client_wait_until_read(marks) && client_wait_until_read(upper) &&
            client_wait_until_read(lower));
    CHECK_EQUAL(json_array_size(test_json_at(rig_list(), "games")), 1);
    rig_wait_for(NULL, "games/0/frames", "60");

    /* The game changes its renderer. */
    rig_draw(lower, 10);
    rig_stop(monitor);
    CHECK_NEAR(table_read("run.csv")->rows, 69, 1);
}

TEST(a_process_that_only_marks_frames_is_logged_without_gpu_times)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv");
    struct client *marks = rig_link((struct client_setup){.program = "solver"});
    uint64_t start = gpugauge_now_ns() - GG_SECOND;
    for (unsigned i = 0; i < 3; i++)
        client_present(marks, start + i * 10 * MS, 9 * MS);
    rig_stop(monitor);
    struct table *log = table_read("run.csv");
    CHECK_EQUAL(table_number(log, 2, "frame_ms"), 10);
    CHECK_TEXT(table_text(log, 2, "gpu_busy_ms"), "");
    CHECK_CONTAINS(described_text("columns/gpu_busy_ms/reason"), "only marks frames");
    CHECK_EQUAL(marks->shared->panel.version, 0);
}

TEST(rows_are_the_main_windows_frames)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv");
    struct client *game = rig_game("editor");
    const uint64_t start = gpugauge_now_ns() - GG_SECOND;
    for (uint32_t i = 0; i < 30; i++) {
        game->next_present.surface = 1 + i % 3;
        client_present(game, start + i * 4 * MS, MS);
    }
    CHECK_CONTAINS(rig_stop(monitor)->err, "several windows");
    CHECK(json_is_true(described("several_windows")));
    CHECK_EQUAL(described_number("dropped/frames"), 0);
    struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 10);
    CHECK_EQUAL(table_number(log, 9, "frame"), 9);
    CHECK_EQUAL(table_number(log, 9, "frame_ms"), 12);
    CHECK_EQUAL(table_number(log, 9, "cpu_busy_ms"), 3);
}

TEST(frames_that_we_slowed_are_flagged_and_fire_no_trigger)
{
    rig_isolate();
    struct process *monitor =
        rig_monitor("--log run.csv --trigger 'fps < 25; fail' --trigger 'frame == 5; run true'");
    struct client *game = rig_game("demo");
    uint64_t time_ns = gpugauge_now_ns() - 2 * GG_SECOND;
    const uint32_t flags[20] = {
        [5] = GG_PRESENT_CAPTURE | GG_PRESENT_GENERATION, [15] = GG_PRESENT_HUD_SETUP};
    for (size_t i = 0; i < GG_COUNT(flags); i++) {
        game->next_present.flags = flags[i];
        client_present(game, time_ns += flags[i] ? 300 * MS : 10 * MS, MS);
    }
    const char *said = rig_stop(monitor)->err;
    CHECK_CONTAINS(said, "held in 0 of 17 frames; it left out 2 frames that gpugauge slowed");
    CHECK_CONTAINS(said, "'frame == 5' fired 1 time");
    CHECK_CONTAINS(said, "Stutters     0");
    struct table *log = table_read("run.csv");
    CHECK_TEXT(table_text(log, 5, "flags"), "capture+frame_generation");
    CHECK_TEXT(table_text(log, 15, "flags"), "hud_setup");
    CHECK(json_is_true(described("frame_generation")));
}

TEST(opengl_without_busy_time_holds_it_from_the_kernels_accounting)
{
    rig_isolate();
    test_write("root/sys/class/drm/card0/device/uevent",
               "DRIVER=xe\nPCI_ID=8086:E20B\nPCI_SLOT_NAME=0000:03:00.0\n");
    test_write(test_format("root/proc/%d/fdinfo/0", getpid()), "pos:\t0\n");
    process_start("for i in $(seq 100000); do printf 'drm-driver: xe\\ndrm-client-id: 7\\n"
                  "drm-pdev: 0000:03:00.0\\ndrm-cycles-rcs: %%d\\ndrm-total-cycles-rcs: %%d\\n' "
                  "$((i * 95)) $((i * 100)) >next; mv next root/proc/%d/fdinfo/5; sleep 0.01; done",
                  getpid());
    struct process *monitor = rig_monitor("--root root --log run.csv");
    struct client *game = rig_link((struct client_setup){.api = GG_API_OPENGL});
    client_set_device(game, RIG_TIMED | GG_DEVICE_SPANS_ONLY, "0000:03:00.0");
    rig_wait_for(game, "games/0/metrics/gpu_busy_ms/method", "\"held\"");
    rig_draw(game, 700);
    test_sleep_ms(100);
    client_present(game, gpugauge_now_ns(), GG_SECOND);
    rig_stop(monitor);

    struct table *log = table_read("run.csv");
    size_t held = 0, gpu_limited = 0;
    for (size_t row = 0; row < log->rows; row++) {
        const double share =
            table_number(log, row, "gpu_busy_ms") / table_number(log, row, "frame_ms");
        held += fabs(share - 0.95) < 0.01;
        gpu_limited += strcmp(table_text(log, row, "limit"), "gpu") == 0;
    }
    CHECK_THAT(held > 200 && gpu_limited > 100, "%zu held, %zu limited", held, gpu_limited);
    CHECK_TEXT(described_text("columns/gpu_busy_ms/method"), "held");
    /* The GPU load held from earlier frames must not make a CPU hitch look GPU-limited. */
    CHECK_TEXT(table_text(log, log->rows - 1, "limit"), "cpu");
}

static long resident_kib(pid_t pid)
{
    char *status = process_run("grep RssAnon: /proc/%d/status", pid)->out;
    return strtol(status + strlen("RssAnon:"), NULL, 10);
}

TEST(memory_stays_flat_over_many_frames)
{
#ifdef __SANITIZE_ADDRESS__
    test_skip("the sanitizer keeps freed memory");
#endif
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv --metrics fps");
    struct client *game = rig_game("demo");
    game->waits_for_room = true;
    const unsigned frames = 300000;
    const uint64_t period_ns = 200 * GG_MICROSECOND;
    if (gpugauge_now_ns() <= frames * period_ns)
        test_skip("the machine has not been up for as long as the frames take");
    uint64_t time_ns = gpugauge_now_ns() - frames * period_ns;
    long early_kib = 0;
    for (unsigned i = 0; i < frames; i++) {
        client_batch(game, 0, time_ns, time_ns + period_ns / 2);
        client_present(game, time_ns += period_ns, period_ns / 4);
        if (i == frames / 3)
            early_kib = resident_kib(monitor->pid);
    }
    REQUIRE(client_wait_until_read(game));
    CHECK_NEAR(resident_kib(monitor->pid), early_kib, 1024);
    rig_stop(monitor);
    CHECK_EQUAL(described_number("frames"), frames);
    CHECK_EQUAL(described_number("columns/gpu_busy_ms/rows_with_value"), frames);
}

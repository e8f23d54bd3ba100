/* One side is killed, stopped, starved of disk or lied to, and the other goes on. */
#include "tests/stress/stress.h"
#include "tests/support/display.h"
#include "tests/support/frame-log.h"
#include "tests/support/stand-in.h"
#include "tests/support/table.h"

#include <gpugauge.h>
#include <stdlib.h>
#include <unistd.h>

#define ENDLESS_GAME "vk-game --size 160x160 --frames 0"

static void end_well(struct process *game)
{
    process_signal(game, SIGTERM);
    CHECK_EXIT(process_wait(game), 0);
}

/* A kill inside the monitor's write is too rare to wait for, so the cut is made here. */
static void check_it_opens_when_cut(const char *log)
{
    char *text = test_read(log);
    const size_t size = strlen(text) - test_random() % 40;
    test_write_bytes(log, text, size);
    text[size] = '\0';
    strrchr(text, '\n')[1] = '\0';
    CHECK_EQUAL(report_number(report_json(log), "runs/0/frames"), table_parse(text)->rows);
}

TEST(the_game_outlives_a_monitor_killed_at_any_moment)
{
    rig_isolate();
    display_start();
    for (unsigned round = 0; round < stress_size(2, 30); round++) {
        const char *log = test_format("%u.csv", round);
        struct process *monitor = rig_monitor(test_format("--log %s", log));
        struct process *game = stress_start_game(ENDLESS_GAME);
        wait_for_text(log, "\n5,");
        stress_pause(300);
        process_signal(monitor, SIGKILL);
        /* At times for long enough that the game notices. */
        stress_pause(1200);
        end_well(game);
        CHECK(json_is_false(stress_described(log, "complete")));
        check_it_opens_when_cut(log);
    }
}

TEST(the_game_starts_whenever_the_monitor_dies_or_stops)
{
    rig_isolate();
    display_start();
    for (unsigned round = 0; round < stress_size(2, 40); round++) {
        struct process *monitor = rig_monitor("");
        struct process *game = stress_start_game("vk-game --size 160x160 --frames 20");
        stress_pause(200);
        process_signal(monitor, round % 2 ? SIGKILL : SIGSTOP);
        CHECK_EXIT(process_wait(game), 0);
        process_signal(monitor, SIGKILL);
        process_wait(monitor);
    }
}

TEST(the_monitor_outlives_games_killed_at_any_moment)
{
    rig_isolate();
    display_start();
    struct process *monitor = rig_monitor("--auto-log --out logs");
    const unsigned half = stress_size(2, 30);
    struct usage halfway = {0};
    for (unsigned round = 0; round < 2 * half; round++) {
        struct process *game = stress_start_game(ENDLESS_GAME " --threads 2:1000000");
        if (round % 2 == 0)
            rig_wait_for(NULL, "games/0/drawing", "true");
        stress_pause(300);
        process_signal(game, SIGKILL);
        CHECK_EXIT(process_wait(game), 128 + SIGKILL);
        rig_wait_for(NULL, "games", "[]");
        if (round + 1 == half)
            halfway = stress_usage(monitor);
    }
    stress_check_flat(monitor, halfway);
    rig_stop(monitor);
    char *logs = process_run("ls logs/*.csv")->out;
    unsigned found = 0;
    for (const char *log; *(log = strsep(&logs, "\n")); found++) {
        const size_t rows = table_read(log)->rows;
        if (rows > 1)
            stress_check_log(log, (unsigned)rows);
    }
    CHECK(found >= half);
}

TEST(either_side_is_stopped_and_continued)
{
    rig_isolate();
    display_start();
    struct process *monitor = rig_monitor("--log run.csv");
    struct process *game = stress_start_game(ENDLESS_GAME);
    wait_for_text("run.csv", "\n5,");
    const unsigned flood_frames = stress_size(20000, 400000);
    struct process *flood = process_start("exec scripted-game %u 50", flood_frames);
    for (unsigned round = 0; round < stress_size(8, 100); round++) {
        const struct process *victim = test_random() % 2 ? game : monitor;
        process_signal(victim, SIGSTOP);
        /* The long stops let the flood's ring fill, or the monitor go idle. */
        stress_pause(round % 10 == 9 ? 3000 : 100);
        process_signal(victim, SIGCONT);
        stress_pause(100);
    }
    end_well(game);
    CHECK_EXIT(process_wait(flood), 0);
    rig_stop(monitor);
    const char *flood_log = test_format("run.scripted-game-%d.csv", flood->pid);
    stress_note("%u presents, %zu rows", flood_frames, stress_check_log(flood_log, flood_frames));
    const unsigned presents = stress_presents(game);
    stress_note("%u presents, %zu rows", presents, stress_check_log("run.csv", presents));
}

TEST(a_disk_that_fills_keeps_a_log_that_opens_and_says_why)
{
    rig_isolate();
    if (process_run("mkdir disk && unshare -rm mount -t tmpfs none disk")->status != 0)
        test_skip("this user may not mount a small tmpfs in a namespace");
    for (unsigned round = 0; round < stress_size(1, 10); round++) {
        struct process *run = process_run(
            "unshare -rm sh -c 'mount -t tmpfs -o size=%uk none disk; gpugauge run --log "
            "disk/run.csv -- scripted-game 8000 50 7; status=$?; cp disk/* .; exit $status'",
            64 + 4 * round);
        CHECK_EXIT(run, 7);
        CHECK_CONTAINS(run->err, "No space left on device");
        const size_t rows = table_read("run.csv")->rows;
        CHECK_EQUAL(report_number(report_json("run.csv"), "runs/0/frames"), rows);
        CHECK_EQUAL(test_json_number(stress_described("run.csv", "frames")), rows);
        CHECK_CONTAINS(json_string_value(stress_described("run.csv", "error")), "No space left");
    }
}

/* Small numbers get past more checks than random ones do. */
static void scribble(struct gg_shared *shared)
{
#define PART(member, size)                                                                         \
    {                                                                                              \
        offsetof(struct gg_shared, member), size                                                   \
    }
    static const struct {
        size_t offset, size;
    } parts[] = {
        PART(control.features, 8),
        PART(status, sizeof shared->status),
        PART(events, sizeof shared->events),
        PART(panel, 128),
        PART(panel.pages[0], 64),
        PART(panel.pages[1], 64),
        PART(markers.names, 1024),
        PART(markers.lanes[0], 256),
        PART(markers.lanes[0].records, 4096),
        PART(counter_requests, sizeof shared->counter_requests),
        PART(capture, 64),
        PART(capture.nodes, 4096),
    };
    static const uint32_t limits[] = {2, 8, 300, UINT32_MAX};
    const size_t part = test_random() % GG_COUNT(parts);
    volatile uint32_t *words = (uint32_t *)((char *)shared + parts[part].offset);
    const uint32_t limit = limits[test_random() % GG_COUNT(limits)];
    words[test_random() % (parts[part].size / 4)] = (uint32_t)(test_random() >> 8) % limit;
}

TEST(garbage_from_a_client_harms_neither_the_monitor_nor_a_game)
{
    rig_isolate();
    display_start();
    struct process *monitor = rig_monitor("--log run.csv");
    struct process *game = stress_start_game(ENDLESS_GAME " --frame-ms 10");
    wait_for_text("run.csv", "\n5,");
    for (unsigned round = 0; round < stress_size(4, 100); round++) {
        struct client *liar = client_connect((struct client_setup){.api = 1 + round % 4});
        client_set_device(liar, RIG_TIMED, "");
        for (unsigned frame = 0; frame < 100; frame++, test_sleep_ms(1)) {
            const uint64_t now_ns = gpugauge_now_ns();
            client_batch(liar, 0, now_ns - test_random() % GG_SECOND, now_ns);
            client_present(liar, now_ns, test_random() >> test_random() % 64);
            for (unsigned i = 0; i < 200; i++)
                scribble(liar->shared);
        }
        client_destroy(liar);
    }
    end_well(game);
    rig_stop(monitor);
    CHECK_EQUAL(stress_check_log("run.csv", stress_presents(game)), stress_presents(game));
    CHECK_EXIT(
        process_run("for log in run.*.csv; do gpugauge report $log >/dev/null 2>err || "
                    "grep -q 'no row with a frame time' err || { cat err >&2; exit 1; }; done"),
        0);
}

TEST(garbage_from_a_monitor_does_not_harm_the_game)
{
    display_start();
    struct stand_in *liar = stand_in_start();
    const unsigned frames = stress_size(100, 3000);
    struct process *game =
        process_start("exec vk-game --size 160x160 --frame-ms 1 --frames %u", frames);
    stand_in_accept(liar);
    stand_in_answer(liar, GG_LINK_ACCEPTED, UINT32_MAX);
    const uint64_t deadline_ns = gpugauge_now_ns() + 300 * GG_SECOND;
    while (access(game->out_path, F_OK) == 0 && !*test_read(game->out_path) &&
           !*test_read(game->err_path) && gpugauge_now_ns() < deadline_ns) {
        for (unsigned i = 0; i < 100; i++)
            scribble(liar->shared);
        test_sleep_ms(2);
    }
    REQUIRE(CHECK_EXIT(process_wait(game), 0));
    CHECK_EQUAL(stress_presents(game), frames);
}

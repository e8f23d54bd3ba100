/* The monitor's side of overrides and experiments, with scripted games. */
#include "tests/support/display.h"
#include "tests/support/frame-log.h"
#include "tests/support/rig.h"
#include "tests/support/table.h"
#include "tests/support/trace-file.h"

#include <gpugauge.h>

#define MS GG_MILLISECOND

static uint32_t asked_of(const struct client *game)
{
    return game->shared->control.override;
}

/* Draws as the hooks would, under the override that the monitor asks for. */
static void obey(struct client *game, uint32_t missed_of_ten)
{
    const uint32_t override = asked_of(game);
    game->next_present.flags = GG_PRESENT_OVERRIDE(override);
    game->shared->status.override_draws[override][GG_DRAW_OVERRIDDEN] += 10 - missed_of_ten;
    game->shared->status.override_draws[override][GG_DRAW_MISSED] += missed_of_ten;
    rig_draw(game, 1);
}

#define OBEY_UNTIL(game, missed_of_ten, condition)                                                 \
    for (const uint64_t deadline_ns = gpugauge_now_ns() + 60 * GG_SECOND; !(condition);            \
         obey(game, missed_of_ten))                                                                \
    REQUIRE(gpugauge_now_ns() < deadline_ns)

static uint32_t panel_height(const struct client *game)
{
    const struct gg_panel *panel = &game->shared->panel;
    return panel->pages[panel->version & 1].layout.height;
}

TEST(a_game_that_was_not_made_ready_refuses_overrides_and_says_how)
{
    rig_isolate();
    rig_monitor("");
    struct client *game = rig_game("demo");
    rig_wait_for(game, "games/0/drawing", "true");
    CHECK(!(game->shared->control.features & GG_FEATURE_OVERRIDES));
    struct process *refused = process_run("gpugauge ctl override no-draws");
    CHECK_EXIT(refused, 1);
    CHECK_CONTAINS(refused->err, "start it with --override none");
    CHECK_EQUAL(asked_of(game), GG_OVERRIDE_NONE);
    CHECK(json_is_null(test_json_at(rig_list(), "games/0/override")));
    CHECK_EXIT(process_run("gpugauge run --override sideways true"), 2);
}

TEST(the_override_is_set_before_the_answer_and_follows_ctl_and_the_profile)
{
    rig_isolate();
    test_write("config/gpugauge/profiles/demo.ini", "[override]\nname = wireframe\n");
    rig_monitor("");
    struct client *game = rig_game("demo");
    CHECK(game->shared->control.features & GG_FEATURE_OVERRIDES);
    CHECK_EQUAL(asked_of(game), GG_OVERRIDE_WIREFRAME);
    CHECK_EXIT(process_run("gpugauge ctl override next"), 0);
    CHECK_EQUAL(asked_of(game), GG_OVERRIDE_NONE);
    CHECK_CONTAINS(process_run("gpugauge ctl override flat-shader")->out, "override: flat-shader");
    CHECK_EQUAL(asked_of(game), GG_OVERRIDE_FLAT_SHADER);
    CHECK_CONTAINS(process_run("gpugauge ctl override flat")->err, "none, no-draws, scissor-1x1");

    rig_draw(game, 5);
    CHECK_TEXT(report_text(rig_list(), "games/0/override/asked"), "flat-shader");
    CHECK_TEXT(report_text(rig_list(), "games/0/override/active"), "none");
    OBEY_UNTIL(game, 3, report_number(rig_list(), "games/0/override/missed_pct") == 30);
    CHECK_CONTAINS(process_run("gpugauge ctl list")->out, " flat-shader ");

    test_write("config/gpugauge/profiles/demo.ini", "[override]\nname = no-draws\n");
    OBEY_UNTIL(game, 0, asked_of(game) == GG_OVERRIDE_NO_DRAWS);
}

TEST(only_the_link_that_presents_applies_the_override)
{
    rig_isolate();
    rig_monitor("--override scissor-1x1");
    struct client *vulkan = rig_game("demo");
    struct client *opengl =
        rig_link((struct client_setup){.program = "demo", .api = GG_API_OPENGL});
    client_set_device(opengl, RIG_TIMED | GG_DEVICE_OVER_VULKAN, "");
    OBEY_UNTIL(opengl, 0, asked_of(vulkan) == GG_OVERRIDE_NONE);
    CHECK_EQUAL(asked_of(opengl), GG_OVERRIDE_SCISSOR);
}

TEST(a_hotkey_cycles_through_the_overrides)
{
    require_program("xdotool");
    rig_isolate();
    display_start();
    rig_monitor("--override none");
    struct client *game = rig_game("demo");
    rig_wait_for(game, "games/0/hotkeys", "true");
    CHECK_EXIT(process_run("xdotool key Shift_R+F7 Shift_R+F7"), 0);
    OBEY_UNTIL(game, 0, asked_of(game) == GG_OVERRIDE_SCISSOR);
}

TEST(a_hidden_hud_shows_a_banner_while_the_frames_have_an_override)
{
    rig_isolate();
    rig_monitor("--override none");
    struct client *game = rig_game("demo");
    OBEY_UNTIL(game, 0, panel_height(game));
    const uint32_t whole = panel_height(game);
    CHECK_EXIT(process_run("gpugauge ctl hud hide"), 0);
    OBEY_UNTIL(game, 0, !panel_height(game));
    CHECK_EXIT(process_run("gpugauge ctl override no-draws"), 0);
    obey(game, 0);
    rig_wait_for(game, "games/0/override/active", "\"no-draws\"");
    OBEY_UNTIL(game, 0, panel_height(game));
    CHECK(panel_height(game) < whole / 2);

    CHECK_EXIT(process_run("gpugauge ctl override none"), 0);
    rig_draw(game, 100);
    CHECK(panel_height(game) > 0);
    OBEY_UNTIL(game, 0, !panel_height(game));
}

/* Frames 100 to 149 have no draws and take 1 ms, but for a first use. The others take 10 ms. */
static void play_override(struct client *game)
{
    uint64_t time_ns = gpugauge_now_ns() - 3 * GG_SECOND;
    for (unsigned i = 0; i < 250; i++) {
        const bool is_overridden = i >= 100 && i < 150;
        game->next_present.flags =
            GG_PRESENT_OVERRIDE(is_overridden ? GG_OVERRIDE_NO_DRAWS : GG_OVERRIDE_NONE);
        client_present(game, time_ns += i == 100 ? 201 * MS : is_overridden ? MS : 10 * MS, MS / 2);
    }
    REQUIRE(client_wait_until_read(game));
}

TEST(overridden_frames_are_marked_and_stay_out_of_figures_and_gates)
{
    rig_isolate();
    struct process *monitor =
        rig_monitor("--override none --log run.csv --trigger 'frame_ms > 50; fail'");
    play_override(rig_game("demo"));
    process_signal(monitor, SIGTERM);
    CHECK_EXIT(process_wait(monitor), 91);
    CHECK_CONTAINS(monitor->err, "could not be judged: demo had frames changed by an override");
    CHECK_CONTAINS(monitor->err, "left out 53 frames that gpugauge slowed or overrode");
    CHECK_CONTAINS(monitor->err, "Average      100.0 FPS");
    CHECK_CONTAINS(monitor->err, "Stutters     0");
    CHECK_CONTAINS(monitor->err, "53 frames under or just after an override");
    CHECK_CONTAINS(monitor->err, "no-draws       5.00 ms on average, in 50 frames");

    struct table *log = table_read("run.csv");
    CHECK_TEXT(table_text(log, 99, "flags"), "none");
    CHECK_TEXT(table_text(log, 100, "flags"), "override+no-draws");
    CHECK_TEXT(table_text(log, 100, "cause"), "");
    CHECK_TEXT(table_text(log, 152, "flags"), "override");
    CHECK_TEXT(table_text(log, 153, "flags"), "none");

    json_t *report = report_json("run.csv");
    CHECK_EQUAL(report_number(report, "runs/0/overridden_frames"), 53);
    CHECK_EQUAL(report_number(report, "runs/0/slowed_frames"), 0);
    CHECK_NEAR(report_number(report, "runs/0/avg_fps"), 100, 0.01);
    struct process *gate = process_run("gpugauge report --fail-if 'avg_fps < 60' run.csv");
    CHECK_EXIT(gate, 1);
    CHECK_CONTAINS(gate->err, "an override changed 53 of 250 frames");
    CHECK_EXIT(process_run("gpugauge report --to 900ms --fail-if 'avg_fps < 60' run.csv"), 0);
    CHECK_CONTAINS(process_run("gpugauge report --from 1s --to 1200ms run.csv")->err,
                   "because an override was on");
}

TEST(a_trace_names_the_override_and_a_mangohud_log_cannot_pass_without_its_frames)
{
    rig_isolate();
    struct process *run = process_start(
        "exec gpugauge run --override none --log run.csv --log-format mangohud --trace-after 0s "
        "--out "
        "out "
        "-- sh -c 'echo \"$GPUGAUGE_SOCKET\" >socket; until [ -e done ]; do sleep 0.05; done'");
    wait_for_text("socket", "\n");
    struct client *game =
        client_connect((struct client_setup){.socket_name = strtok(test_read("socket"), "\n")});
    client_set_device(game, RIG_TIMED, "");
    play_override(game);
    rig_wait_for(NULL, "games/0/frames", "250");
    CHECK_EXIT(process_run("gpugauge ctl trace"), 0);
    CHECK_EXIT(process_run("gpugauge ctl log stop"), 0);
    client_destroy(game);
    test_write("done", "");
    CHECK_EXIT(process_wait(run), 91);
    CHECK_CONTAINS(run->err, "lacks the frames that had an override");
    CHECK_NEAR(report_number(report_json("run.csv"), "runs/0/avg_fps"), 100, 0.01);
    CHECK_EXIT(process_run("gpugauge report --fail-if 'avg_fps < 60' run.csv"), 1);

    json_t *frames = trace_events(trace_read(trace_only_path("out")), "Overridden frame");
    CHECK_EQUAL(json_array_size(frames), 50);
    CHECK_TEXT(report_text(frames, "0/args/override"), "no-draws");
}

/* Returns `ctl` once the experiment has replaced the user's override with one of its own. */
static struct process *start_experiment(struct client *game)
{
    obey(game, 0);
    struct process *ctl = process_start("exec gpugauge ctl experiment");
    OBEY_UNTIL(game, 0, asked_of(game) == GG_OVERRIDE_NO_DRAWS);
    return ctl;
}

TEST(an_experiment_that_is_cut_short_leaves_the_users_override)
{
    rig_isolate();
    rig_monitor("--override wireframe");
    struct client *game = rig_game("demo");
    CHECK_CONTAINS(process_run("gpugauge ctl experiment")->err, "no attached game is drawing");

    struct process *ctl = start_experiment(game);
    CHECK_CONTAINS(process_run("gpugauge ctl experiment start")->err, "running already");
    process_signal(ctl, SIGINT);
    CHECK_EXIT(process_wait(ctl), 1);
    CHECK_TEXT(ctl->out, "Cannot tell: the experiment was stopped.\n");
    CHECK_EQUAL(asked_of(game), GG_OVERRIDE_WIREFRAME);

    process_signal(start_experiment(game), SIGKILL);
    rig_wait_for(NULL, "games/0/experiment/doubt", "\"stopped\"");
    OBEY_UNTIL(game, 0, asked_of(game) == GG_OVERRIDE_WIREFRAME);

    ctl = start_experiment(game);
    CHECK_EXIT(process_run("gpugauge ctl override small-textures"), 0);
    CHECK_EXIT(process_wait(ctl), 1);
    CHECK_CONTAINS(ctl->out, "the override was switched during the experiment");
    CHECK_EQUAL(asked_of(game), GG_OVERRIDE_SMALL_TEXTURES);
}

/* The game's clock runs in steps of its own, so the result does not depend on this machine. */
TEST(an_experiment_prints_the_savings_and_restores_the_override)
{
    static const uint64_t costs_ms[GG_OVERRIDES] = {20, 2, 3, 4, 18, 20};
    rig_isolate();
    rig_monitor("--override wireframe");
    struct client *game = rig_game("demo");
    obey(game, 0);
    struct process *ctl = process_start("exec gpugauge ctl experiment");
    for (uint64_t time_ns = gpugauge_now_ns(); !process_has_ended(ctl);) {
        const uint32_t override = asked_of(game);
        const uint64_t end_ns = time_ns + costs_ms[override] * MS;
        while (gpugauge_now_ns() < end_ns)
            test_sleep_ms(1);
        game->next_present.flags = GG_PRESENT_OVERRIDE(override);
        game->shared->status.override_draws[override][GG_DRAW_OVERRIDDEN] += 10;
        client_batch(game, 0, time_ns, end_ns);
        client_present(game, time_ns = end_ns, MS);
    }
    CHECK_EXIT(process_wait(ctl), 0);
    CHECK_CONTAINS(ctl->out, "     4.00  gpu       16.00      0.10    80%\n");
    CHECK_CONTAINS(ctl->out, "\nBound by pixel shading: 70% of the GPU's time.\n");
    OBEY_UNTIL(game, 0, asked_of(game) == GG_OVERRIDE_WIREFRAME);
    json_t *experiment = test_json_at(rig_list(), "games/0/experiment");
    CHECK_TEXT(report_text(experiment, "bottleneck"), "pixel-shading");
    CHECK_NEAR(report_number(experiment, "overrides/3/saved_ms"), 2, 0.001);
}

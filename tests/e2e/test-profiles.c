#include "tests/support/rig.h"
#include "tests/support/table.h"

#include <gpugauge.h>
#include <stdio.h>
#include <unistd.h>

#define FOLDER "config/gpugauge/profiles/"

static void save(const char *name, const char *text)
{
    test_write(FOLDER "saving", text);
    REQUIRE(rename(FOLDER "saving", test_format(FOLDER "%s", name)) == 0);
}

static const struct gg_panel_page *page_of(const struct client *game)
{
    return &game->shared->panel.pages[game->shared->panel.version & 1];
}

static void wait_for_column(struct client *game, uint32_t align_x)
{
    uint64_t deadline_ns = gpugauge_now_ns() + 60 * GG_SECOND;
    while (!page_of(game)->layout.width || page_of(game)->layout.align_x != align_x) {
        REQUIRE(gpugauge_now_ns() < deadline_ns);
        rig_draw(game, 5);
    }
}

static const char *set_under(const char *flags, const char *program)
{
    struct process *monitor = rig_monitor(flags);
    rig_game(program);
    const char *set = json_string_value(test_json_at(rig_list(), "games/0/set"));
    rig_stop(monitor);
    return set;
}

TEST(flags_override_a_named_profile_the_programs_and_the_default)
{
    rig_isolate();
    save("default.ini", "[metrics]\nset = sensors\n");
    save("doom.ini", "[metrics]\nset = memory\n");
    save("bench.ini", "[file]\nversion = 1\n[metrics]\nset = game\n");
    CHECK_TEXT(set_under("", "quake"), "sensors");
    CHECK_TEXT(set_under("", "C:\\DOOM.EXE"), "memory");
    CHECK_TEXT(set_under("--profile bench", "doom"), "game");
    CHECK_TEXT(set_under("--profile " FOLDER "bench.ini --set default", "doom"), "default");
}

TEST(a_profile_reloads_and_a_mistake_keeps_the_last_good_settings)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv");
    struct client *game = rig_game("demo");
    wait_for_column(game, 0);
    save("demo.ini",
         "[hud]\nposition = top-right\ngraphs = game_ram_mib\n[metrics]\nset = sensors\n");
    wait_for_column(game, 2);
    CHECK(test_json_at(rig_list(), "games/0/metrics/game_ram_mib"));
    CHECK_EXIT(process_run("gpugauge ctl set memory"), 0);

    save("demo.ini", "[hud]\nposition = top\n\nscale = huge\n");
    wait_for_text(monitor->err_path, "demo.ini:4: scale: 'huge' is not a number");
    rig_draw(game, 30);
    CHECK_EQUAL(page_of(game)->layout.align_x, 2);

    save("demo.ini", "[hud]\nposition = top\n[metrics]\nset = sensors\n");
    wait_for_column(game, 1);
    CHECK_TEXT(json_string_value(test_json_at(rig_list(), "games/0/set")), "memory");
    unlink(FOLDER "demo.ini");
    wait_for_column(game, 0);
    rig_stop(monitor);
    CHECK_EQUAL(table_read("run.csv")->rows, game->frame);
}

TEST(logging_and_the_lists_follow_the_profile_while_the_game_runs)
{
    rig_isolate();
    struct process *monitor = rig_monitor("");
    struct client *game = rig_game("demo");
    rig_draw(game, 2);
    save("default.ini", "[log]\nauto = yes\n[output]\nfolder = my logs\n[hud]\nvisible = no\n");
    rig_wait_for(game, "games/0/hud", "\"hidden\"");
    CHECK_CONTAINS(json_string_value(test_json_at(rig_list(), "games/0/log")), "my logs/demo_");
    save("default.ini", "[programs]\nskip = other\nskip = de*\n");
    wait_for_text(monitor->err_path, "leaving demo alone from now on");
    rig_wait_for(NULL, "games", "[]");
    CHECK(!client_accepted(game));
}

TEST(colours_reach_the_panel)
{
    rig_isolate();
    save("default.ini", "\xef\xbb\xbf# mine\r\n[HUD]\r\n  Opacity=1\r\n\r\n[Colors]\r\n"
                        "BACKGROUND = #204060\r\n");
    rig_monitor("");
    struct client *game = rig_game("demo");
    wait_for_column(game, 0);
    const struct gg_panel_page *page = page_of(game);
    const uint8_t *pixel =
        page->pixels + (size_t)4 * page->layout.width * (page->layout.height / 2);
    CHECK(memcmp(pixel + 4 * 3, "\x20\x40\x60\xff", 4) == 0);
}

TEST(each_mistake_names_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"scale = 2\n", ":1: 'scale' stands before any [section]"},
        {"\n[hood]\nscale = 2\n", ":2: profiles have no section [hood]"},
        {"[hud]\nsclae = 2\n", ":2: [hud] has no key 'sclae', only enabled"},
        {"[hud]\nscale = 1,5\n", ":2: scale: '1,5' is not a number"},
        {"[hud]\nscale = 1\nscale = 2\n", ":3: scale is set a second time"},
        {"[hud]\nvisible = maybe\n", ":2: visible: 'maybe' is neither yes nor no"},
        {"[hud]\nrows = fps, lows\n", ":2: rows: 'lows' is not one of"},
        {"[hud]\ngraphs = gpu_tmp_c\n", "gpu_temp_c"},
        {"[hud]\ngraphs = fps,fps,fps,fps,fps,fps,fps,fps,fps\n", "at most 8"},
        {"[colors]\ntext = red\n", ":2: text: 'red' is not a colour"},
        {"[keys]\nbind = Hyperdrive+F1 hud\n", "'Hyperdrive' is not a key's name"},
        {"[keys]\nbind = F1 explode\n", "there is no action 'explode'"},
        {"[keys]\nbind = F1\n", "an action must follow"},
        {"[hud]\njust words\n", ":2: "},
        {"[file]\nversion = 2\n[future]\n", ":2: this profile is of version 2, and needs a newer"},
    };
    rig_isolate();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        test_write("bad.ini", cases[i][0]);
        struct process *run = process_run("gpugauge run --profile ./bad.ini -- echo ran");
        CHECK_EXIT(run, 2);
        CHECK_CONTAINS(run->err, cases[i][1]);
        CHECK_TEXT(run->out, "");
    }
}

TEST(a_broken_default_profile_does_not_keep_the_game_from_starting)
{
    rig_isolate();
    save("default.ini", "[hud]\nscale = huge\n");
    struct process *run = process_run("gpugauge run --log run.csv -- scripted-game 3");
    CHECK_EXIT(run, 0);
    CHECK_CONTAINS(run->err, "default.ini:2:");
    CHECK_EQUAL(table_read("run.csv")->rows, 3);
}

TEST(the_manuals_example_is_a_sound_profile)
{
    rig_isolate();
    CHECK_EXIT(
        process_run("sed -n '/^```ini/,/^```$/{/^```/!p}' '%s' >example.ini; "
                    "grep -q hud example.ini && gpugauge run --profile ./example.ini -- true",
                    test_source_path("docs/user/profiles.md")),
        0);
}

/* What the HUD says of an override, and which frames its figures cover. */
#include "monitor/modules/overrides/observer.h"
#include "monitor/panel/lines.h"
#include "tests/support/test.h"

static struct gg_frame frame_under(enum gg_override override, double ms, uint64_t *now_ns)
{
    *now_ns += (uint64_t)(ms * 1e6);
    return (struct gg_frame){.end_ns = *now_ns,
                             .frame_ms = ms,
                             .flags = override ? GG_FRAME_OVERRIDE : 0,
                             .overrides = override ? 1u << override : 0};
}

TEST(the_banner_follows_the_frames_and_counts_the_draws_left_unchanged)
{
    const enum gg_override flat = GG_OVERRIDE_FLAT_SHADER;
    struct gg_override_observer observer = {0};
    CHECK_TEXT(gg_override_banner(&observer, GG_OVERRIDE_NONE).title, "");
    CHECK_TEXT(gg_override_banner(&observer, flat).note, "No draw has it yet");

    struct gg_draw_counters counters = {.draws[GG_OVERRIDE_FLAT_SHADER] = {UINT32_MAX - 5000}};
    uint64_t now_ns = 0;
    for (int i = 0; i < 60; i++) {
        counters.draws[GG_OVERRIDE_NONE][GG_DRAW_OVERRIDDEN] += i < 2 ? 5000 : 0;
        counters.draws[flat][GG_DRAW_OVERRIDDEN] += 879;
        counters.draws[flat][GG_DRAW_MISSED] += 120;
        counters.draws[flat][GG_DRAW_SPARED] += 1;
        const struct gg_frame frame = frame_under(flat, 10, &now_ns);
        gg_override_observe(&observer, &frame, &counters);
    }
    CHECK_TEXT(gg_override_banner(&observer, flat).note, "12% of draws missed, 1% spared");
    CHECK_TEXT(gg_override_banner(&observer, GG_OVERRIDE_NONE).text, "flat-shader");
    gg_override_observe(&observer, &(struct gg_frame){0}, &counters);
    CHECK_TEXT(gg_override_banner(&observer, GG_OVERRIDE_NONE).title, "");
}

TEST(the_banner_is_the_last_line_that_a_small_window_drops)
{
    struct gg_panel_lines *lines = test_allocate(sizeof *lines);
    const struct gg_panel_content content = {
        .banner = &(struct gg_banner){"OVERRIDE", "wireframe", "a note"}};
    gg_panel_lines_compose(lines, &gg_panel_default_style, &content, &gg_unknown_hud_stats);
    REQUIRE(lines->count > 3);
    while (lines->count > 1)
        gg_panel_lines_shorten(lines);
    CHECK_TEXT(lines->items[0].text, "wireframe");
}

static struct gg_hud_stats play(struct gg_frame_history *history, enum gg_override override,
                                int frames, double ms, uint64_t *now_ns)
{
    for (int i = 0; i < frames; i++) {
        const struct gg_frame frame = frame_under(override, ms, now_ns);
        gg_frame_history_add(history, &frame);
    }
    return gg_frame_history_stats(history);
}

TEST(the_huds_figures_never_mix_overridden_frames_with_the_games_own)
{
    struct gg_frame_history *history = test_allocate(sizeof *history);
    uint64_t now_ns = 0;
    play(history, GG_OVERRIDE_NONE, 200, 10, &now_ns);
    const struct gg_hud_stats fast = play(history, GG_OVERRIDE_NO_DRAWS, 100, 2, &now_ns);
    CHECK_NEAR(fast.fps, 500, 0.01);
    CHECK_NEAR(fast.low_fps, 500, 0.01);
    play(history, GG_OVERRIDE_WIREFRAME, 10, 50, &now_ns);
    const struct gg_hud_stats own = play(history, GG_OVERRIDE_NONE, 5, 10, &now_ns);
    CHECK_NEAR(own.fps, 100, 0.01);
    CHECK_NEAR(own.low_fps, 100, 0.01);
}

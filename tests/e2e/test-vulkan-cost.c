/* What the layer slows is either in no frame, or in a frame that is flagged. */
#include "tests/support/disguise.h"
#include "tests/support/display.h"
#include "tests/support/stand-in.h"

#include <stdlib.h>

static const struct gg_panel_layout panel = {.width = 32, .height = 20};
static const uint32_t orange = 0xe08020ff;

static struct stand_in *set_up(void)
{
    display_start_sized(200, 100);
    return stand_in_start();
}

static struct process *start(struct stand_in *monitor, const char *command, uint32_t features)
{
    struct process *game = process_start("exec %s", command);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, features);
    stand_in_wait_for_frames(monitor, 5);
    return game;
}

static void stop(struct stand_in *monitor, struct process *game)
{
    process_signal(game, SIGTERM);
    stand_in_wait_for_exit(monitor);
    process_wait(game);
}

static const struct gg_present *find_present(const struct stand_in *monitor, uint32_t frame)
{
    for (size_t i = 0; i < monitor->event_count; i++) {
        if (monitor->events[i].type == GG_EVENT_PRESENT && monitor->events[i].frame == frame)
            return &monitor->events[i].present;
    }
    return NULL;
}

static long count_cached_shaders(void)
{
    return strtol(process_run("find shaders -type f ! -name index ! -name marker | wc -l")->out,
                  NULL, 10);
}

/* lavapipe compiles at the first draw, and leaves a file in its cache for each shader. */
TEST(showing_a_hidden_hud_compiles_nothing)
{
    const char *game = "vk-game --frames 0 --frame-ms 5 --size 64x48 --recreate 3";
    struct stand_in *monitor = set_up();
    test_setenv("MESA_SHADER_CACHE_DISABLE", "false");
    test_setenv("MESA_SHADER_CACHE_DIR", "shaders");
    stop(monitor, start(monitor, game, 0));
    const long without_hud = count_cached_shaders();
    stop(monitor, start(monitor, game, GG_FEATURE_HUD));
    const long hidden = count_cached_shaders();
    CHECK(hidden > without_hud);

    struct process *shown = start(monitor, game, GG_FEATURE_HUD);
    stand_in_show(monitor, panel, &orange, 1);
    display_wait_for_pixel(31, 19, orange >> 8);
    stop(monitor, shown);
    CHECK_EQUAL(count_cached_shaders(), hidden);
}

TEST(under_zink_nothing_is_compiled_for_a_hud_that_opengl_draws)
{
    struct stand_in *monitor = set_up();
    disguise_gpu("census");
    struct process *game =
        start(monitor, "vk-game --frames 0 --size 64x48 --engine 'mesa zink'", GG_FEATURE_HUD);
    stop(monitor, game);
    CHECK_CONTAINS(game->out, "calls CreateQueryPool");
    CHECK(!strstr(game->out, "calls CreateShaderModule"));
}

/* Returns how many frames are long enough to hold the disguise's slow compile. */
static unsigned check_slow_frames_are_flagged(const struct stand_in *monitor)
{
    unsigned slow = 0;
    const struct gg_present *previous = find_present(monitor, 0), *present;
    for (uint32_t frame = 1; (present = find_present(monitor, frame)); frame++) {
        if (present->time_ns - previous->time_ns >= 2 * GG_SECOND) {
            CHECK_THAT(present->flags & GG_PRESENT_HUD_SETUP, "frame %u has no flag", frame);
            slow++;
        }
        previous = present;
    }
    return slow;
}

TEST(a_slow_compile_is_in_no_frame_or_in_a_flagged_one)
{
    const char *command = "vk-game --frames 0 --frame-ms 5 --size 64x48 --recreate 3";
    const uint32_t at_first[] = {GG_FEATURE_HUD, 0};
    struct stand_in *monitor = set_up();
    disguise_gpu("slow-compile");
    for (size_t i = 0; i < GG_COUNT(at_first); i++) {
        struct process *game = start(monitor, command, at_first[i]);
        monitor->shared->control.features = GG_FEATURE_HUD;
        stand_in_show(monitor, panel, &orange, 1);
        display_wait_for_pixel(31, 19, orange >> 8);
        stand_in_wait_for_frames(monitor, 2);
        stop(monitor, game);
        display_wait_for_pixel(31, 19, 0x000000);
        CHECK_EQUAL(check_slow_frames_are_flagged(monitor), at_first[i] ? 0 : 1);
    }
}

TEST(the_frames_that_a_capture_slows_are_flagged)
{
    enum {
        CAPTURED = 20,
        FRAMES = 45
    };
    const struct {
        const char *words;
        uint32_t request;
        uint32_t first; /* a screenshot is copied after its frame's present */
    } cases[] = {
        {"", 0, CAPTURED + 1},
        {"", GG_CAPTURE_NODES, CAPTURED - 4},
        {"reuse", GG_CAPTURE_NODES, CAPTURED},
    };
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct process *game = process_start("exec vk-scene %d %s", FRAMES, cases[i].words);
        stand_in_accept(monitor);
        monitor->shared->capture.request =
            (struct gg_capture_request){1, cases[i].request, CAPTURED};
        stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_CAPTURE);
        stand_in_wait_for_exit(monitor);
        CHECK_EXIT(process_wait(game), 0);
        CHECK_EQUAL(monitor->shared->capture.image_done, 1);
        for (uint32_t frame = 0; frame < FRAMES; frame++) {
            const struct gg_present *present = find_present(monitor, frame);
            REQUIRE(present != NULL);
            /* The image is read back in a later present, and so in the frame after that. Reused
             * buffers are first recorded again for the frames that are timed by pass. */
            if (frame >= cases[i].first && frame <= CAPTURED + 2)
                CHECK_THAT(present->flags & GG_PRESENT_CAPTURE, "case %zu, frame %u", i, frame);
            else if (frame < (*cases[i].words ? CAPTURED - 8 : CAPTURED - 4) ||
                     frame > CAPTURED + 10)
                CHECK_THAT(!(present->flags & GG_PRESENT_CAPTURE), "case %zu, frame %u", i, frame);
        }
    }
}

TEST(timing_passes_flags_no_frame_and_sends_no_draws)
{
    const char *scenes[] = {"", "reuse", "suspend secondaries"};
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(scenes); i++) {
        struct process *game = process_start("exec vk-scene 20 %s", scenes[i]);
        stand_in_accept(monitor);
        stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_CAPTURE | GG_FEATURE_PASS_TIMES);
        stand_in_wait_for_exit(monitor);
        CHECK_EXIT(process_wait(game), 0);
        for (uint32_t frame = 0; frame < 20; frame++)
            CHECK(!(find_present(monitor, frame)->flags & GG_PRESENT_CAPTURE));
        const struct gg_pass_ring *ring = &monitor->shared->capture.passes;
        unsigned counts[GG_NODE_TYPES] = {0}, draws = 0;
        for (uint32_t j = 0; j < ring->written; j++) {
            const struct gg_capture_node *node = &ring->entries[j].node;
            if (ring->entries[j].frame != 10)
                continue;
            counts[node->type]++;
            CHECK(node->level <= GG_LEVEL_PASSES && !node->problem && !node->has_statistics);
            draws += node->type == GG_NODE_PASS && node->end_ns ? node->draw_count : 0;
        }
        /* The window's clear is the third pass. */
        CHECK(counts[GG_NODE_PASS] == 3 && counts[GG_NODE_DISPATCH] == 1 && !counts[GG_NODE_DRAW]);
        CHECK_EQUAL(draws, 3);
    }
}

/* Captures and overrides of command buffers that were recorded once. vk-replay checks each of its
 * own pictures, pixel by pixel. */
#include "tests/support/display.h"

static const char *const games[] = {"", "secondary", "one-time", "suspend"};

/* Appends each draw below `nodes`, as the label around it and whether it has a time. */
static const char *list_draws(json_t *nodes, const char *label)
{
    const char *text = "";
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        const char *type = json_string_value(json_object_get(node, "type"));
        const char *name = json_string_value(json_object_get(node, "name"));
        if (strcmp(type, "draw") == 0 && json_is_number(json_object_get(node, "gpu_ms")))
            text = test_format("%s%s ", text, label);
        text = test_format("%s%s", text,
                           list_draws(json_object_get(node, "children"),
                                      strcmp(type, "label") == 0 ? name : label));
    }
    return text;
}

/* The labels of the draws that a capture has timed. */
static const char *captured_draws(const char *words)
{
    struct process *run =
        process_run("gpugauge run --capture-frame 10 --out out -- vk-replay 24 %s", words);
    CHECK_EXIT(run, 0);
    CHECK_VALID(run);
    CHECK_THAT(strcmp(run->out, "right ") == 0, "%s: %s", words, run->out);
    CHECK_EXIT(process_run("mv out/*.capture.json taken.json"), 0);
    return list_draws(json_object_get(test_json(test_read("taken.json")), "tree"), "");
}

TEST(a_capture_has_every_draw_and_changes_no_pixel)
{
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(games); i++) {
        const char *draws = captured_draws(games[i]);
        CHECK_THAT(strcmp(draws, "tile-0 tile-1 tile-2 tile-3 ") == 0, "%s: %s", games[i], draws);
    }
}

TEST(so_it_does_with_the_commands_of_vulkan_1_4)
{
    display_start();
    if (strstr(process_run("vk-replay 1 newer")->out, "unsupported"))
        test_skip("lavapipe lacks VK_KHR_maintenance6");
    display_validate_vulkan();
    CHECK_TEXT(captured_draws("newer"), "tile-0 tile-1 tile-2 tile-3 ");
}

TEST(a_suspended_pass_stays_right_when_only_its_first_part_is_recorded_again)
{
    display_start();
    display_validate_vulkan();
    CHECK(!strstr(captured_draws("suspend stubborn"), "tile-3"));
}

/* With pass times in every frame, the game's own buffer has its pass timed, but not its draws. */
TEST(draws_that_cannot_be_replayed_are_reported_as_such)
{
    display_start();
    CHECK_EXIT(process_run("gpugauge run --capture-history --capture-frame 10 --out out -- "
                           "vk-replay 24 stubborn && mv out/*.capture.json taken.json"),
               0);
    json_t *file = test_json(test_read("taken.json"));
    CHECK_TEXT(json_string_value(test_json_at(file, "notes/0")),
               "4 of 4 draws have no time: the game recorded its commands before this was asked "
               "for, and they could not be recorded again.");
    CHECK(json_is_false(json_object_get(file, "complete_ranking")));
}

TEST(overrides_switch_in_a_running_game_and_none_restores_its_picture)
{
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(games); i++) {
        struct process *run = process_start("exec gpugauge run --override no-draws -- "
                                            "sh -c 'echo $$ >pid; exec vk-replay 0 %s'",
                                            games[i]);
        const char *const steps[][2] = {
            {"none", "right"}, {"no-draws", "empty"}, {"none", "right"}};
        /* Its target is off screen, and so is spared in the first frames. */
        const char *seen = "right empty ";
        wait_for_text(run->out_path, seen);
        for (size_t k = 0; k < GG_COUNT(steps); k++) {
            CHECK_EXIT(process_run("gpugauge ctl --game $(cat pid) override %s", steps[k][0]), 0);
            seen = test_format("%s%s ", seen, steps[k][1]);
            wait_for_text(run->out_path, seen);
        }
        process_signal(run, SIGTERM);
        CHECK_VALID(process_wait(run));
        CHECK_TEXT(run->out, seen);
    }
}

/* Which frame a capture is of, and what a game is started with for it. */
#include "tests/support/display.h"

static double number_at(json_t *root, const char *path)
{
    return test_json_number(test_json_at(root, path));
}

/* Frame 20 alone has a slow pass, and fires the trigger. */
static json_t *capture_slow_frame(const char *flags)
{
    display_start();
    display_validate_vulkan();
    struct process *run = process_run("HEAVY_PASS=20 gpugauge run %s --trigger 'frame == 20; "
                                      "capture; quit; run cp \"$GPUGAUGE_CAPTURE\" frame.json' "
                                      "-- vk-scene 0",
                                      flags);
    CHECK_EXIT(run, 0);
    CHECK_VALID(run);
    json_t *file = test_json(test_read("frame.json"));
    CHECK_EQUAL(number_at(file, "trigger/frame"), 20);
    CHECK_TEXT(json_string_value(test_json_at(file, "trigger/condition")), "frame == 20");
    return file;
}

TEST(a_capture_of_a_later_frame_names_the_frame_that_fired)
{
    json_t *file = capture_slow_frame("");
    CHECK(number_at(file, "frame/number") > 20);
    CHECK(number_at(file, "frame/undisturbed/frames") >= 15);
    CHECK(number_at(file, "frame/undisturbed/frame_ms") < number_at(file, "trigger/frame_ms"));
    const char *text = process_run("gpugauge report frame.json")->out;
    CHECK_CONTAINS(text, "fired on frame 20");
    CHECK_CONTAINS(text, json_string_value(test_json_at(file, "frame/reasons/displayed_ms")));
}

TEST(with_a_history_the_slow_frame_itself_is_saved)
{
    json_t *file = capture_slow_frame("--capture-history");
    CHECK_EQUAL(number_at(file, "frame/number"), 20);
    CHECK(json_is_true(test_json_at(file, "complete_ranking")));
    json_t *shadows = test_json_at(file, "tree/0/children/0/children/1");
    CHECK_TEXT(json_string_value(test_json_at(shadows, "name")), "shadows");
    CHECK_EQUAL(number_at(shadows, "children/0/details/draws"), 2);
    CHECK(number_at(shadows, "children/0/gpu_ms") > number_at(file, "frame/gpu_busy_ms") / 2);
    CHECK_EXIT(process_run("gpugauge report frame.json"), 0);
}

TIMED_TEST(a_stall_that_fired_before_its_end_is_saved_whole)
{
    display_start();
    CHECK_EXIT(process_run("gpugauge run --capture-history --trigger 'frame_ms > 1500; capture; "
                           "quit; run cp \"$GPUGAUGE_CAPTURE\" frame.json' -- vk-game --frames 0 "
                           "--frame-ms 5 --size 64x64 --cpu-stall 10:2600"),
               0);
    json_t *file = test_json(test_read("frame.json"));
    CHECK_EQUAL(number_at(file, "frame/number"), 10);
    CHECK_EQUAL(number_at(file, "trigger/frame"), 10);
    CHECK(number_at(file, "trigger/frame_ms") >= 2600);
}

TIMED_TEST(a_capture_does_not_make_the_next_one_miss_its_frame)
{
    display_start();
    struct process *run =
        process_start("exec gpugauge run --capture-frame 12 --out out -- sh -c 'echo $$ >pid; "
                      "exec vk-game --frames 24 --frame-ms 100 --size 64x64'");
    CHECK_EXIT(process_run("until gpugauge ctl --game $(cat pid) capture 20; do sleep 0.05; done"),
               0);
    CHECK_EXIT(process_wait(run), 0);
    CHECK_TEXT(process_run("for f in out/*.json; do gpugauge report $f; done | "
                           "grep -o '^Frame [0-9][0-9]*' | sort")
                   ->out,
               "Frame 12\nFrame 20\n");
}

TEST(a_capture_of_one_of_several_presents_says_so)
{
    display_start();
    CHECK_EXIT(process_run("gpugauge run --trigger 'frame == 5; capture; quit; run cp "
                           "\"$GPUGAUGE_CAPTURE\" frame.json' -- vk-game --frames 0 --frame-ms 5 "
                           "--size 64x64 --swapchains 2 --present-apart"),
               0);
    json_t *file = test_json(test_read("frame.json"));
    CHECK(json_is_false(test_json_at(file, "complete_ranking")));
    CHECK(json_is_null(test_json_at(file, "pass_times_frame")));
    CHECK_CONTAINS(process_run("gpugauge report frame.json")->out, "The frame has 2 presents");
}

static const char *label_variables(const char *variables, const char *flags)
{
    return process_run("env -u DXVK_DEBUG -u VKD3D_CONFIG %s gpugauge run %s -- "
                       "sh -c 'echo \"$DXVK_DEBUG|$VKD3D_CONFIG\"'",
                       variables, flags)
        ->out;
}

TEST(captures_ask_the_translators_for_labels_and_keep_the_users_settings)
{
    CHECK_TEXT(label_variables("", ""), "|\n");
    CHECK_TEXT(label_variables("", "--capture"), "markers|debug_utils\n");
    CHECK_TEXT(label_variables("", "--capture --no-capture-labels"), "|\n");
    CHECK_TEXT(label_variables("DXVK_DEBUG=hang VKD3D_CONFIG=dxr", "--capture-frame 5"),
               "hang|debug_utils,dxr\n");
}

/* What limits a frame, in native games whose truth is known. Wine's are in tests/heavy. */
#include "tests/support/display.h"
#include "tests/support/truth.h"

#include <stdlib.h>
#include <unistd.h>

static const struct truth_game zink_game = {"truth-opengl", "truth-opengl", "Zink", false};

/* Mesa 22 goes by the first variable, and Mesa 26 by the second. */
static void start_zink(void)
{
    display_start();
    test_setenv("GALLIUM_DRIVER", "zink");
    test_setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink");
    test_setenv("XDG_RUNTIME_DIR", test_defer(free, getcwd(NULL, 0)));
    if (process_run("truth-opengl sleep --frames 1")->status)
        test_skip("this Mesa cannot run Zink on lavapipe");
}

TIMED_TEST(vulkan_frames_get_their_true_limit)
{
    display_start();
    truth_check_scenarios(&(struct truth_game){"truth-vulkan", "truth-vulkan", NULL, false});
}

TIMED_TEST(opengl_frames_get_their_true_limit)
{
    display_start();
    truth_check_scenarios(&(struct truth_game){"truth-opengl", "truth-opengl", .spans_only = true});
}

TIMED_TEST(zink_frames_get_their_true_limit)
{
    start_zink();
    truth_check_scenarios(&zink_game);
}

TIMED_TEST(on_zink_a_sleep_between_flushes_is_in_the_span_and_not_in_busy_time)
{
    start_zink();
    const struct table *frames = truth_run(&zink_game, "flush-sleep");
    const double span_ms = truth_median(frames, "gpu_span_ms");
    const double busy_ms = truth_median(frames, "gpu_busy_ms");
    CHECK_THAT(span_ms > 0.8 * TRUTH_PLANTED_MS, "the span is %.1f ms", span_ms);
    CHECK_THAT(busy_ms > 0 && busy_ms < 0.3 * TRUTH_PLANTED_MS, "busy time is %.1f ms", busy_ms);
}

/* Direct3D games under Wine, whose truth is known. */
#include "tests/support/screen-words.h"
#include "tests/support/stalls.h"
#include "tests/support/truth.h"
#include "tests/support/watch.h"
#include "tests/support/wine.h"

static void check_limits(const char *program, enum wine_direct3d direct3d, const char *translator,
                         bool spans_only)
{
    display_start();
    wine_install(program, direct3d);
    wine_boot();
    truth_check_scenarios(
        &(struct truth_game){test_format("wine %s", program), program, translator, spans_only});
}

TIMED_TEST(limits_of_direct3d_11_on_dxvk)
{
    check_limits("truth-d3d11.exe", WINE_DXVK, "DXVK", false);
}

TIMED_TEST(limits_of_direct3d_9_on_dxvk)
{
    check_limits("truth-d3d9.exe", WINE_DXVK, "DXVK", false);
}

/* WineD3D draws with OpenGL, where llvmpipe gives only spans. */
TIMED_TEST(limits_of_direct3d_11_on_wined3d)
{
    check_limits("truth-d3d11.exe", WINE_BUILT_IN, "WineD3D", true);
}

TIMED_TEST(limits_of_direct3d_9_on_wined3d)
{
    check_limits("truth-d3d9.exe", WINE_BUILT_IN, "WineD3D", true);
}

TIMED_TEST(limits_of_direct3d_12_on_vkd3d)
{
    check_limits("truth-d3d12.exe", WINE_BUILT_IN, "vkd3d", false);
}

TIMED_TEST(stutters_of_direct3d_11_on_dxvk_get_their_planted_cause)
{
    display_start();
    wine_install("stall-d3d11.exe", WINE_DXVK);
    wine_boot();
    stalls_check_causes("wine stall-d3d11.exe", "shader-thread,audio-burst");
}

TIMED_TEST(the_hud_names_dxvk_the_thread_and_the_limit)
{
    require_program("tesseract");
    display_start();
    wine_install("truth-d3d11.exe", WINE_DXVK);
    /* Tesseract needs large text on an evenly dark screen. */
    test_write("config/gpugauge/profiles/default.ini",
               "[hud]\nscale = 2\nopacity = 1\n[colors]\nbackground = 000000\n");
    struct process *run = process_start(
        "exec gpugauge run -- wine truth-d3d11.exe worker --frames 0 --ms 100 --side 640");
    screen_wait_for_words((const char *[]){"DXVK", "physics-simulat", "CPU-bound", NULL});
    process_signal(run, SIGTERM);
    CHECK_CONTAINS(process_wait(run)->err, "truth-d3d11.exe");
}

/* Wine's own processes start under `run` here, and inherit the hooks. */
static void watch_wine(const char *program, enum wine_direct3d direct3d, const char *api,
                       const char *picture)
{
    display_start();
    wine_install(program, direct3d);
    const struct process *run = watch_game((struct watched){
        test_format("wine %s sleep --frames 0 --side 640", program), api, .picture = picture});
    CHECK_CONTAINS(run->err, test_format("frames of %s", program));
    CHECK(!strstr(run->err, "ld.so"));
}

TIMED_TEST(the_hud_is_drawn_on_dxvk)
{
    watch_wine("truth-d3d11.exe", WINE_DXVK, "Vulkan", "wine-dxvk");
}

TIMED_TEST(the_hud_is_drawn_on_wined3d)
{
    watch_wine("truth-d3d9.exe", WINE_BUILT_IN, "OpenGL", "wine-wined3d");
}

TIMED_TEST(the_hud_is_drawn_on_vkd3d)
{
    watch_wine("truth-d3d12.exe", WINE_BUILT_IN, "Vulkan", "wine-vkd3d");
}

/* Real games. Their pictures are left in the build tree's screenshots/, to be looked at. */
#include "tests/support/watch.h"

#include <stdlib.h>
#include <unistd.h>

/* The game keeps its settings in the scratch folder, and plays no sound. */
static void set_up(const char *program)
{
    test_setenv("PATH", test_format("%s:/usr/games", getenv("PATH")));
    require_program(program);
    display_start_sized(1024, 768);
    const char *here = test_defer(free, getcwd(NULL, 0));
    test_setenv("HOME", here);
    test_setenv("XDG_RUNTIME_DIR", here);
    test_setenv("XDG_DATA_HOME", NULL);
    test_setenv("SDL_AUDIODRIVER", "dummy");
    test_setenv("ALSOFT_DRIVERS", "null");
}

TEST(glmark2_on_glx)
{
    set_up("glmark2");
    watch_game(
        (struct watched){"glmark2 -b jellyfish --run-forever", "OpenGL", .picture = "glmark2"});
}

TEST(glmark2_on_opengl_es)
{
    set_up("glmark2-es2");
    watch_game((struct watched){"glmark2-es2 -b shadow --run-forever", "OpenGL",
                                .picture = "glmark2-es2"});
}

TEST(neverball_on_sdl)
{
    set_up("neverball");
    watch_game((struct watched){"neverball", "OpenGL", .picture = "neverball"});
}

static void watch_warzone(const char *backend, const char *api)
{
    set_up("warzone2100");
    watch_game((struct watched){
        test_format("warzone2100 --gfxbackend=%s --window --resolution=1024x768 --nosound",
                    backend),
        api, .offline = true, .picture = test_format("warzone2100-%s", backend)});
}

TEST(warzone_2100_on_vulkan)
{
    watch_warzone("vulkan", "Vulkan");
}

TEST(warzone_2100_on_opengl)
{
    watch_warzone("opengl", "OpenGL");
}

static void stop_wine(void *unused)
{
    (void)unused;
    process_run("wineserver -k; wineserver -w");
}

TEST(direct3d_9_under_wine)
{
    set_up("wine");
    const char *game = test_build_path("tests/games/truth-d3d9.exe");
    if (access(game, R_OK) < 0)
        test_skip("MinGW is not installed");
    test_setenv("WINEPREFIX", test_format("%s/wine", getenv("HOME")));
    test_setenv("WINEDLLOVERRIDES", "mscoree,mshtml=");
    test_setenv("WINEDEBUG", "-all");
    test_defer(stop_wine, NULL);
    CHECK_EXIT(process_run("wineboot --init && wineserver -k; wineserver -w"), 0);
    const struct process *run =
        watch_game((struct watched){test_format("wine '%s' sleep --frames 0 --side 640", game),
                                    "OpenGL", .picture = "wine-direct3d-9"});
    CHECK_CONTAINS(run->err, "frames of truth-d3d9.exe");
    CHECK(!strstr(run->err, "ld.so"));
}

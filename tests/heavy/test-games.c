/* Real games. Their pictures are left in the build tree's screenshots/, to be looked at. */
#include "tests/support/watch.h"

#include <unistd.h>

enum {
    MANGOHUD_BACKGROUND = 0x1e5a46,
    MIN_MANGOHUD_PIXELS = 5000,
};

TIMED_TEST(glmark2_on_glx)
{
    watch_prepare("glmark2");
    watch_game(
        (struct watched){"glmark2 -b jellyfish --run-forever", "OpenGL", .picture = "glmark2"});
}

TIMED_TEST(glmark2_on_opengl_es)
{
    watch_prepare("glmark2-es2");
    watch_game((struct watched){"glmark2-es2 -b shadow --run-forever", "OpenGL",
                                .picture = "glmark2-es2"});
}

TIMED_TEST(neverball_on_sdl)
{
    watch_prepare("neverball");
    watch_game((struct watched){"neverball", "OpenGL", .picture = "neverball"});
}

static void watch_warzone(const char *backend, const char *api)
{
    /* Debian 13 wraps it in a script that needs a GPU and drops all arguments. */
    const char *program =
        access("/usr/games/warzone2100.real", X_OK) == 0 ? "warzone2100.real" : "warzone2100";
    watch_prepare(program);
    watch_game(
        (struct watched){test_format("%s --gfxbackend=%s --window --resolution=1024x768 --nosound",
                                     program, backend),
                         api, .offline = true, .picture = test_format("warzone2100-%s", backend)});
}

TIMED_TEST(warzone_2100_on_vulkan)
{
    watch_warzone("vulkan", "Vulkan");
}

TIMED_TEST(warzone_2100_on_opengl)
{
    watch_warzone("opengl", "OpenGL");
}

TIMED_TEST(vkmark)
{
    watch_prepare("vkmark");
    watch_game((struct watched){"vkmark --winsys xcb -b shading --run-forever", "Vulkan",
                                .picture = "vkmark"});
}

static void watch_supertuxkart(const char *driver, const char *api)
{
    watch_prepare("supertuxkart");
    watch_game((struct watched){
        test_format("supertuxkart --render-driver=%s --screensize=800x600 --windowed --no-sound",
                    driver),
        api, .offline = true, .picture = test_format("supertuxkart-%s", driver)});
}

TIMED_TEST(supertuxkart_on_vulkan)
{
    watch_supertuxkart("vulkan", "Vulkan");
}

TIMED_TEST(supertuxkart_on_opengl)
{
    watch_supertuxkart("gl", "OpenGL");
}

static void watch_beside_mangohud(const char *command, const char *api, const char *picture)
{
    watch_prepare("mangohud");
    test_setenv("MANGOHUD_CONFIG",
                test_format("position=bottom-right,background_alpha=1,background_color=%06x",
                            MANGOHUD_BACKGROUND));
    watch_game((struct watched){test_format("mangohud %s", command), api, .picture = picture});
    const struct image *screen =
        image_read_png(test_build_path(test_format("screenshots/%s.png", picture)));
    CHECK(image_count(screen, MANGOHUD_BACKGROUND, 2) >= MIN_MANGOHUD_PIXELS);
}

TIMED_TEST(vulkan_beside_mangohud)
{
    watch_beside_mangohud("vkcube --width 900 --height 700", "Vulkan", "mangohud-vulkan");
}

TIMED_TEST(opengl_beside_mangohud)
{
    watch_beside_mangohud("glxgears -geometry 900x700", "OpenGL", "mangohud-opengl");
}

/* Games that are not plain 64-bit X11 programs: 32 bits, Wayland, and a container. */
#include "tests/support/watch.h"

#include <stdlib.h>
#include <unistd.h>

static const char *game_of_32_bits(const char *name, const char *one_frame)
{
    const char *game = test_build_path(test_format("tests/games/32/%s", name));
    if (process_run("'%s' %s", game, one_frame)->status)
        test_skip("it needs the 32-bit drivers of scripts/packages/games-32.txt");
    return test_format("'%s'", game);
}

TEST(opengl_of_32_bits)
{
    display_start_sized(640, 480);
    const char *game = game_of_32_bits("gl-game", "frames=1");
    const char *options = "frames=0 frame_ms=5 width=400 height=400 odd_state=1";
    watch_game(
        (struct watched){test_format("%s %s", game, options), "OpenGL", .picture = "glx-32"});
    display_wait_for_pixel(0, 0, 0x000000);
    watch_game((struct watched){test_format("%s %s egl=1 profile=es", game, options), "OpenGL",
                                .picture = "egl-32"});
}

TEST(vulkan_of_32_bits)
{
    display_start_sized(640, 480);
    const char *game = game_of_32_bits("vk-game", "--frames 1");
    watch_game((struct watched){test_format("%s --frames 0 --frame-ms 5 --size 400x400", game),
                                "Vulkan", .picture = "vulkan-32"});
}

TEST(mesas_demos)
{
    require_program("glxgears");
    display_start_sized(640, 480);
    watch_game((struct watched){"glxgears -geometry 500x400", "OpenGL", .picture = "glxgears"});
}

static struct image *weston_screenshot(void)
{
    CHECK_EXIT(process_run("weston-screenshooter && mv wayland-screenshot*.png screen.png"), 0);
    return image_read_png("screen.png");
}

TEST(egl_on_wayland)
{
    display_start_wayland();
    watch_game((struct watched){"weston-simple-egl -f", "OpenGL", .picture = "wayland-egl",
                                .screenshot = weston_screenshot});
}

TEST(vulkan_on_wayland)
{
    /* Later releases have one program for all window systems. */
    require_program("vkcube");
    const char *cube = process_run("command -v vkcube-wayland")->status ? "vkcube --wsi wayland"
                                                                        : "vkcube-wayland";
    display_start_wayland();
    watch_game((struct watched){cube, "Vulkan", .picture = "wayland-vulkan",
                                .screenshot = weston_screenshot});
}

/* As in Steam's container, only the hooks and the layer's manifest are carried in. Our command, its
 * data and its libraries are hidden, and so are the other processes. */
static const char *container(void)
{
    require_program("bwrap");
    const char *command = test_format(
        "bwrap --dev-bind / / --unshare-pid --proc /proc --die-with-parent --tmpfs '%s' "
        "--tmpfs '%s' --tmpfs /usr/share/fonts",
        test_source_path("."), test_build_path("."));
    static const char *const carried[] = {"lib/gpugauge", "share/gpugauge/vulkan", "tests/games"};
    for (size_t i = 0; i < GG_COUNT(carried); i++) {
        const char *path = test_build_path(carried[i]);
        command = test_format("%s --ro-bind '%s' '%s'", command, path, path);
    }
    const struct process *hidden = process_run(
        "ldd '%s' | awk '/inih|jansson|freetype|hwloc|libpci|microhttpd/ { print $3 }' | "
        "xargs realpath | sed 's|^| --ro-bind /dev/null |' | tr -d '\\n'",
        test_build_path("bin/gpugauge"));
    CHECK_CONTAINS(hidden->out, "jansson");
    command = test_format("%s%s --chdir /", command, hidden->out);
    const struct process *trial =
        process_run("%s test ! -e '%s'", command, test_build_path("bin/gpugauge"));
    if (strstr(trial->err, "bwrap:"))
        test_skip("bubblewrap does not work here: %s", trial->err);
    CHECK_EXIT(trial, 0);
    return command;
}

TEST(games_in_a_container)
{
    display_start_sized(640, 480);
    const char *enter = container();
    struct process *run = watch_game(
        (struct watched){test_format("%s gl-game frames=0 frame_ms=5 width=400 height=400", enter),
                         "OpenGL", .picture = "container-gl"});
    CHECK(!strstr(run->err, "ld.so"));
    display_wait_for_pixel(0, 0, 0x000000);
    watch_game(
        (struct watched){test_format("%s vk-game --frames 0 --frame-ms 5 --size 400x400", enter),
                         "Vulkan", .picture = "container-vulkan"});
}

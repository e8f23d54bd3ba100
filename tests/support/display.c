#include "tests/support/display.h"

#include <glob.h>
#include <gpugauge.h>
#include <stdlib.h>
#include <unistd.h>
#include <xcb/xcb.h>

static xcb_connection_t *connection;

/* The Vulkan manifests that match, as a search path; empty if there are none. */
static const char *find_manifests(const char *name)
{
    const char *list = "";
    glob_t found;
    if (glob(test_format("{/usr/share,/usr/local/share,/etc}/vulkan/%s", name), GLOB_BRACE, NULL,
             &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            list = test_format("%s%s%s", list, i ? ":" : "", found.gl_pathv[i]);
    }
    globfree(&found);
    return list;
}

static void choose_software_drivers(void)
{
    const char *lavapipe = find_manifests("icd.d/lvp_icd*.json");
    if (!*lavapipe)
        test_skip("lavapipe (Mesa's software Vulkan driver) is not installed");
    test_setenv("VK_ICD_FILENAMES", lavapipe);
    test_setenv("VK_DRIVER_FILES", NULL);
    test_setenv("NODEVICE_SELECT", "1");
    test_setenv("LIBGL_ALWAYS_SOFTWARE", "1");
    test_setenv("GALLIUM_DRIVER", "llvmpipe");
    test_setenv("__GLX_VENDOR_LIBRARY_NAME", "mesa");
    test_setenv("MESA_SHADER_CACHE_DISABLE", "true");
    test_setenv("WAYLAND_DISPLAY", NULL);
    test_setenv("MANGOHUD", NULL);
}

static void add_games_to_path(void)
{
    test_setenv("PATH", test_format("%s:%s", test_build_path("tests/games"), getenv("PATH")));
}

/* SIGTERM lets the server remove its socket. */
static void stop_server(void *object)
{
    struct process *server = object;
    xcb_disconnect(connection);
    connection = NULL;
    process_signal(server, SIGTERM);
    process_wait(server);
}

void display_start_with(const char *options)
{
    if (connection)
        test_abort(__FILE__, __LINE__, "the test has a display already");
    require_program("Xvfb");
    choose_software_drivers();
    add_games_to_path();

    /* With -terminate, Xvfb exits when our connection closes, even if this program crashes. */
    struct process *server =
        process_start("exec Xvfb -displayfd 1 -nolisten tcp -terminate %s", options);
    wait_for_text(server->out_path, "\n");
    const char *name = test_format(":%ld", strtol(test_read(server->out_path), NULL, 10));
    test_setenv("DISPLAY", name);
    connection = xcb_connect(name, NULL);
    test_defer(stop_server, server);
    if (xcb_connection_has_error(connection))
        test_abort(__FILE__, __LINE__, "cannot reach Xvfb: %s", test_read(server->err_path));
}

void display_start_sized(unsigned width, unsigned height)
{
    display_start_with(test_format("-screen 0 %ux%ux24", width, height));
}

void display_start_wayland(void)
{
    require_program("weston");
    choose_software_drivers();
    add_games_to_path();
    test_setenv("DISPLAY", NULL);
    const char *here = test_defer(free, getcwd(NULL, 0));
    test_setenv("XDG_RUNTIME_DIR", here);
    test_setenv("XDG_PICTURES_DIR", here);
    test_write("weston.log", "");
    process_start("exec weston --backend=headless-backend.so --use-pixman "
                  "--width=800 --height=600 --socket=wayland --no-config --debug --log=weston.log");
    wait_for_text("weston.log", "desktop-shell.so");
    test_setenv("WAYLAND_DISPLAY", "wayland");
}

void display_validate_vulkan(void)
{
    if (!*find_manifests("explicit_layer.d/VkLayer_khronos_validation.json"))
        test_skip("the Khronos validation layer is not installed");
    test_setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    test_setenv("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
}

bool display_check_valid(const struct process *process, const char *file, int line)
{
    const char *finding = strstr(process->out, "Validation Error");
    if (!finding)
        finding = strstr(process->out, "Validation Warning");
    return test_check(!finding, file, line, "%.2000s", finding ? finding : "");
}

static struct image *create_screen_image(void)
{
    if (!connection)
        test_abort(__FILE__, __LINE__, "the test has no display");
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(connection)).data;
    return image_create(screen->width_in_pixels, screen->height_in_pixels);
}

static struct image *read_screen(struct image *image)
{
    xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root;
    xcb_get_image_cookie_t request =
        xcb_get_image(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, root, 0, 0, (uint16_t)image->width,
                      (uint16_t)image->height, UINT32_MAX);
    xcb_get_image_reply_t *reply = xcb_get_image_reply(connection, request, NULL);
    if (!reply)
        test_abort(__FILE__, __LINE__, "cannot read the screen");
    const uint32_t *pixels = (const uint32_t *)xcb_get_image_data(reply);
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        image->rgb[3 * i] = (uint8_t)(pixels[i] >> 16);
        image->rgb[3 * i + 1] = (uint8_t)(pixels[i] >> 8);
        image->rgb[3 * i + 2] = (uint8_t)pixels[i];
    }
    free(reply);
    return image;
}

struct image *display_screenshot(void)
{
    return read_screen(create_screen_image());
}

struct image *display_wait_until(bool (*holds)(const struct image *screen, void *context),
                                 void *context, const char *what)
{
    uint64_t deadline = gpugauge_now_ns() + 60 * GG_SECOND;
    struct image *screen = create_screen_image();
    while (!holds(read_screen(screen), context)) {
        if (gpugauge_now_ns() > deadline) {
            image_save_png(screen, "timeout.png");
            test_abort(__FILE__, __LINE__, "the screen never showed %s", what);
        }
        test_sleep_ms(50);
    }
    return screen;
}

struct wanted_pixel {
    unsigned x, y;
    uint32_t colour;
};

static bool shows_pixel(const struct image *screen, void *context)
{
    const struct wanted_pixel *pixel = context;
    return colour_near(image_pixel(screen, pixel->x, pixel->y), pixel->colour, 1);
}

struct image *display_wait_for_pixel(unsigned x, unsigned y, uint32_t colour)
{
    return display_wait_until(shows_pixel, &(struct wanted_pixel){x, y, colour},
                              test_format("%06x at %u,%u", colour, x, y));
}

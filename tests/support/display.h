/* A private X server with Mesa's software drivers, until the test ends. The screen is black and has
 * no window manager, so a window lies where it asks to: the test games' at the top left. */
#pragma once

#include "tests/support/image.h"
#include "tests/support/process.h"

/* Sets DISPLAY, chooses lavapipe and llvmpipe, and puts the test games (vk-game) on PATH. Skips the
 * test if Xvfb or lavapipe is missing. */
void display_start_sized(unsigned width, unsigned height);
#define display_start() display_start_sized(1280, 800)
/* Like display_start(), but with these options of Xvfb's, which must describe its screens. */
void display_start_with(const char *options);
/* Like display_start(), but with a headless Weston of 800x600 in WAYLAND_DISPLAY, and no DISPLAY.
 * Skips the test if Weston is missing. */
void display_start_wayland(void);

/* From now on Vulkan programs run under Khronos validation with synchronization checks, which
 * writes its findings to their standard output. Skips the test if the layer is missing. */
void display_validate_vulkan(void);
#define CHECK_VALID(process) display_check_valid(process, __FILE__, __LINE__)
bool display_check_valid(const struct process *process, const char *file, int line);

struct image *display_screenshot(void);
/* Returns the first screenshot of which `holds` is true. After a minute it saves the screen as
 * timeout.png and aborts the test, naming `what`. */
struct image *display_wait_until(bool (*holds)(const struct image *screen, void *context),
                                 void *context, const char *what);
/* Waits for one pixel to come within 1 of `colour`. */
struct image *display_wait_for_pixel(unsigned x, unsigned y, uint32_t colour);

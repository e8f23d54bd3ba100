/* Watches an X server's keys without grabbing any, so the game gets them all the same. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gg_keyboard;

/* NULL on failure, through gg_fail(). */
struct gg_keyboard *gg_keyboard_open(const char *display);
void gg_keyboard_close(struct gg_keyboard *keyboard);
/* Goes on to the next key that was pressed. False if there is none now. */
bool gg_keyboard_next_press(struct gg_keyboard *keyboard);
/* Whether that key bears this keysym, and whether one that does was down at that moment. */
bool gg_keyboard_pressed(const struct gg_keyboard *keyboard, uint32_t keysym);
bool gg_keyboard_is_down(const struct gg_keyboard *keyboard, uint32_t keysym);

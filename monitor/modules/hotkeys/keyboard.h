/* Watches an X server's keys without grabbing them, so the game still receives every key. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gg_keyboard;

/* NULL on failure, with the cause in gpugauge_last_error(). */
struct gg_keyboard *gg_keyboard_open(const char *display);
void gg_keyboard_close(struct gg_keyboard *keyboard);
/* Advances to the next key press. False if none is queued. */
bool gg_keyboard_next_press(struct gg_keyboard *keyboard);
/* Whether the current press is of a key with this keysym. */
bool gg_keyboard_pressed(const struct gg_keyboard *keyboard, uint32_t keysym);
/* Whether a key with this keysym was down at the time of the current press. */
bool gg_keyboard_is_down(const struct gg_keyboard *keyboard, uint32_t keysym);

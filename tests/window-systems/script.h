/* What wayland-game and present-game share. Both are run as
 *
 *     GAME FRAMES PERIOD_US [WORD...]
 *
 * A period of 0 means vsync. Otherwise frames start at that period, and replace each other. The
 * words choose what else the game does. For each answer of the window system it prints the swap's
 * number, from 0, and its time on CLOCK_MONOTONIC, or 0 if it was never shown. */
#pragma once

#include "common/base/macros.h"

#include <stdbool.h>
#include <time.h>

extern struct script {
    unsigned frames;
    uint64_t period_ns;
    char **words;
} script;

void script_read(int count, char **arguments);
bool script_says(const char *word);
/* Waits until the next frame is due, and draws it. */
void script_draw(void);
void script_print_answer(unsigned swap, uint64_t shown_ns);
uint64_t read_clock(clockid_t clock);
/* Ends the game with status 1 unless `holds`. */
void require(bool holds, const char *what);

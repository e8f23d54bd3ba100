/* Runs a real program under `gpugauge run` until its HUD is seen, and checks its log. */
#pragma once

#include "tests/support/display.h"

struct watched {
    const char *command;
    const char *api; /* as in the log's description */
    bool offline;    /* for a game that would look for updates */
    /* The picture is kept under this name in the build tree's screenshots/. */
    const char *picture;
    /* NULL for the X server's screen. */
    struct image *(*screenshot)(void);
};

/* Starts a display. The game will keep its settings in the scratch folder, and play no sound. */
void watch_prepare(const char *program);
/* Returns the ended `run`. */
struct process *watch_game(struct watched game);

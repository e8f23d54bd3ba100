/* A game's own use of the extensions that tell when images are shown: vk-game's --uses. */
#pragma once

#include "tests/games/vk/window.h"

struct pacing;

/* Adds what it needs to `gpu` and `settings`, before they are used. */
struct pacing *pacing_create(const char *name, struct gpu *gpu, struct window_settings *settings);
/* Presents the window, and then reads results or waits. */
void pacing_present(struct pacing *pacing, struct window *window);
/* Reads the remaining results, prints "N results", and frees `pacing`. */
void pacing_finish(struct pacing *pacing, const struct window *window);

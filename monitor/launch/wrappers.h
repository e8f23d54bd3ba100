/* Recognises wrapper programs in a game's command line that affect how the hooks are loaded. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The index of the word after gamescope's "--", or 0 if there is none. */
size_t gg_find_gamescope_command(char *const *command);
/* True if the command enters Steam's container. */
bool gg_enters_steam_container(char *const *command);

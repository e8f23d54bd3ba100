/* The variables that make a program load our hooks. */
#pragma once

#include "monitor/settings.h"

/* Calls `set` for each, with the whole new value. `socket_name` is NULL to leave that as it is. A
 * hook that is missing from this installation is said and left out. */
void gg_game_environment(const struct gg_settings *settings, const char *socket_name,
                         void (*set)(const char *name, const char *value));

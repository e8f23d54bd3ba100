/* The variables that make a program load our hooks. */
#pragma once

#include "monitor/config/settings.h"

/* Calls `set` for each, with the whole new value. `socket_name` is NULL to leave that as it is. A
 * hook that is missing from this installation is said and left out. */
void gg_game_environment(const struct gg_settings *settings, const char *socket_name,
                         void (*set)(const char *name, const char *value));
/* Sets them in this process, which is about to execute the command that this returns: `command`
 * itself, or a copy that carries the hooks through gamescope. */
char **gg_prepare_command(const struct gg_settings *settings, const char *socket_name,
                          char **command);

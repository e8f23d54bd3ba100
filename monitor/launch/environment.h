/* The variables that make a program load our hooks. */
#pragma once

#include "monitor/config/settings.h"

/* Calls `set` with each variable's complete new value. If `socket_name` is NULL, the socket's
 * variable is not set. A hook that is missing from this installation is skipped with a message. */
void gg_game_environment(const struct gg_settings *settings, const char *socket_name,
                         void (*set)(const char *name, const char *value));
/* Sets the variables in this process, and returns the command to execute: `command` itself, or a
 * copy that carries the hooks through gamescope. */
char **gg_prepare_command(const struct gg_settings *settings, const char *socket_name,
                          char **command);

/* The user's configuration folder. */
#pragma once

#include "common/base/macros.h"

/* Writes $XDG_CONFIG_HOME/gpugauge/NAME. False if the user has no such folder. */
bool gg_config_path(const char *name, char *path, size_t size);

#pragma once

#include <stdbool.h>

/* Runs an experiment on the one game that is drawing, waits, and prints its result. `selector` is
 * that of --game, or NULL. Returns the exit status. */
int gg_ctl_experiment(const char *selector, bool as_json);

/* Running from the launch options of a game store: Steam, Lutris or Heroic. Those are reused at
 * every start, and nobody sees our messages or exit status. */
#pragma once

#include <limits.h>
#include <stdbool.h>

bool gg_started_by_store(void);
/* Writes $XDG_STATE_HOME/gpugauge/NAME, and makes that folder. False if the user has none. */
bool gg_state_path(const char *name, char path[PATH_MAX]);
/* From now on, our messages also go to a file in that folder. */
void gg_save_messages(void);

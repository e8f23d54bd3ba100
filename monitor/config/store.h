/* Running from the launch options of a game store: Steam, Lutris or Heroic. The same options are
 * used at every start, and the user sees neither our messages nor our exit status. */
#pragma once

#include <stdbool.h>

bool gg_started_by_store(void);
/* From now on, our messages also go to a file in gg_state_path()'s folder. */
void gg_save_messages(void);

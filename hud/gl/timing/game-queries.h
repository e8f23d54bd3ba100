/* Ends our active queries when the game needs their target, and hides them from glGetQueryiv. */
#pragma once

#include "hud/gl/swap.h"

/* Records that this platform's contexts may have our queries active. */
void gg_game_queries_watch(const struct gg_gl_platform *platform);
/* Ends our queries in the current context. Call when the monitor has gone. */
void gg_game_queries_end_ours(void);
/* Ends our queries in a context that is about to be destroyed, if it is current. */
void gg_game_queries_end_ours_in(void *handle);

/* Keeps our active queries out of the game's way, and out of its sight. */
#pragma once

#include "hud/gl/swap.h"

/* From now on this platform's contexts may have queries of ours active. */
void gg_game_queries_watch(const struct gg_gl_platform *platform);
/* Ends ours in the current context, once there is no monitor. */
void gg_game_queries_end_ours(void);
/* Ends ours in a context that is about to be destroyed, if it is current. */
void gg_game_queries_end_ours_in(void *handle);

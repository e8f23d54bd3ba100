/* Ends our active queries when the game needs their target or releases their context, and hides
 * them from glGetQueryiv. */
#pragma once

#include "hud/gl/swap.h"

/* Records that this platform's contexts may have our queries active. */
void gg_game_queries_watch(const struct gg_gl_platform *platform);
/* Ends our queries in the current context. Their frame gets no values from them. */
void gg_game_queries_end_ours(void);
/* Ends our queries in a context that is about to be destroyed, if it is current. */
void gg_game_queries_end_ours_in(void *handle);
/* Call before the game makes the context `handle` current, or none if that is NULL. If the result
 * is true, call gg_game_queries_end_switch() afterwards. Both preserve errno. */
bool gg_game_queries_begin_switch(void *handle);
/* `bound` says that the game's call succeeded and made a context current. */
void gg_game_queries_end_switch(bool bound);

/* Brings the calls of a game that links to OpenGL to our hidden hooks, by writing wrappers into
 * the global offset table (GOT) of each object that imports such a function. Unlike an exported
 * symbol, this leaves variables alone, and keeps the function that the loader chose. */
#pragma once

#include <stdbool.h>

/* These preserve errno. An import that cannot be redirected counts as a bypass of its hook. */

/* Call when a context has been created. It may wait for another thread's dlopen(). */
void gg_imports_redirect_all(void);
/* Call in the game's dlsym(), which would wait as well. Does nothing before the first context. */
void gg_imports_redirect_library(void *handle);
/* Call once for each frame. True if an import was without its wrapper since the last call. It never
 * waits for a dlopen(), whose constructors may in turn wait for this frame. */
bool gg_imports_missed_calls(void);

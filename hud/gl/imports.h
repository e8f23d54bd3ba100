/* Brings the calls of a game that links to OpenGL to our hidden hooks, by writing wrappers into
 * the global offset table (GOT) of each object that imports such a function. Unlike an exported
 * symbol, this leaves variables alone, and keeps the function that the loader chose. */
#pragma once

#include <stdbool.h>

/* Redirects the objects loaded since the last call. True if there were any with such imports, whose
 * calls went unseen until now. An import that cannot be redirected counts as a bypass of its hook.
 * Preserves errno. */
bool gg_imports_redirect(void);

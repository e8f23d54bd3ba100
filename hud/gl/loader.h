/* Our own questions to the dynamic loader. They load nothing, and leave nothing for dlerror(). */
#pragma once

#include "hud/gl/hooks.h"

#include <stdbool.h>

/* What a game that links to `name` would call without us, or NULL. */
gg_function *gg_loader_find_next(const char *name);
/* The function in the system's GLX or EGL library, past all hooks. NULL if that is not loaded. */
gg_function *gg_loader_find_system(const char *name);
/* The function in that library or one that it needs. NULL if that is not loaded. */
gg_function *gg_loader_find_in(const char *library, const char *name);
/* Keeps the library of this function loaded, since we go on pointing into it. */
void gg_loader_pin(gg_function *function);
/* Grows whenever a library is loaded. */
uint64_t gg_loader_load_count(void);
/* True if the game, or a library of its own, links to a function whose name starts so. */
bool gg_loader_is_imported(const char *name);

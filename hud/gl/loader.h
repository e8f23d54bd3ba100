/* Our own questions to the dynamic loader. They load nothing, and leave nothing for dlerror(). */
#pragma once

#include "hud/gl/hooks.h"

/* What a game that links to `name` would call without us, or NULL. */
gg_function *gg_loader_find_next(const char *name);
/* The function in the system's GLX or EGL library, past all hooks. NULL if that is not loaded. */
gg_function *gg_loader_find_system(const char *name);
/* Keeps the library of this function loaded, since we go on pointing into it. */
void gg_loader_keep(gg_function *function);

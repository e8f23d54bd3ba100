/* Our own lookups in the dynamic loader. They load no library, and leave no error for dlerror(). */
#pragma once

#include "hud/gl/hooks.h"

#include <stdbool.h>

/* What a game that links to `name` would call without us, or NULL. */
gg_function *gg_loader_find_next(const char *name);
/* Finds `name` in the system's GLX or EGL library, bypassing all hooks. NULL if not loaded. */
gg_function *gg_loader_find_system(const char *name);
/* Finds `name` in `library` or its dependencies. NULL if the library is not loaded. */
gg_function *gg_loader_find_in(const char *library, const char *name);
/* What lazy binding would give the object of this dlopen() handle for `name`. NULL if unsure. */
gg_function *gg_loader_find_import(void *handle, const char *name);
/* True for the libraries that implement OpenGL. */
bool gg_loader_is_system_gl(const char *path);
/* Prevents the library of `function` from being unloaded, since we keep the pointer. */
void gg_loader_pin(gg_function *function);
/* Grows whenever a library is loaded. */
uint64_t gg_loader_load_count(void);
/* True if any loaded object except the system's OpenGL libraries has `name` in its dynamic string
 * table, which means that it probably imports a function whose name contains `name`. */
bool gg_loader_is_imported(const char *name);

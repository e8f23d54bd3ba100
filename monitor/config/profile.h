/* A profile file, and its last good settings. */
#pragma once

#include "monitor/config/settings.h"

#include <limits.h>
#include <sys/stat.h>

#define GG_PROFILE_VERSION 1

struct gg_profile {
    char path[PATH_MAX];     /* empty if there is none to look for */
    struct stat file_status; /* zeroed while the file is absent */
    struct gg_settings_scope scope;
    char first_error[256]; /* the first in the file as it stands, or empty */
};

/* `name` is a path if it has a slash, and otherwise names a file of the user's. */
void gg_profile_init(struct gg_profile *profile, const char *name);
/* The user's profile for a program, with or without its .exe, in any case. */
void gg_profile_init_for_program(struct gg_profile *profile, const char *program);
void gg_profile_finish(struct gg_profile *profile);
/* Reloads the file if it has changed, and prints each error. True if it has changed. `options` ends
 * with NULL and lists the valid keys; `flags` may name a metric file that the values refer to. */
bool gg_profile_refresh(struct gg_profile *profile, const struct gg_option *const *options,
                        const struct gg_settings *flags);

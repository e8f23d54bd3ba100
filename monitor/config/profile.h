/* A profile file. While the file has errors, its last valid settings stay in effect. */
#pragma once

#include "monitor/config/settings.h"

#include <limits.h>
#include <sys/stat.h>

#define GG_PROFILE_VERSION 1

struct gg_profile {
    char path[PATH_MAX];     /* empty if no file applies */
    struct stat file_status; /* at the last read; zeroed if the file is absent */
    struct gg_settings_scope scope;
    char first_error[256]; /* in the current file, or empty */
};

/* `name` is a path if it has a slash, and otherwise a file in the user's profiles folder. */
void gg_profile_init(struct gg_profile *profile, const char *name);
/* Finds the user's profile for a program. The profile's file name may omit .exe, differ in case or
 * be a glob. */
void gg_profile_init_for_program(struct gg_profile *profile, const char *program);
/* True if any of the user's profiles has this section. */
bool gg_profiles_have_section(const char *section);
void gg_profile_finish(struct gg_profile *profile);
/* Reloads the file if it has changed, and prints each error. True if it has changed. `options` ends
 * with NULL and lists the valid keys; `flags` may name a metric file that the values refer to. */
bool gg_profile_refresh(struct gg_profile *profile, const struct gg_option *const *options,
                        const struct gg_settings *flags);

/* The names of the files that a run leaves. Failure is through gg_fail(). */
#pragma once

#include "monitor/game/game.h"

/* Copies a path that the user gave, with "~/" at its start made the home folder. */
int gg_expand_path(const char *text, char path[PATH_MAX]);
/* A pipe, a device or a name for a descriptor: no other file belongs beside it. */
bool gg_is_stream(const char *path);
/* What fails here shows when the file is created. */
void gg_make_parent_folders(char *path);
/* True if PATH.json exists, as it does beside a log. */
bool gg_has_description(const char *path);
/* Creates a new file for writing, OUT/PROGRAM_DATE_TIME`suffix`, and the folder if need be. It
 * numbers the name if that is taken. Under a store, the state folder stands in for an OUT that
 * cannot be written. Returns its descriptor. */
int gg_create_output(const struct gg_game *game, const char *suffix, char path[PATH_MAX]);
/* The same for a name of the caller's: `stem`, perhaps a number, and `suffix`. */
int gg_create_numbered(const char *stem, const char *suffix, char path[PATH_MAX]);

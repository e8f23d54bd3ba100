/* Saves a file whole or not at all. The content goes to a temporary *.part file in the same folder,
 * which is then renamed. So a watcher never sees half a file, and a failed write keeps the old one.
 *
 * Begin a save, write to its `stream`, then commit or cancel. Failure is through gg_fail(), and
 * leaves nothing to clean up. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

struct gg_save {
    FILE *stream;
    char path[PATH_MAX];      /* the file's final name */
    char temporary[PATH_MAX]; /* "" if `stream` is a pipe or device */
    /* Set only for a new file, which is renumbered if its name is taken before the commit. */
    const char *suffix;
    char stem[PATH_MAX];
};

/* Replaces whatever has the name `path`. A regular file's permissions are kept. */
int gg_save_begin_replacing(struct gg_save *save, const char *path);
/* For a path that the user gave. Like fopen(), follows symbolic links, refuses a read-only file,
 * and writes straight to a pipe or device. */
int gg_save_begin_named(struct gg_save *save, const char *path);
/* Never replaces a file: takes a name as gg_create_numbered() does. `suffix` is not copied. */
int gg_save_begin_new(struct gg_save *save, const char *stem, const char *suffix);

/* Fails if any write to the stream failed, or if the caller's own code did: `complete` is false. */
int gg_save_commit(struct gg_save *save, bool complete);
void gg_save_cancel(struct gg_save *save);

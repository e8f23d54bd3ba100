/* Names and opens a log's file, without overwriting a user's data unless told to. */
#pragma once

#include "monitor/game/game.h"

/* Fails if the file of --log has data. With --overwrite, empties it instead, so that the old log
 * cannot be mistaken for this run's if the game never draws. */
int gg_log_file_prepare(struct gg_session *session);

/* These two return a file descriptor and set `path`, or return gg_fail(). */

/* Opens the file of --log, or else a new file in the output folder. */
int gg_log_file_open_default(struct gg_game *game, char path[PATH_MAX]);
/* Opens the file `name`, or a new file in the output folder if `name` is empty. */
int gg_log_file_open(struct gg_game *game, const char *name, char path[PATH_MAX]);

/* New files that gpugauge names itself: OUT/PROGRAM_DATE_TIME`suffix`, numbered if that name is
 * taken. The folder is created if need be. Under a game store, the state folder replaces an OUT
 * that cannot be written. Failure is through gg_fail(). */
#pragma once

#include "common/tool/save.h"
#include "monitor/game/game.h"

/* For a file that grows, such as a log. Returns its descriptor. */
int gg_create_output(const struct gg_game *game, const char *suffix, char path[PATH_MAX]);
/* For a file that is saved whole. */
int gg_begin_output(const struct gg_game *game, const char *suffix, struct gg_save *save);

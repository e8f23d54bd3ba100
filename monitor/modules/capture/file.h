/* The files of docs/capture.md. Failure is through gg_fail(). */
#pragma once

#include "monitor/game/game.h"

/* All of a capture that the monitor knows by itself, while the frame's values are at hand. */
json_t *gg_capture_describe(const struct gg_game *game, const struct gg_frame *frame,
                            const struct gpugauge_value *values, const char *cause);
/* Adds what the game sent to `description`, and saves it. `present` is the frame's. */
int gg_capture_save(const struct gg_game *game, json_t *description, const struct gg_capture *sent,
                    const struct gg_present *present, bool has_image, char path[PATH_MAX]);
int gg_screenshot_save(const struct gg_game *game, const struct gg_capture *sent,
                       char path[PATH_MAX]);

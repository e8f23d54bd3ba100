/* Saves captures and screenshots (docs/user/capture.md). Errors are reported with gg_fail(). */
#pragma once

#include "monitor/game/game.h"

/* The capture's metadata and metrics. Call it from the `frame` hook, while `values` are valid. */
json_t *gg_capture_describe(const struct gg_game *game, const struct gg_frame *frame,
                            const struct gpugauge_value *values, const char *cause);
/* Adds the game's command tree and image to `description`, and saves it. `present` is the captured
 * frame's present event. */
int gg_capture_save(const struct gg_game *game, json_t *description, const struct gg_capture *sent,
                    const struct gg_present *present, bool has_image, char path[PATH_MAX]);
int gg_screenshot_save(const struct gg_game *game, const struct gg_capture *sent,
                       char path[PATH_MAX]);

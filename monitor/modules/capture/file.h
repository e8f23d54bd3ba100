/* Saves captures and screenshots (docs/user/capture.md). That can take seconds, in which the games'
 * events must still be read, so each file has a copy of its contents and a thread of its own. */
#pragma once

#include "monitor/game/game.h"
#include "monitor/modules/capture/history.h"

/* What the game has sent for a request. */
struct gg_captured_frame {
    const struct gg_capture *sent;
    const struct gg_pass_history *history;
    struct gg_present present;
    uint32_t link_frame;
    uint32_t frame_offset;   /* the game's frame number minus the link's */
    uint32_t other_presents; /* that count in the same frame of the game */
    bool has_image, is_vulkan;
};

struct gg_capture_file;

/* These begin to save a file. They take over `description` and `nodes`, and return NULL after
 * gg_fail(). */
struct gg_capture_file *gg_capture_save(const struct gg_game *game, json_t *description,
                                        const struct gg_captured_frame *captured);
/* For a frame that was timed by pass alone. */
struct gg_capture_file *gg_capture_save_passes(const struct gg_game *game, json_t *description,
                                               struct gg_nodes nodes);
struct gg_capture_file *gg_screenshot_save(const struct gg_game *game,
                                           const struct gg_capture *sent);

bool gg_capture_file_is_done(const struct gg_capture_file *file);
/* Waits until the file is done, and frees it. Gives its path, or gg_fail(). */
int gg_capture_file_finish(struct gg_capture_file *file, char path[PATH_MAX]);

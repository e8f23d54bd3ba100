/* What triggers do when they fire, in order: files first, then the command, then the game's end. */
#pragma once

#include "monitor/game/game.h"
#include "monitor/modules/triggers/trigger.h"

/* Starts zeroed. */
struct gg_firings {
    struct gg_firing *waiting; /* for their files or their command */
    size_t count;
    bool quitting;
    uint64_t kill_ns; /* when a game that was told to quit is killed, or 0 */
};

/* `frame` and its `values` are NULL when it is fired by hand. All that can be done is; if something
 * cannot, it returns gg_fail() with the causes. */
int gg_trigger_fire(struct gg_firings *firings, struct gg_game *game,
                    const struct gg_trigger *trigger, const struct gg_frame *frame,
                    const struct gpugauge_value *values);
void gg_firings_advance(struct gg_firings *firings, struct gg_game *game, uint64_t now_ns);
/* For a game that has ended: starts the commands that still wait. */
void gg_firings_finish(struct gg_firings *firings, struct gg_game *game);

int gg_quit_game(struct gg_firings *firings, struct gg_game *game);
/* The first failure's status stays. */
void gg_fail_run(struct gg_session *session, int exit_status);
/* Writes "fps = 12.5, gpu_busy_ms = unknown". `values` may be NULL. */
void gg_trigger_describe_inputs(const struct gg_trigger *trigger,
                                const struct gpugauge_value *values, char *text, size_t size);

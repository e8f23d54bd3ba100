/* One attached process: its links, its frames and metrics, and the modules that work on them. */
#pragma once

#include "monitor/frames/threads.h"
#include "monitor/game/ending.h"
#include "monitor/game/link.h"
#include "monitor/game/metrics.h"
#include "monitor/game/session.h"
#include "monitor/panel/panel.h"
#include "monitor/system/processes.h"

#include <jansson.h>

/* How long a process may take to obey SIGTERM. */
#define GG_QUIT_TIMEOUT_NS (5 * GG_SECOND)

struct gg_drops {
    uint64_t frames;
    uint64_t events;
    uint64_t invalid_events;
};

struct gg_game {
    struct gg_game *next;
    struct gg_session *session;
    int32_t pid; /* 0 if the game is in a PID namespace that we cannot see */
    char program[sizeof((struct gg_hello){0}.program)];
    struct gg_settings settings;
    struct gg_profile profile;

    struct gg_link *links;
    struct gg_link *presenter;        /* the link whose presents are the frames; NULL before any */
    struct gpugauge_machine *machine; /* these two are NULL before the first present */
    struct gg_game_metrics *metrics;
    struct gg_threads *threads;
    char set[GG_ITEM_SIZE]; /* the metric set's name, or empty if only --metrics are chosen */

    uint64_t next_frame; /* the number of frames so far, lost ones included */
    uint64_t lost_frames;
    bool idle; /* nothing was presented for a while */
    bool several_windows;
    bool wants_early_tick; /* set by a module's `tick` hook */
    const char *log_path;  /* while a log is being written */
    bool log_failed;       /* a log of it could not be created, or was cut short */

    /* From --warmup and --duration; 0 leaves that end open. See gg_game_measures(). */
    uint64_t measured_from_ns, measured_until_ns;
    struct gg_drops warmup_drops;
    bool duration_over; /* it drew until the end, so what it does on quitting is no failure */
    bool owes_frames;   /* closing its window no longer stops the open frame's clock */

    struct gg_process_handle process;
    struct gg_fate fate;
    bool told_to_quit; /* by gg_game_quit() */
    uint64_t told_to_quit_ns;
    bool killed;
    struct gg_ending ending; /* for `detach` */

    char notice[PATH_MAX + 200]; /* from gg_game_notify() */
    uint64_t notice_ns;
    struct gg_banner banner; /* for the HUD, while an override is on */

    struct gg_frame_pipeline *pipeline; /* private to monitor/game/pipeline.c */
    void **module_states;
    unsigned generation; /* session->generation when the profiles were last applied */
    uint64_t profile_checked_ns;
};

/* For modules */

/* The device that the game renders on, or NULL. */
const struct gg_device *gg_game_device(const struct gg_game *game);
/* "DXVK", "vkd3d", "WineD3D" or "Zink", or NULL if the game calls the API itself. */
const char *gg_game_translator(const struct gg_game *game);
/* True if the game's API gives only the start and end of a frame's GPU work, and no busy time. */
bool gg_game_has_spans_only(const struct gg_game *game);
/* Where the frames' screen times come from: enum gg_display_source, as the game wrote it. */
uint32_t gg_game_display_source(const struct gg_game *game);
/* A short reason why none of the game's frames can have this field, or NULL if they can. */
const char *gg_game_missing_reason(const struct gg_game *game, enum gg_field field);
struct gg_drops gg_game_drops(const struct gg_game *game);
/* False for a frame that begins in the warm-up or after the duration. It belongs in no figure. */
bool gg_game_measures(const struct gg_game *game, const struct gg_frame *frame);
/* True from when a present is overdue until a later frame has arrived. */
bool gg_game_frame_is_overdue(const struct gg_game *game);
/* The metrics' values over the last half second. `game->metrics` must not be NULL. */
const struct gpugauge_value *gg_game_recent_values(struct gg_game *game);
/* Makes the modules request their metrics again before the next frame. */
void gg_game_invalidate_metrics(struct gg_game *game);
/* Finishes the frames that are still waiting for samples. Does nothing inside a `frame`
 * or `frame_timed` hook. */
void gg_game_flush(struct gg_game *game);
/* Sets a one-line notice. The HUD shows it for a few seconds, and `ctl` gets it as its answer. */
void gg_game_notify(struct gg_game *game, const char *format, ...) GG_PRINTF(2, 3);
/* Ends the game on purpose: SIGTERM now, and SIGKILL 5 s later. Its death is then no failure, and
 * its ending is "stopped" unless it hangs already or crashes. Returns 0 or gg_fail(). */
int gg_game_quit(struct gg_game *game);
/* Runs an action as `ctl` would. Returns 0 or gg_fail(). */
int gg_game_run_action(struct gg_game *game, const char *name, const char *argument);

/* For the server */

/* NULL on failure, or with errno ECANCELED if the allow and skip lists exclude the program. */
struct gg_game *gg_game_create(struct gg_session *session, int32_t pid,
                               const struct gg_hello *hello);
/* Finishes the game's frames and detaches the modules. */
void gg_game_destroy(struct gg_game *game);
/* Answers the link's hello. On success the game owns the link. */
int gg_game_add_link(struct gg_game *game, struct gg_link *link);
void gg_game_close_link(struct gg_link *link);
/* True once no link is open. */
bool gg_game_is_over(const struct gg_game *game);
/* Returns true if the next tick should come early, because events or markers arrive quickly. */
bool gg_game_tick(struct gg_game *game, uint64_t now_ns);
/* The game's entry in `ctl list --json`. */
json_t *gg_game_describe(struct gg_game *game);

/* The log module: starts and stops a game's log. */
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/tool/files.h"
#include "common/tool/json.h"
#include "common/tool/message.h"
#include "monitor/game/output.h"
#include "monitor/game/pipeline.h"
#include "monitor/game/stall.h"
#include "monitor/modules/log/file.h"
#include "monitor/modules/log/writer.h"

#include <errno.h>
#include <string.h>

static const struct gg_log_writer_format *const formats[] = {&gg_own_log_format,
                                                             &gg_mangohud_log_format};

struct logger {
    struct gg_log_writer *log;
    bool wanted_by_settings; /* `ctl log` overrides the setting until the setting changes */
    bool start_pending;
};

static const struct gg_log_writer_format *find_format(const char *name)
{
    const char *names[GG_COUNT(formats)];
    for (size_t i = 0; i < GG_COUNT(formats); i++)
        names[i] = formats[i]->name;
    int index = gg_choose_word(name, names, GG_COUNT(names));
    return index < 0 ? NULL : formats[index];
}

static const struct gg_log_writer_format *chosen_format(const struct gg_game *game)
{
    return find_format(gg_settings_text(&game->settings, "log.format", formats[0]->name));
}

static int check_format(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return find_format(value) ? 0 : -1;
}

static int check_path(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    char path[PATH_MAX];
    return *value ? gg_expand_path(value, path) : gg_fail(EINVAL, "the path is empty");
}

static const struct gg_option options[] = {
    {"log", "log", "FILE", "write a row per frame to FILE", .check = check_path},
    {"overwrite", "overwrite", NULL, "let --log replace a file", .check = NULL},
    {"log.auto", "auto-log", NULL, "log each game to a new file in the output folder",
     .check = gg_check_switch},
    {"log.format", "log-format", "NAME", "gpugauge, or mangohud", .check = check_format},
    {"output.folder", "out", "DIR", "where files go that gpugauge names", .check = check_path},
};

static int start(struct gg_game *game, struct logger *logger, int file, const char *path)
{
    logger->start_pending = false;
    logger->log = file < 0 ? NULL : gg_log_writer_create(game, chosen_format(game), file, path);
    game->log_path = logger->log ? logger->log->path : NULL;
    return logger->log ? 0 : -1;
}

static bool is_wanted(const struct gg_settings *settings)
{
    return gg_settings_text(settings, "log", NULL) ||
           gg_settings_switch(settings, "log.auto", false);
}

/* A `run` whose flags ask for a log must not succeed without a whole one. A profile's standing wish
 * for logs does not count, since it applies to every command. */
static bool is_run_for_log(struct gg_session *session)
{
    const struct gg_settings flags = {.scopes[GG_SCOPE_FLAGS] = &session->flags};
    return gg_session_has_command(session) && is_wanted(&flags);
}

static void doubt_run(struct gg_game *game, const char *cause)
{
    if (is_run_for_log(game->session))
        gg_session_doubt(game->session, "the log of %s %s", game->program, cause);
}

static void close_log(struct gg_game *game, struct logger *logger, struct gg_ending ending)
{
    struct gg_log_writer *log = logger->log;
    *logger = (struct logger){.wanted_by_settings = logger->wanted_by_settings};
    game->log_path = NULL;
    if (!log)
        return;
    struct gg_frame stall;
    if (ending.kind == GG_ENDING_HANG && gg_stall_find(game, &stall))
        gg_log_writer_add_frame(log, &stall, gg_stall_read_values(game, &stall));
    if (!gg_log_writer_close(log, ending)) {
        game->log_failed = true;
        doubt_run(game, "could not be written whole");
    } else if (ending.kind == GG_ENDING_LOST_LINK || game->lost_frames > log->drops_before.frames) {
        doubt_run(game, "lacks frames");
    } else if (gg_ending_is_failure(&ending) && !(log->regular && log->format->described)) {
        doubt_run(game, "has no description to tell that the game did not end well");
    } else if (log->flags & GG_FRAME_OVERRIDE && !log->format->described) {
        doubt_run(game, "lacks the frames that had an override");
    }
    game->session->frames_logged += log->timed_frames;
    gg_log_writer_destroy(log);
}

/* Ends the log of a game that goes on. */
static void stop(struct gg_game *game, struct logger *logger)
{
    struct gg_frame stall;
    /* A stall's row must come last, so the frames before it cannot wait for their GPU times. */
    if (logger->log && gg_stall_find(game, &stall))
        gg_assembler_deliver(game->presenter->assembler, UINT64_MAX);
    gg_game_flush(game);
    close_log(game, logger, gg_ending_of(game));
}

static void configure(struct gg_game *game, void *state)
{
    struct logger *logger = state;
    bool wanted = is_wanted(&game->settings);
    if (wanted == logger->wanted_by_settings)
        return;
    logger->wanted_by_settings = wanted;
    logger->start_pending = wanted && !logger->log;
    if (!wanted)
        stop(game, logger);
}

static void request_metrics(struct gg_game *game, void *state, struct gg_game_metrics *metrics)
{
    struct logger *logger = state;
    gg_game_metrics_add_list(metrics, chosen_format(game)->metrics);
    if (logger->log)
        gg_log_writer_request_metrics(logger->log, metrics);
}

static void metrics_started(struct gg_game *game, void *state)
{
    struct logger *logger = state;
    if (!logger->start_pending)
        return;
    char path[PATH_MAX];
    int file = gg_log_file_open_default(game, path);
    if (start(game, logger, file, path) < 0) {
        gg_game_notify(game, "%s", gpugauge_last_error());
        gg_message("%s; %s goes on without a log", game->notice, game->program);
        game->log_failed = true;
        doubt_run(game, "could not be created");
    }
}

static void add_frame(struct gg_game *game, void *state, const struct gg_frame *frame,
                      const struct gpugauge_value *values)
{
    struct logger *logger = state;
    if (logger->log && gg_game_measures(game, frame))
        gg_log_writer_add_frame(logger->log, frame, values);
    else if (logger->log && logger->log->frames == 0)
        logger->log->drops_before = gg_game_drops(game);
}

static void tick(struct gg_game *game, void *state, uint64_t now_ns)
{
    (void)now_ns;
    struct logger *logger = state;
    if (logger->log && !gg_log_writer_flush(logger->log)) {
        gg_game_notify(game, "%s", logger->log->error);
        close_log(game, logger, gg_ending_plain(GG_ENDING_LOST_LINK));
    }
}

static void list(struct gg_game *game, void *state, json_t *entry)
{
    (void)state;
    json_object_set_new(entry, "log", gg_json_text(game->log_path));
}

static void detach(struct gg_game *game, void *state)
{
    close_log(game, state, game->ending);
}

static void session_end(struct gg_session *session)
{
    gg_log_settle_endings(session->command_status != 0);
    if (is_run_for_log(session) && !session->frames_logged)
        gg_session_doubt(session, "no frame was timed for the log");
}

static int start_action(struct gg_game *game, struct logger *logger, const char *name)
{
    gg_frame_pipeline_update_metrics(game);
    if (logger->log)
        return gg_fail(EBUSY, "it is logging to %s already", logger->log->path);
    if (!game->metrics)
        return gg_fail(EAGAIN, "it has not drawn yet");
    gg_game_flush(game);
    char path[PATH_MAX];
    int file = gg_log_file_open(game, name, path);
    if (start(game, logger, file, path) < 0)
        return -1;
    gg_game_notify(game, "logging to %s", path);
    return 0;
}

static int stop_action(struct gg_game *game, struct logger *logger)
{
    if (!logger->log)
        return gg_fail(EINVAL, "it is not logging");
    char path[PATH_MAX];
    memcpy(path, logger->log->path, sizeof path);
    stop(game, logger);
    gg_game_notify(game, "log saved: %s", path);
    return 0;
}

static int log_action(struct gg_game *game, void *state, const char *argument)
{
    enum {
        STOP,
        START,
        TOGGLE
    };
    static const char *const words[] = {[STOP] = "stop", [START] = "start", [TOGGLE] = "toggle"};
    struct logger *logger = state;
    if (gg_starts_with(argument, "start "))
        return start_action(game, logger, argument + strlen("start "));
    int word = *argument ? gg_choose_word(argument, words, GG_COUNT(words)) : TOGGLE;
    if (word < 0)
        return -1;
    bool starting = word == TOGGLE ? !logger->log : word == START;
    return starting ? start_action(game, logger, "") : stop_action(game, logger);
}

static const struct gg_action actions[] = {
    {"log", "[start [FILE]|stop|toggle]", "start or stop a log", log_action},
};

const struct gg_module gg_log_module = {
    .options = options,
    .option_count = GG_COUNT(options),
    .actions = actions,
    .action_count = GG_COUNT(actions),
    .state_size = sizeof(struct logger),
    .prepare = gg_log_file_prepare,
    .configure = configure,
    .request_metrics = request_metrics,
    .metrics_started = metrics_started,
    .frame = add_frame,
    .tick = tick,
    .list = list,
    .detach = detach,
    .session_end = session_end,
};

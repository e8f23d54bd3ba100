#include "monitor/modules/log/file.h"

#include "common/base/error.h"
#include "common/tool/files.h"
#include "common/tool/message.h"
#include "monitor/config/store.h"
#include "monitor/game/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* An empty file, such as mktemp creates, may be overwritten without --overwrite. */
static bool holds_data(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

int gg_log_file_prepare(struct gg_session *session)
{
    const char *name = gg_settings_text(&session->settings, "log", NULL);
    char path[PATH_MAX], description[PATH_MAX + 8];
    if (!name || gg_expand_path(name, path) < 0 || !holds_data(path))
        return 0;
    if (!gg_settings_switch(&session->settings, "overwrite", false))
        return gg_started_by_store()
                   ? 0
                   : gg_fail(EEXIST, "%s exists; choose another name, or add --overwrite", path);
    snprintf(description, sizeof description, "%s.json", path);
    if (truncate(path, 0) == 0)
        unlink(description);
    return 0;
}

static int open_named(const char *path, bool overwrite)
{
    bool reusable = access(path, F_OK) == 0 && !holds_data(path);
    int flags = reusable ? 0 : O_CREAT | (overwrite ? O_TRUNC : O_EXCL);
    /* With O_NONBLOCK, opening a FIFO that has no reader fails instead of blocking the monitor. */
    int file = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | flags, 0666);
    if (file < 0)
        return gg_fail(errno, "cannot create %s: %s", path, strerror(errno));
    fcntl(file, F_SETFL, 0);
    return file;
}

/* Creates a new file named like `path`, with `infix` and, if needed, a number before the extension.
 * Updates `path`. */
static int create_variant(const char *infix, char path[PATH_MAX])
{
    const char *dot = strrchr(basename(path), '.');
    char stem[PATH_MAX + 200], suffix[NAME_MAX + 1];
    snprintf(suffix, sizeof suffix, "%s", dot ? dot : "");
    snprintf(stem, sizeof stem, "%.*s%s", (int)(strlen(path) - strlen(suffix)), path, infix);
    return gg_create_numbered(stem, suffix, "", path);
}

/* The first process to draw gets the name given with --log, and later ones get run.PROGRAM-PID.csv.
 * A store such as Steam passes the same name at every launch, so there the first process gets
 * run-2.csv if run.csv exists. */
static int open_log_flag_path(struct gg_game *game, const char *name, char path[PATH_MAX])
{
    if (gg_expand_path(name, path) < 0)
        return -1;
    if (game->session->logs_named++ == 0) {
        const bool overwrite = gg_settings_switch(&game->settings, "overwrite", false);
        if (gg_started_by_store()) {
            gg_make_parent_folders(path);
            if (!overwrite && (holds_data(path) || gg_has_description(path)))
                return create_variant("", path);
        }
        int file = open_named(path, overwrite);
        if (file >= 0 || errno != EEXIST)
            return file;
    } else if (gg_is_stream(path)) {
        return gg_create_output(game, ".csv", path);
    }
    char infix[sizeof game->program + 16];
    snprintf(infix, sizeof infix, ".%s-%d", game->program, game->pid);
    return create_variant(infix, path);
}

int gg_log_file_open_default(struct gg_game *game, char path[PATH_MAX])
{
    const char *name = gg_settings_text(&game->settings, "log", NULL);
    if (!name)
        return gg_create_output(game, ".csv", path);
    int file = open_log_flag_path(game, name, path);
    if (file >= 0 || !gg_started_by_store())
        return file;
    gg_message("%s; the log takes another name", gpugauge_last_error());
    file = gg_create_output(game, ".csv", path);
    if (file >= 0)
        gg_game_notify(game, "logging to %s", path);
    return file;
}

int gg_log_file_open(struct gg_game *game, const char *name, char path[PATH_MAX])
{
    if (gg_expand_path(name, path) < 0)
        return -1;
    return *name ? open_named(path, false) : gg_create_output(game, ".csv", path);
}

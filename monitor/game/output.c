#include "monitor/game/output.h"

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/tool/message.h"
#include "monitor/config/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MAX_NUMBER 10000

static int fail_length(const char *path)
{
    return gg_fail(ENAMETOOLONG, "the path %.100s... is too long", path);
}

int gg_expand_path(const char *text, char path[PATH_MAX])
{
    const char *home = gg_starts_with(text, "~/") ? getenv("HOME") : NULL;
    if (snprintf(path, PATH_MAX, "%s%s", home ? home : "", home ? text + 1 : text) >= PATH_MAX)
        return fail_length(text);
    return 0;
}

bool gg_is_stream(const char *path)
{
    struct stat status;
    return gg_starts_with(path, "/dev/std") || gg_starts_with(path, "/dev/fd/") ||
           gg_starts_with(path, "/proc/") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

bool gg_has_description(const char *path)
{
    char description[PATH_MAX + sizeof ".json"];
    snprintf(description, sizeof description, "%s.json", path);
    return access(description, F_OK) == 0;
}

int gg_create_numbered(const char *stem, const char *suffix, char path[PATH_MAX])
{
    for (unsigned number = 1; number <= MAX_NUMBER; number++) {
        char mark[16] = "";
        if (number > 1)
            snprintf(mark, sizeof mark, "-%u", number);
        if (snprintf(path, PATH_MAX, "%s%s%s", stem, mark, suffix) >= PATH_MAX)
            return fail_length(stem);
        errno = EEXIST;
        if (gg_has_description(path))
            continue;
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0)
            return file;
        if (errno != EEXIST)
            break;
    }
    return gg_fail(errno, "cannot create %s: %s", path, strerror(errno));
}

void gg_make_parent_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

static int create_in_output_folder(const struct gg_game *game, const char *name, const char *suffix,
                                   char path[PATH_MAX])
{
    char folder[PATH_MAX], stem[PATH_MAX];
    if (gg_expand_path(gg_settings_text(&game->settings, "output.folder", ""), folder) < 0)
        return -1;
    if (snprintf(stem, sizeof stem, "%s%s%s", folder, *folder ? "/" : "", name) >= (int)sizeof stem)
        return fail_length(folder);
    gg_make_parent_folders(stem);
    return gg_create_numbered(stem, suffix, path);
}

int gg_create_output(const struct gg_game *game, const char *suffix, char path[PATH_MAX])
{
    char date[32], name[sizeof game->program + sizeof date], stem[PATH_MAX];
    struct tm local;
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%d_%H-%M-%S", localtime_r(&now, &local));
    snprintf(name, sizeof name, "%s_%s", game->program, date);
    const int file = create_in_output_folder(game, name, suffix, path);
    if (file >= 0 || !gg_started_by_store() || !gg_state_path(name, stem))
        return file;
    gg_message("%s; trying gpugauge's own folder", gpugauge_last_error());
    return gg_create_numbered(stem, suffix, path);
}

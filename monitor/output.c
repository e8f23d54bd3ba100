#include "monitor/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MOST_NUMBERS 10000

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

int gg_create_numbered(const char *stem, const char *suffix, char path[PATH_MAX])
{
    for (unsigned number = 1; number <= MOST_NUMBERS; number++) {
        char mark[16] = "";
        if (number > 1)
            snprintf(mark, sizeof mark, "-%u", number);
        if (snprintf(path, PATH_MAX, "%s%s%s", stem, mark, suffix) >= PATH_MAX)
            return fail_length(stem);
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0)
            return file;
        if (errno != EEXIST)
            break;
    }
    return gg_fail(errno, "cannot create %s: %s", path, strerror(errno));
}

/* What fails here shows when the file is created. */
static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

int gg_create_output(const struct gg_game *game, const char *suffix, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    if (gg_expand_path(gg_settings_text(&game->settings, "output.folder", ""), folder) < 0)
        return -1;
    char date[32];
    struct tm local;
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%d_%H-%M-%S", localtime_r(&now, &local));
    char stem[PATH_MAX];
    if (snprintf(stem, sizeof stem, "%s%s%s_%s", folder, *folder ? "/" : "", game->program, date) >=
        (int)sizeof stem)
        return fail_length(folder);
    make_folders(stem);
    return gg_create_numbered(stem, suffix, path);
}

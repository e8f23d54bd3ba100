#include "monitor/config/store.h"

#include "monitor/game/output.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MESSAGES_FILE "last-run.txt"

bool gg_started_by_store(void)
{
    static const char *const variables[] = {"SteamAppId", "SteamGameId", "LUTRIS_GAME_UUID",
                                            "HEROIC_APP_NAME"};
    for (size_t i = 0; i < GG_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && *value)
            return true;
    }
    return false;
}

bool gg_state_path(const char *name, char path[PATH_MAX])
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    const bool has_state = state && state[0] == '/';
    if ((!has_state && !home) ||
        snprintf(path, PATH_MAX, "%s%s/gpugauge/%s", has_state ? state : home,
                 has_state ? "" : "/.local/state", name) >= PATH_MAX)
        return false;
    gg_make_parent_folders(path);
    return true;
}

static ssize_t write_to_both(void *file, const char *text, size_t size)
{
    const ssize_t saved = write(*(const int *)file, text, size);
    const ssize_t shown = write(STDERR_FILENO, text, size);
    return GG_MAX(GG_MAX(saved, shown), 0);
}

void gg_save_messages(void)
{
    static int file;
    char path[PATH_MAX];
    if (!gg_state_path(MESSAGES_FILE, path))
        return;
    file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666);
    FILE *both =
        file < 0 ? NULL : fopencookie(&file, "w", (cookie_io_functions_t){.write = write_to_both});
    if (!both)
        return;
    setvbuf(both, NULL, _IONBF, 0);
    stderr = both;
}

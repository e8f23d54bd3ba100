#include "monitor/config/store.h"

#include "common/tool/files.h"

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

static ssize_t write_to_file_and_stderr(void *file, const char *text, size_t size)
{
    const ssize_t saved = write(*(const int *)file, text, size);
    const ssize_t shown = write(STDERR_FILENO, text, size);
    return GG_MAX(GG_MAX(saved, shown), 0);
}

void gg_save_messages(void)
{
    static int file;
    char path[PATH_MAX];
    if (gg_state_path(MESSAGES_FILE, path) < 0)
        return;
    file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666);
    FILE *stream =
        file < 0
            ? NULL
            : fopencookie(&file, "w", (cookie_io_functions_t){.write = write_to_file_and_stderr});
    if (!stream)
        return;
    setvbuf(stream, NULL, _IONBF, 0);
    stderr = stream;
}

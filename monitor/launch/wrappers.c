#include "monitor/launch/wrappers.h"

#include "common/base/text.h"

#include <string.h>

size_t gg_find_gamescope_command(char *const *command)
{
    bool in_gamescope = false;
    for (size_t i = 0; command[i] && command[i + 1]; i++) {
        const bool is_separator = strcmp(command[i], "--") == 0;
        if (in_gamescope && is_separator)
            return i + 1;
        const bool follows_option =
            i > 0 && command[i - 1][0] == '-' && strcmp(command[i - 1], "--") != 0;
        in_gamescope |= !follows_option && strcmp(basename(command[i]), "gamescope") == 0;
    }
    return 0;
}

bool gg_enters_steam_container(char *const *command)
{
    for (; *command; command++) {
        if (strstr(*command, "/SteamLinuxRuntime_") ||
            gg_starts_with(basename(*command), "pressure-vessel-"))
            return true;
    }
    return false;
}

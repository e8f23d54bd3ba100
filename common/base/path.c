#include "common/base/path.h"

#include <stdio.h>
#include <stdlib.h>

bool gg_config_path(const char *name, char *path, size_t size)
{
    const char *config = secure_getenv("XDG_CONFIG_HOME");
    const char *home = secure_getenv("HOME");
    if (config && config[0] == '/')
        return (size_t)snprintf(path, size, "%s/gpugauge/%s", config, name) < size;
    return home && (size_t)snprintf(path, size, "%s/.config/gpugauge/%s", home, name) < size;
}

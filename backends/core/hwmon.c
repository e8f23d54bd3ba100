#include "backends/core/hwmon.h"

#include "common/base/text.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_listed(const char *names, const char *wanted)
{
    GG_FOR_EACH (name, names) {
        if (strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}

static bool matches(struct gg_io *io, const char *folder, const char *names,
                    const struct gg_hwmon_channel *channel, unsigned long number)
{
    char file[GG_HWMON_FILE_SIZE];
    snprintf(file, sizeof file, "%s%lu_label", channel->type, number);
    if (!is_listed(names, file)) {
        /* hwmon numbers voltage channels from 0, and all others from 1. */
        return !channel->label && number == (strcmp(channel->type, "in") == 0 ? 0 : 1);
    }
    char label[64];
    return channel->label && gg_io_read_line(io, label, sizeof label, "%s/%s", folder, file) &&
           strcmp(label, channel->label) == 0;
}

bool gg_hwmon_find(struct gg_io *io, const char *folder, const char *names,
                   const struct gg_hwmon_channel *channel, char file[GG_HWMON_FILE_SIZE])
{
    GG_FOR_EACH (name, names) {
        if (!gg_starts_with(name, channel->type))
            continue;
        const char *digits = name + strlen(channel->type);
        char *item;
        unsigned long number = strtoul(digits, &item, 10);
        if (item != digits && strcmp(item, channel->item) == 0 &&
            matches(io, folder, names, channel, number))
            return snprintf(file, GG_HWMON_FILE_SIZE, "%s", name) < GG_HWMON_FILE_SIZE;
    }
    return false;
}

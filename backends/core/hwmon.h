/* Finding and reading the channels of a hwmon device, whose numbering differs by driver. */
#pragma once

#include "backends/core/io.h"

/* A file such as "temp2_input", found by its channel's label. */
struct gg_hwmon_channel {
    const char *type;  /* "temp" */
    const char *item;  /* "_input" */
    const char *label; /* NULL for the type's first channel, provided that it has no label */
};

#define GG_HWMON_FILE_SIZE 32

/* Writes the name of the channel's file, or returns false. `names` is gg_io_list of `folder`. */
bool gg_hwmon_find(struct gg_io *io, const char *folder, const char *names,
                   const struct gg_hwmon_channel *channel, char file[GG_HWMON_FILE_SIZE]);

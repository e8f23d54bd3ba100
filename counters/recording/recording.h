/* A recording's lines in memory. */
#pragma once

#include "counters/recording/format.h"

struct gg_recording {
    char *text;
    struct gg_recording_line *lines; /* whole blocks only */
    size_t count;
    bool is_cut_off;
};

/* Reads and parses the file. On failure, returns false and sets the last error. */
bool gg_recording_init(struct gg_recording *recording, const char *path);
void gg_recording_finish(struct gg_recording *recording);

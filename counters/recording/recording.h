/* A recording's lines in memory. */
#pragma once

#include "counters/recording/format.h"

struct gg_recording {
    char *text;
    struct gg_recording_line *lines; /* whole blocks only */
    size_t count;
    bool is_cut_off;
};

/* False, with the last error set. */
bool gg_recording_init(struct gg_recording *recording, const char *path);
void gg_recording_finish(struct gg_recording *recording);

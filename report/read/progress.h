/* A progress bar on standard error, shown only on a terminal and after a short delay. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gg_progress {
    uint64_t next_ns;
    bool shown;
};

struct gg_progress gg_progress_begin(void);
/* Does nothing if `total` is 0. */
void gg_progress_show(struct gg_progress *progress, uint64_t done, uint64_t total);
void gg_progress_end(const struct gg_progress *progress);

/* Puts CUPTI's timestamps on CLOCK_MONOTONIC. CUPTI converts the GPU's time to CLOCK_REALTIME
 * (cupti_activity.h). That is checked by cause and effect: no sample ends before sampling was
 * started, or after it was decoded. */
#pragma once

#include "common/base/macros.h"

/* A moment, and what must then be added to CLOCK_REALTIME to get CLOCK_MONOTONIC. */
struct gg_cupti_moment {
    uint64_t ns;
    int64_t offset;
};

/* An age is the time from the end of a decode's last sample to the end of the decode. */
struct gg_cupti_clock {
    struct gg_cupti_moment started;
    uint64_t decodes;
    int64_t least_age;
    int64_t recent_least_age; /* since the last check for drift */
    bool is_trusted;
};

struct gg_cupti_moment gg_cupti_now(void);
/* `started` is a moment just before sampling was started. */
void gg_cupti_clock_init(struct gg_cupti_clock *clock, struct gg_cupti_moment started);
uint64_t gg_cupti_clock_convert(const struct gg_cupti_clock *clock, uint64_t timestamp);
/* Takes in a decode whose samples end from `first` to `last`. False if they are not on the expected
 * clock, or if it has drifted or been set: sampling must then start anew. */
bool gg_cupti_clock_add(struct gg_cupti_clock *clock, uint64_t first, uint64_t last,
                        struct gg_cupti_moment decoded);

#include "hud/common/counts.h"

#include "common/base/macros.h"
#include "hud/common/link.h"

#include <string.h>

void gg_counts_send(uint32_t frame, uint32_t first, uint32_t count, const double *values,
                    const uint8_t *problems)
{
    for (uint32_t sent = 0; sent < count; sent += GG_COUNTS_PER_EVENT) {
        struct gg_event event = {.type = GG_EVENT_COUNTS, .frame = frame};
        event.counts.first = (uint8_t)(first + sent);
        event.counts.count = (uint8_t)GG_MIN(count - sent, GG_COUNTS_PER_EVENT);
        memcpy(event.counts.values, values + sent, event.counts.count * sizeof *values);
        memcpy(event.counts.problems, problems + sent, event.counts.count);
        gg_link_send(&event);
    }
}

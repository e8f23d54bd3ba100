/* The bits of the metric throttle_reasons, in the order of its words in metrics/. */
#pragma once

enum gg_throttle_reason {
    GG_THROTTLE_POWER = 1,
    GG_THROTTLE_THERMAL = 2,
    GG_THROTTLE_CURRENT = 4,
    GG_THROTTLE_OTHER = 16,
};

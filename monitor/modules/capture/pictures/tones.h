/* Chooses how a preview's values look: as they are, tone-mapped, or stretched over their range. */
#pragma once

#include "common/protocol/previews.h"

#include <stdbool.h>

#define GG_PREVIEW_PIXELS (GG_PREVIEW_EDGE * GG_PREVIEW_EDGE)

struct gg_tones {
    uint8_t shown[GG_PREVIEW_PIXELS * 3]; /* sRGB; one byte for each pixel of a grey picture */
    bool has_range;
    double black, white; /* the values that are shown as such */

    double values[GG_PREVIEW_PIXELS * 3];
    float halves[1 << 16];
    uint8_t srgb[1 << 14];
};

void gg_tones_init(struct gg_tones *tones);
bool gg_preview_is_grey(const struct gg_preview *preview);
/* Sets `shown` and the range. `preview` must have been validated. Alpha is ignored. */
void gg_tones_map(struct gg_tones *tones, const struct gg_preview *preview, const uint8_t *texels);

/* Copies what changed in a picture to the shared panel, by the rules of common/protocol/protocol.h.
 */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>

/* Zeroed, it has published nothing. The game can write to the panel, so the versions live here. */
struct gg_publisher {
    const struct gg_panel *panel;
    uint32_t version;
    struct gg_panel_layout layout;
    uint32_t band_versions[GG_PANEL_BANDS];
    bool dirty[GG_PANEL_BANDS];
};

/* The rows from `top` up to `bottom` may have changed. */
void gg_publisher_mark_dirty(struct gg_publisher *publisher, int top, int bottom);
/* Makes a new version, unless nothing differs from the last. */
void gg_publisher_publish(struct gg_publisher *publisher, const struct gg_panel_layout *layout,
                          const uint8_t *pixels, struct gg_panel *panel);

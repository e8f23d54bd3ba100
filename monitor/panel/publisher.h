/* Copies a picture's changed bands to the shared panel; see common/protocol/panel.h. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>

/* Initialise with zeros. Keeps its own versions, because the game can overwrite the panel's. */
struct gg_publisher {
    const struct gg_panel *panel;
    uint32_t version;
    struct gg_panel_layout layout;
    uint32_t band_versions[GG_PANEL_BANDS];
    bool dirty[GG_PANEL_BANDS];
};

/* Marks the rows from `top` up to `bottom` as possibly changed. */
void gg_publisher_mark_dirty(struct gg_publisher *publisher, int top, int bottom);
/* Publishes a new version of the panel, unless nothing has changed. */
void gg_publisher_publish(struct gg_publisher *publisher, const struct gg_panel_layout *layout,
                          const uint8_t *pixels, struct gg_panel *panel);

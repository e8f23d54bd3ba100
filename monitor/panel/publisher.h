/* Copies the changed bands of a picture to the shared panel, as common/protocol/panel.h lays
 * out. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>

/* Initialise with zeros. The versions are kept here because the game can overwrite the panel's. */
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

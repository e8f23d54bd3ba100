/* Reads the HUD's picture from the shared memory, whose contents are not trusted. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>

/* Which version of the picture a private copy holds. Initialise with zeros. */
struct gg_panel_copy {
    uint32_t version;
    uint32_t band_versions[GG_PANEL_BANDS];
    /* The rows that changed in the last successful read. */
    uint32_t changed_top, changed_bottom;
};

struct gg_rectangle {
    int32_t x, y;
    uint32_t width, height;
};

/* Reads the published layout, clamped to the protocol's limits; its width is 0 if the HUD is
 * hidden. False, with `layout` unchanged, if the monitor published a new page during the read. */
bool gg_panel_read_layout(const struct gg_panel *panel, struct gg_panel_layout *layout);
bool gg_panel_is_newer(const struct gg_panel *panel, const struct gg_panel_copy *copy);
/* Copies the changed bands of rows into `pixels`, which has the size of `layout`. False if the
 * monitor published a new page meanwhile or the size differs: `pixels` must then not be shown until
 * a later call succeeds. */
bool gg_panel_read(const struct gg_panel *panel, const struct gg_panel_layout *layout,
                   struct gg_panel_copy *copy, uint8_t *pixels);
/* The panel's rectangle in a window, measured from the top left. A panel that does not fit is
 * clipped on the right and at the bottom. */
struct gg_rectangle gg_panel_place(const struct gg_panel_layout *layout, uint32_t width,
                                   uint32_t height);

/* Reads the HUD's picture out of the shared memory, where anything may have been written. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>

/* What a private copy of the picture holds. Zeroed, it holds nothing. */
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

/* Gives the published layout, within the protocol's limits and with a width of 0 if the HUD is
 * hidden. False, with `layout` untouched, if the monitor was just replacing it. */
bool gg_panel_read_layout(const struct gg_panel *panel, struct gg_panel_layout *layout);
bool gg_panel_is_newer(const struct gg_panel *panel, const struct gg_panel_copy *copy);
/* Brings the changed bands into `pixels`, which has the size of `layout`. False if the monitor
 * moved on meanwhile or the size is another: `pixels` must then not be shown before a later call
 * succeeds. */
bool gg_panel_read(const struct gg_panel *panel, const struct gg_panel_layout *layout,
                   struct gg_panel_copy *copy, uint8_t *pixels);
/* The part of a window that the panel covers, from the top left. The panel's top left corner is
 * always in it; what does not fit is cut off on the right and below. */
struct gg_rectangle gg_panel_place(const struct gg_panel_layout *layout, uint32_t width,
                                   uint32_t height);

/* Gives the Vulkan layer a hint about its swapchain's colour encoding, which the layer cannot find
 * out itself: the user's setting, or whether gamescope shows the game in HDR. */
#pragma once

#include "common/protocol/panel.h"

#include <stdbool.h>

/* Initialise with zeros. */
struct gg_hud_encoding {
    enum gg_encoding_hint forced; /* from the hud.encoding setting, or GG_HINT_NONE */
    bool searched;
    struct xcb_connection_t *gamescope;
    uint32_t root, property;
    unsigned request; /* the sequence number of the pending X request */
    enum gg_encoding_hint reported;
};

/* Call every tick. Only the first call for a game under gamescope waits for the X server. */
void gg_hud_encoding_update(struct gg_hud_encoding *encoding, int32_t pid, struct gg_panel *panel);
void gg_hud_encoding_finish(struct gg_hud_encoding *encoding);

/* Tells a game's Vulkan layer what it cannot see about its swapchain's colour space: the user's
 * choice, or whether gamescope is showing the game in HDR. */
#pragma once

#include "common/protocol/panel.h"

#include <stdbool.h>

/* Zeroed, it has not looked for gamescope yet. */
struct gg_hud_encoding {
    enum gg_encoding_hint forced; /* by the setting, or GG_HINT_NONE */
    bool searched;
    struct xcb_connection_t *gamescope;
    uint32_t root, property;
    unsigned request; /* the one whose reply is awaited */
    enum gg_encoding_hint reported;
};

/* Call every tick. Only the first call for a game under gamescope waits for the X server. */
void gg_hud_encoding_update(struct gg_hud_encoding *encoding, int32_t pid, struct gg_panel *panel);
void gg_hud_encoding_finish(struct gg_hud_encoding *encoding);

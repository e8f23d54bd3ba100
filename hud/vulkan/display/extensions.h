/* The device extensions that tell when images reach the screen. */
#pragma once

#include "hud/vulkan/create-info.h"
#include "hud/vulkan/physical.h"

enum gg_display_extension {
    GG_EXT_PRESENT_ID = 1u << 0,
    GG_EXT_PRESENT_WAIT = 1u << 1,
    GG_EXT_PRESENT_ID_2 = 1u << 2,
    GG_EXT_PRESENT_WAIT_2 = 1u << 3,
    GG_EXT_PRESENT_TIMING = 1u << 4,
    GG_EXT_GOOGLE_TIMING = 1u << 5,
};

#define GG_EXT_ANY_ID (GG_EXT_PRESENT_ID | GG_EXT_PRESENT_ID_2)
#define GG_EXT_ANY_WAIT (GG_EXT_PRESENT_WAIT | GG_EXT_PRESENT_WAIT_2)

/* Masks of enum gg_display_extension. */
struct gg_display_extensions {
    uint32_t games;  /* the game enabled these itself, and so may use them at any time */
    uint32_t usable; /* by the game or by us; on Mesa, with their features */
};

/* Call after all other additions, which cannot copy a chain that has our newer structures. */
struct gg_display_extensions gg_display_extensions_add(const struct gg_physical *physical,
                                                       struct gg_create_info *create_info);
/* gamescope's layer may then lie below ours, and turn X11 surfaces into Wayland ones. */
bool gg_is_in_gamescope(void);
bool gg_is_mesa_without_x11_timing(const struct gg_physical *physical);
/* True for a function that exists only because we enabled its extension. */
bool gg_display_extensions_hide(struct gg_display_extensions extensions, const char *function);

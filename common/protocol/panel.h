/* The HUD's picture ("panel") and its colour encoding. Included by protocol.h. */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

/* Why the HUD is not drawn. */
enum gg_hud_problem {
    GG_HUD_FINE = 0,
    GG_HUD_SURFACE_USAGE = 1,
    GG_HUD_FORMAT = 2,
    GG_HUD_QUEUE = 3,
    GG_HUD_RESOURCES = 4,
    GG_HUD_OLD_API = 5,
    GG_HUD_GAME_STATE = 6,
};

/* The colour encoding of a game's image. panel.glsl repeats these values. */

enum gg_transfer {
    GG_TRANSFER_SRGB = 0,
    GG_TRANSFER_LINEAR = 1, /* 1 is white */
    GG_TRANSFER_SCRGB = 2,  /* linear; 1 is 80 nits */
    GG_TRANSFER_PQ = 3,
};

enum gg_primaries {
    GG_PRIMARIES_BT709 = 0,
    GG_PRIMARIES_P3 = 1,
    GG_PRIMARIES_BT2020 = 2,
};

/* What the monitor knows about the colour space of 10-bit and float swapchains. */
enum gg_encoding_hint {
    GG_HINT_NONE = 0,
    GG_HINT_FORCE_SRGB = 1,
    GG_HINT_FORCE_HDR10 = 2,
    GG_HINT_FORCE_SCRGB = 3,
    GG_HINT_GAMESCOPE_SDR = 4, /* gamescope says that the game is not in HDR */
};

/* Set in every program that runs in gamescope. */
#define GG_GAMESCOPE_VARIABLE "GAMESCOPE_WAYLAND_DISPLAY"

/* The HUD, painted by the monitor: premultiplied R, G, B, A bytes, sRGB-encoded, rows packed. */

#define GG_PANEL_MAX_WIDTH 1536u
#define GG_PANEL_MAX_HEIGHT 2048u
#define GG_PANEL_BAND_ROWS 16u
#define GG_PANEL_BANDS (GG_PANEL_MAX_HEIGHT / GG_PANEL_BAND_ROWS)

struct gg_panel_layout {
    uint32_t width; /* 0 hides the HUD */
    uint32_t height;
    /* Alignment inside the margin: 0 left or top, 1 centre, 2 right or bottom. */
    uint32_t align_x;
    uint32_t align_y;
    uint32_t margin;
    uint32_t white_nits; /* on HDR swapchains */
};

/* Double-buffered: the monitor writes the unpublished page, then increments `version`. A copy of
 * page `version & 1` is valid if `version` is unchanged afterwards; otherwise the game keeps its
 * previous picture. */
struct gg_panel_page {
    struct gg_panel_layout layout;
    uint32_t band_versions[GG_PANEL_BANDS]; /* the version in which each band last changed */
    alignas(64) uint8_t pixels[GG_PANEL_MAX_WIDTH * GG_PANEL_MAX_HEIGHT * 4];
};

struct gg_panel {
    _Atomic uint32_t version; /* 0 before the first page */
    _Atomic uint32_t encoding_hint;
    struct gg_panel_page pages[2];
};

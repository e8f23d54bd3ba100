/* Overrides switch a part of the game's rendering off. Included by protocol.h.
 *
 * The monitor sets GG_FEATURE_OVERRIDES before it answers the hello, and may then change
 * gg_control.override at any time. Each present says which overrides its frame really had. */
#pragma once

/* X(id, name) */
/* clang-format off */
#define GG_OVERRIDE_NAMES(X) \
    X(GG_OVERRIDE_NONE,           "none") \
    X(GG_OVERRIDE_NO_DRAWS,       "no-draws") \
    X(GG_OVERRIDE_SCISSOR,        "scissor-1x1") \
    X(GG_OVERRIDE_FLAT_SHADER,    "flat-shader") \
    X(GG_OVERRIDE_SMALL_TEXTURES, "small-textures") \
    X(GG_OVERRIDE_WIREFRAME,      "wireframe")
/* clang-format on */

#define GG_OVERRIDE_ID(id, name) id,
enum gg_override {
    GG_OVERRIDE_NAMES(GG_OVERRIDE_ID) GG_OVERRIDES
};

/* In gg_present.flags: some of the frame's draws were made under this override. The bit of
 * GG_OVERRIDE_NONE marks draws under none, so a frame around a switch can have two bits. */
#define GG_PRESENT_OVERRIDE(override) (1u << (8 + (override)))

/* What became of the draws that were made under an override. */
enum gg_draw_outcome {
    GG_DRAW_OVERRIDDEN = 0,
    GG_DRAW_UNAFFECTED = 1, /* it has nothing to switch off, such as no texture */
    GG_DRAW_SPARED = 2,     /* it writes memory that the game's other work may depend on */
    GG_DRAW_MISSED = 3,     /* we could not change it */
    GG_DRAW_OUTCOMES
};

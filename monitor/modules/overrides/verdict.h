/* An experiment's conclusion. docs/user/overrides.md gives the rules. */
#pragma once

#include "common/base/macros.h"
#include "monitor/modules/overrides/savings.h"

enum gg_bottleneck {
    GG_BOTTLENECK_UNKNOWN,
    GG_BOTTLENECK_VERTICES,
    GG_BOTTLENECK_BLENDING,
    GG_BOTTLENECK_SHADING,
    GG_BOTTLENECK_TEXTURES,
    GG_BOTTLENECK_OTHER_GPU,
    GG_BOTTLENECK_CPU,
    GG_BOTTLENECK_DRAW_CALLS,
    GG_BOTTLENECK_WAIT,
    GG_BOTTLENECK_MIXED,
    GG_BOTTLENECK_PIXELS, /* blending, shading and textures, which could not be told apart */
};

/* Why the bottleneck is unknown. */
enum gg_doubt {
    GG_DOUBT_NONE,
    GG_DOUBT_NOISE,
    GG_DOUBT_SCENE_CHANGED,
    GG_DOUBT_DRAWS_UNCHANGED,
    GG_DOUBT_AMBIGUOUS,
    GG_DOUBT_FEW_FRAMES,
    GG_DOUBT_STOPPED,
};

struct gg_conclusion {
    enum gg_bottleneck bottleneck;
    enum gg_doubt doubt;
    char text[240];
};

/* `software` is for a driver that renders on the CPU. */
struct gg_conclusion gg_conclude(const struct gg_savings *savings, bool software);
/* The text follows "Cannot tell: ". */
struct gg_conclusion gg_cannot_tell(enum gg_doubt doubt, const char *format, ...) GG_PRINTF(2, 3);
/* The words in JSON. NULL for an unknown bottleneck, and for no doubt. */
const char *gg_bottleneck_name(enum gg_bottleneck bottleneck);
const char *gg_doubt_name(enum gg_doubt doubt);

#include "hud/common/override.h"

#include "hud/common/frame.h"

enum gg_override gg_override_wanted(void)
{
    const struct gg_shared *shared = gg_link_shared();
    const uint32_t override = shared ? shared->control.override : GG_OVERRIDE_NONE;
    return override < GG_OVERRIDES ? override : GG_OVERRIDE_NONE;
}

void gg_override_note_draws(enum gg_override override, const uint32_t counts[GG_DRAW_OUTCOMES])
{
    struct gg_shared *shared = gg_link_shared();
    for (int outcome = 0; shared && outcome < GG_DRAW_OUTCOMES; outcome++) {
        if (!counts[outcome])
            continue;
        shared->status.override_draws[override][outcome] += counts[outcome];
        gg_frame_add_flags(GG_PRESENT_OVERRIDE(override));
    }
}

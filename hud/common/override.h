/* The game's side of overrides (common/protocol/overrides.h). Thread-safe. */
#pragma once

#include "common/protocol/protocol.h"

/* The override that the monitor asks for now. GG_OVERRIDE_NONE once the link has ended. */
enum gg_override gg_override_wanted(void);
/* Notes that the current frame has these draws, counted by gg_draw_outcome. Call it under
 * GG_OVERRIDE_NONE too, in a game that has GG_FEATURE_OVERRIDES. */
void gg_override_note_draws(enum gg_override override, const uint32_t counts[GG_DRAW_OUTCOMES]);

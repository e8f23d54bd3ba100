/* What a game's driver is expected to count on a GPU, before any game runs. Only `probe` asks: in a
 * game the driver itself answers, so a later Mesa's values are never dropped. */
#pragma once

#include "backends/core/gpu.h"
#include "backends/core/samples.h"

/* Why a fed counter will be absent, or on what it depends. NULL if any game should give it. `gpu`
 * may be NULL. */
const struct gg_absence *gg_game_counter_outlook(const struct gpugauge_gpu *gpu,
                                                 const char *counter);

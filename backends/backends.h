/* All sources of counters. */
#pragma once

#include "backends/core/source.h"

/* Iterates over the sources of every backend. NULL past the end. */
const struct gg_source_type *gg_source_type_at(size_t index);
/* Whether any source has a counter of this name. */
bool gg_counter_exists(const char *name);
/* Whether the source of this name is fed with a game's frames. `name` may be NULL. */
bool gg_source_is_fed(const char *name);
/* Whether what the source of this name offers may yet fail to come. `name` may be NULL. */
bool gg_source_is_doubtful(const char *name);

/* All sources of counters. */
#pragma once

#include "backends/core/source.h"

/* Counts through the sources of every backend. NULL past the end. */
const struct gg_source_type *gg_source_type_at(size_t index);

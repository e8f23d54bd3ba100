/* Trace viewers drop a slice that overlaps another on its track without nesting in it. Calls share
 * their thread's track with the game's tasks, and the game wrote the times of both. */
#pragma once

#include "monitor/modules/trace/ring.h"

#include <glib.h>

/* A new set of the call records without which each thread's calls nest with its other slices. */
GHashTable *gg_find_crossing_calls(const struct gg_ring_snapshot *snapshot);

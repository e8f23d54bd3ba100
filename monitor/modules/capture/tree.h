/* Builds a capture's tree out of the game's flat list of nodes. */
#pragma once

#include "common/protocol/protocol.h"

#include <jansson.h>
#include <stdbool.h>

/* `nodes` are our own copy, not yet checked. Returns the list of submits, or NULL if memory runs
 * out. Sets `*cut` if it stopped at GG_NODE_LIMIT. */
json_t *gg_capture_tree(const struct gg_capture_node *nodes, size_t count, bool *cut);

/* Builds a capture's tree out of the game's flat list of nodes. */
#pragma once

#include "common/protocol/protocol.h"

#include <jansson.h>
#include <stdbool.h>

/* `nodes` must be a private copy of the game's; they are validated here. Returns the list of
 * submits, or NULL if memory runs out. Sets `*cut` if the tree was truncated at GG_NODE_LIMIT. */
json_t *gg_capture_tree(const struct gg_capture_node *nodes, size_t count, bool *truncated);

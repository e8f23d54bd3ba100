/* Builds a capture's tree out of the game's flat list of nodes. */
#pragma once

#include "monitor/modules/capture/nodes.h"

#include <jansson.h>

/* The nodes are validated here. `previews` is from gg_capture_previews(), or NULL. Returns the list
 * of submits, and sets `*truncated` if it was cut at GG_NODE_LIMIT. */
json_t *gg_capture_tree(const struct gg_nodes *nodes, json_t *previews, bool *truncated);

/* What a capture file says of one node, apart from its times and children. */
#pragma once

#include "common/protocol/protocol.h"

#include <glib.h>
#include <jansson.h>

/* Numbers a frame's pipelines in the order of their first use. The caller unrefs the table, before
 * freeing the nodes. */
GHashTable *gg_pipeline_numbers_create(void);
/* `node` is of a type that the tree shows. */
json_t *gg_node_json(const struct gg_capture_node *node, GHashTable *pipeline_numbers);

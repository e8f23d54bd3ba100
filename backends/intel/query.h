/* The drivers' device queries, which need no privilege. Each returns the length of the reply, or -1
 * with errno. */
#pragma once

#include "backends/core/io.h"
#include "backends/intel/xe-abi.h"

/* The fix for a render node that may not be opened. */
#define GG_INTEL_NODE_FIX "sudo usermod -aG render $USER, then log in again"

ssize_t gg_xe_query(struct gg_io *io, int node, enum gg_xe_query_id id, void *reply, size_t size);
/* `name` is the query's key in recordings. */
ssize_t gg_i915_query(struct gg_io *io, int node, uint64_t id, const char *name, void *reply,
                      size_t size);

/* Queries to amdgpu and radeon, on a render node that the source opens itself. libdrm_amdgpu is
 * avoided, since it shares one handle with any Mesa in the same process. The source's state must
 * begin with a struct gg_amd_node. */
#pragma once

#include "backends/amd/amd.h"

#include <amdgpu_drm.h>

struct gg_amd_node {
    bool is_open;
    int file;
};

/* Opens the node if it is not open. On failure, marks all counters absent with the reason. */
bool gg_amd_node_open(struct gg_source *source);
void gg_amd_node_close(struct gg_source *source);
/* Closes the node, unless that would wake the GPU. */
void gg_amd_node_suspend(struct gg_source *source);

/* Queries set errno on failure. Bytes of the reply that the driver does not write are zero. */
bool gg_amd_query(struct gg_source *source, struct drm_amdgpu_info query, void *reply, size_t size);
/* The reply starts with `argument`, which some of radeon's requests read. */
bool gg_amd_radeon_query(struct gg_source *source, uint32_t request, uint32_t argument, void *reply,
                         size_t size);
/* Marks the counter absent, with a reason that follows from errno. */
void gg_amd_query_failed(struct gg_source *source, size_t counter);

#include "backends/intel/query.h"

#include "backends/intel/oa-driver.h"

#include <errno.h>
#include <i915_drm.h>

struct request {
    int node;
    uint64_t id;
};

static ssize_t run_xe_query(void *context, void *reply, size_t size)
{
    const struct request *request = context;
    struct gg_xe_query query = {.id = (uint32_t)request->id};
    if (gg_oa_ioctl(request->node, GG_XE_IOCTL_QUERY, &query) < 0)
        return -1;
    if (query.size > size) {
        errno = EOVERFLOW;
        return -1;
    }
    query.data = (uintptr_t)reply;
    return gg_oa_ioctl(request->node, GG_XE_IOCTL_QUERY, &query) < 0 ? -1 : (ssize_t)query.size;
}

ssize_t gg_xe_query(struct gg_io *io, int node, enum gg_xe_query_id id, void *reply, size_t size)
{
    return gg_io_query(io, run_xe_query, &(struct request){node, id}, reply, size, "xe query %d",
                       id);
}

static ssize_t run_i915_query(void *context, void *reply, size_t size)
{
    const struct request *request = context;
    /* i915 reads the reply's header too, and refuses one that is not zero. */
    memset(reply, 0, size);
    struct drm_i915_query_item item = {
        .query_id = request->id,
        .length = (int32_t)size,
        .data_ptr = (uintptr_t)reply,
    };
    struct drm_i915_query query = {.num_items = 1, .items_ptr = (uintptr_t)&item};
    if (gg_oa_ioctl(request->node, DRM_IOCTL_I915_QUERY, &query) < 0)
        return -1;
    if (item.length < 0)
        errno = -item.length;
    return item.length < 0 ? -1 : item.length;
}

ssize_t gg_i915_query(struct gg_io *io, int node, uint64_t id, const char *name, void *reply,
                      size_t size)
{
    return gg_io_query(io, run_i915_query, &(struct request){node, id}, reply, size, "i915 %s",
                       name);
}

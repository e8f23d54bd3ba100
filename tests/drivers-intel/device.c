/* The node's ioctls. What the fake kernel knows, it answers. The GPU has one engine, for rendering.
 */
#include "tests/drivers-intel/i915.h"

#include <errno.h>
#include <stdatomic.h>

static long get_parameter(int node, struct drm_i915_getparam *request)
{
    static const int values[][2] = {
        {I915_PARAM_HAS_WAIT_TIMEOUT, 1},      {I915_PARAM_HAS_EXECBUF2, 1},
        {I915_PARAM_HAS_EXEC_SOFTPIN, 1},      {I915_PARAM_HAS_EXEC_FENCE_ARRAY, 1},
        {I915_PARAM_HAS_EXEC_ASYNC, 1},        {I915_PARAM_HAS_EXEC_CAPTURE, 1},
        {I915_PARAM_HAS_CONTEXT_ISOLATION, 1}, {I915_PARAM_HAS_EXEC_TIMELINE_FENCES, 1},
        {I915_PARAM_MMAP_VERSION, 1},          {I915_PARAM_MMAP_GTT_VERSION, 4},
    };
    for (size_t i = 0; i < GG_COUNT(values); i++) {
        if (values[i][0] == request->param) {
            *request->value = values[i][1];
            return 0;
        }
    }
    return i915_ask_fake_kernel(node, DRM_IOCTL_I915_GETPARAM, request);
}

static int32_t list_engines(const struct drm_i915_query_item *item)
{
    struct drm_i915_query_engine_info *list = POINTER(item->data_ptr);
    const int32_t size = sizeof *list + sizeof *list->engines;
    if (item->length == 0)
        return size;
    if (item->length < size)
        return -EINVAL;
    list->num_engines = 1;
    list->engines[0] = (struct drm_i915_engine_info){.engine = {I915_ENGINE_CLASS_RENDER, 0}};
    return size;
}

static int32_t query_item(int node, struct drm_i915_query_item item)
{
    if (item.query_id == DRM_I915_QUERY_ENGINE_INFO)
        return list_engines(&item);
    if (item.query_id == DRM_I915_QUERY_GEOMETRY_SUBSLICES)
        item.query_id = DRM_I915_QUERY_TOPOLOGY_INFO;
    struct drm_i915_query request = {.num_items = 1, .items_ptr = (uintptr_t)&item};
    long error = i915_ask_fake_kernel(node, DRM_IOCTL_I915_QUERY, &request);
    return error ? (int32_t)error : item.length;
}

static long query(int node, const struct drm_i915_query *request)
{
    struct drm_i915_query_item *items = POINTER(request->items_ptr);
    for (size_t i = 0; i < request->num_items; i++)
        items[i].length = query_item(node, items[i]);
    return 0;
}

static long get_context_parameter(int node, struct drm_i915_gem_context_param *request)
{
    if (request->param == I915_CONTEXT_PARAM_GTT_SIZE)
        request->value = UINT64_C(1) << 48;
    else if (request->param == I915_CONTEXT_PARAM_VM)
        request->value = 1;
    else
        return i915_ask_fake_kernel(node, DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM, request);
    return 0;
}

/* Contexts and address spaces are only numbers. Protected content is refused. */
static long create_id(__u32 *id, uint64_t extensions)
{
    static atomic_uint count;
    for (const struct drm_i915_gem_context_create_ext_setparam *link = POINTER(extensions); link;
         link = POINTER(link->base.next_extension)) {
        if (link->param.param == I915_CONTEXT_PARAM_PROTECTED_CONTENT && link->param.value)
            return -ENODEV;
    }
    *id = ++count;
    return 0;
}

long i915_device_ioctl(struct fake_gpu *gpu, int node, unsigned long request, void *argument)
{
    union {
        struct drm_get_cap capability;
        struct drm_gem_close close;
        struct drm_prime_handle prime;
        struct drm_i915_gem_create create; /* and the start of drm_i915_gem_create_ext */
        struct drm_i915_gem_userptr user;
        struct drm_i915_gem_mmap_offset map;
        struct drm_i915_gem_get_aperture aperture;
        struct drm_i915_gem_context_create_ext context;
        struct drm_i915_gem_vm_control space;
    } *as = argument;
    switch (request) {
    case DRM_IOCTL_GET_CAP:
        as->capability.value = as->capability.capability == DRM_CAP_SYNCOBJ ||
                               as->capability.capability == DRM_CAP_SYNCOBJ_TIMELINE;
        return 0;
    case DRM_IOCTL_I915_GETPARAM:
        return get_parameter(node, argument);
    case DRM_IOCTL_I915_QUERY:
        return query(node, argument);
    case DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM:
        return get_context_parameter(node, argument);
    case DRM_IOCTL_I915_GEM_GET_APERTURE:
        as->aperture.aper_size = as->aperture.aper_available_size = UINT64_C(4) << 30;
        return 0;
    case DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT:
        return create_id(&as->context.ctx_id, as->context.extensions);
    case DRM_IOCTL_I915_GEM_VM_CREATE:
        return create_id(&as->space.vm_id, 0);
    case DRM_IOCTL_I915_GEM_CREATE:
    case DRM_IOCTL_I915_GEM_CREATE_EXT:
        return i915_buffer_create(as->create.size, &as->create.handle);
    case DRM_IOCTL_I915_GEM_USERPTR:
        return i915_buffer_wrap(POINTER(as->user.user_ptr), as->user.user_size, &as->user.handle);
    case DRM_IOCTL_I915_GEM_MMAP_OFFSET:
        return i915_buffer_mmap_offset(as->map.handle, &as->map.offset);
    case DRM_IOCTL_GEM_CLOSE:
        return i915_buffer_close(as->close.handle);
    case DRM_IOCTL_PRIME_HANDLE_TO_FD:
        return i915_open_signalled_file(&as->prime.fd);
    case DRM_IOCTL_I915_GEM_EXECBUFFER2:
    case DRM_IOCTL_I915_GEM_EXECBUFFER2_WR:
        return i915_submit(gpu, argument);
    case DRM_IOCTL_I915_PERF_OPEN:
        return i915_stream_open(gpu, node, argument);
    case DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM:
    case DRM_IOCTL_I915_GEM_CONTEXT_DESTROY:
    case DRM_IOCTL_I915_GEM_VM_DESTROY:
    case DRM_IOCTL_I915_GEM_SET_CACHING:
    case DRM_IOCTL_I915_GEM_WAIT:
    case DRM_IOCTL_I915_GET_RESET_STATS:
        return 0;
    default:
        break;
    }
    long result = i915_sync_ioctl(request, argument);
    return result == -ENOTTY ? i915_ask_fake_kernel(node, request, argument) : result;
}

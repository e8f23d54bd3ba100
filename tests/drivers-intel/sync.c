/* Sync objects. Work is finished when its submission returns, so every fence is signalled, and a
 * wait can only be for a submission or a signal from another thread. */
#include "tests/drivers-intel/i915.h"

#include <errno.h>
#include <pthread.h>
#include <sys/eventfd.h>

#define MAX_OBJECTS 16384

static struct object {
    bool exists, has_fence;
    uint64_t point;
} objects[MAX_OBJECTS];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static struct object *object_of(uint32_t handle)
{
    if (handle >= MAX_OBJECTS || !objects[handle].exists)
        i915_give_up("there is no sync object %u", handle);
    return &objects[handle];
}

static void set_point(uint32_t handle, uint64_t point)
{
    struct object *object = object_of(handle);
    object->has_fence = true;
    object->point = point ? GG_MAX(point, object->point) : 0;
    pthread_cond_broadcast(&changed);
}

void i915_sync_signal(uint32_t handle, uint64_t point)
{
    pthread_mutex_lock(&mutex);
    set_point(handle, point);
    pthread_mutex_unlock(&mutex);
}

long i915_open_signalled_file(int *file)
{
    *file = eventfd(1, EFD_CLOEXEC);
    return *file < 0 ? -errno : 0;
}

static long create(struct drm_syncobj_create *request)
{
    for (request->handle = 1; request->handle < MAX_OBJECTS; request->handle++) {
        if (!objects[request->handle].exists) {
            objects[request->handle] =
                (struct object){true, request->flags & DRM_SYNCOBJ_CREATE_SIGNALED, 0};
            return 0;
        }
    }
    return -ENOMEM;
}

static long wait_for(struct drm_syncobj_timeline_wait request, __u32 *first)
{
    const uint32_t *handles = POINTER(request.handles);
    const uint64_t *points = POINTER(request.points);
    const struct timespec deadline = {request.timeout_nsec / (int64_t)GG_SECOND,
                                      request.timeout_nsec % (int64_t)GG_SECOND};
    do {
        uint32_t reached = 0;
        for (uint32_t i = 0; i < request.count_handles; i++) {
            const struct object *object = object_of(handles[i]);
            if (object->has_fence && (!points || object->point >= points[i]) && reached++ == 0)
                *first = i;
        }
        if (reached >=
            (request.flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL ? request.count_handles : 1))
            return 0;
    } while (pthread_cond_clockwait(&changed, &mutex, CLOCK_MONOTONIC, &deadline) == 0);
    return -ETIME;
}

static long change_each(unsigned long request, uint64_t handle_list, uint64_t *points, size_t count)
{
    const uint32_t *handles = POINTER(handle_list);
    for (size_t i = 0; i < count; i++) {
        if (request == DRM_IOCTL_SYNCOBJ_RESET)
            *object_of(handles[i]) = (struct object){.exists = true};
        else if (request == DRM_IOCTL_SYNCOBJ_QUERY && points)
            points[i] = object_of(handles[i])->point;
        else
            set_point(handles[i], points ? points[i] : 0);
    }
    return 0;
}

static long handle_ioctl(unsigned long request, void *argument)
{
    union {
        struct drm_syncobj_handle file;
        struct drm_syncobj_destroy destroy;
        struct drm_syncobj_transfer transfer;
        struct drm_syncobj_wait wait;
        struct drm_syncobj_timeline_wait timeline_wait;
        struct drm_syncobj_array list;
        struct drm_syncobj_timeline_array timelines;
    } *as = argument;
    /* Some of these structures have grown, so only the number tells the request. */
    switch (_IOC_NR(request)) {
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE):
        return create(argument);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY):
        object_of(as->destroy.handle)->exists = false;
        return 0;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD):
        return as->file.flags & DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE
                   ? i915_open_signalled_file(&as->file.fd)
                   : -EOPNOTSUPP;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE):
        if (!(as->file.flags & DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE))
            return -EOPNOTSUPP;
        set_point(as->file.handle, 0);
        return 0;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER):
        set_point(as->transfer.dst_handle, as->transfer.dst_point);
        return 0;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT):
        return wait_for((struct drm_syncobj_timeline_wait){.handles = as->wait.handles,
                                                           .timeout_nsec = as->wait.timeout_nsec,
                                                           .count_handles = as->wait.count_handles,
                                                           .flags = as->wait.flags},
                        &as->wait.first_signaled);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT):
        return wait_for(as->timeline_wait, &as->timeline_wait.first_signaled);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET):
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL):
        return change_each(request, as->list.handles, NULL, as->list.count_handles);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY):
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL):
        return change_each(request, as->timelines.handles, POINTER(as->timelines.points),
                           as->timelines.count_handles);
    default:
        return -ENOTTY;
    }
}

long i915_sync_ioctl(unsigned long request, void *argument)
{
    pthread_mutex_lock(&mutex);
    long result = handle_ioctl(request, argument);
    pthread_mutex_unlock(&mutex);
    return result;
}

/* Buffer objects. All lie in one sparse file, each at an offset that follows from its handle. */
#include "tests/drivers-intel/i915.h"
#include "tests/fake-kernel/core.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_BUFFERS 16384
#define MAX_SIZE (INT64_C(1) << 36)
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

static struct buffer {
    uint8_t *bytes; /* NULL when the handle is free */
    uint64_t size;
    bool is_users;
} buffers[MAX_BUFFERS];
static _Atomic int memory = -1;

static struct buffer *buffer_of(uint32_t handle)
{
    return handle < MAX_BUFFERS && buffers[handle].bytes ? &buffers[handle] : NULL;
}

static uint8_t *map_for_gpu(uint32_t handle, uint64_t size)
{
    if (memory < 0) {
        memory = memfd_create("i915-buffers", MFD_CLOEXEC);
        if (ftruncate(memory, MAX_BUFFERS * MAX_SIZE) != 0)
            i915_give_up("cannot make the file for buffers");
    }
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, handle * MAX_SIZE);
    return bytes == MAP_FAILED ? NULL : bytes;
}

long i915_buffer_wrap(void *bytes, __u64 size, __u32 *handle)
{
    if (size == 0 || size > MAX_SIZE)
        return -EINVAL;
    fake_lock();
    for (*handle = 1; buffer_of(*handle);)
        ++*handle;
    if (*handle < MAX_BUFFERS)
        buffers[*handle] = (struct buffer){bytes ? bytes : map_for_gpu(*handle, size), size, bytes};
    long result = buffer_of(*handle) ? 0 : -ENOMEM;
    fake_unlock();
    return result;
}

long i915_buffer_create(__u64 size, __u32 *handle)
{
    return i915_buffer_wrap(NULL, size, handle);
}

long i915_buffer_close(uint32_t handle)
{
    fake_lock();
    struct buffer *buffer = buffer_of(handle);
    if (buffer && !buffer->is_users) {
        munmap(buffer->bytes, buffer->size);
        fallocate(memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, handle * MAX_SIZE, MAX_SIZE);
    }
    if (buffer)
        buffer->bytes = NULL;
    fake_unlock();
    return buffer ? 0 : -EINVAL;
}

long i915_buffer_mmap_offset(uint32_t handle, __u64 *offset)
{
    *offset = (uint64_t)(handle * MAX_SIZE);
    return buffer_of(handle) ? 0 : -ENOENT;
}

int i915_buffer_file(off_t offset)
{
    return offset >= MAX_SIZE ? memory : -1;
}

void *i915_buffer_find(const struct drm_i915_gem_execbuffer2 *submission, uint64_t address,
                       size_t size)
{
    const struct drm_i915_gem_exec_object2 *objects = POINTER(submission->buffers_ptr);
    for (size_t i = submission->buffer_count; i-- > 0;) {
        const struct buffer *buffer = buffer_of(objects[i].handle);
        const uint64_t offset = (address - objects[i].offset) & ADDRESS_MASK;
        if (buffer && offset + size <= buffer->size)
            return buffer->bytes + offset;
    }
    return NULL;
}

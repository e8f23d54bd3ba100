#include "tests/drivers/memory.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#define MAX_BUFFERS 8192
/* amdgpu sign-extends addresses in ioctls, and not in all packets. */
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

static struct buffer {
    int file;
    uint32_t handle;
    uint64_t size;
    char *bytes;
} buffers[MAX_BUFFERS];

static struct binding {
    int file;
    uint32_t handle;
    uint64_t start, end;
    char *bytes;
} bindings[MAX_BUFFERS];

static size_t buffer_count, binding_count;
static int current_file;

static struct buffer *find_buffer(int file, uint32_t handle)
{
    for (size_t i = buffer_count; i-- > 0;) {
        if (buffers[i].file == file && buffers[i].handle == handle)
            return &buffers[i];
    }
    return NULL;
}

void memory_add_buffer(int file, uint32_t handle, uint64_t size, uint64_t mmap_offset)
{
    /* The descriptor may have been closed with its buffers, and its number used again. */
    memory_close_buffer(file, handle);
    if (size == 0) /* NVK asks for one under vkcube and vkgears, and the shim grants it */
        return;
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)mmap_offset);
    if (bytes == MAP_FAILED || buffer_count == MAX_BUFFERS)
        rig_abort("cannot map buffer %zu, of %" PRIu64 " bytes", buffer_count, size);
    /* The shim hands out used memory, where the kernel gives zeros. */
    madvise(bytes, size, MADV_REMOVE);
    buffers[buffer_count++] = (struct buffer){file, handle, size, bytes};
}

void memory_close_buffer(int file, uint32_t handle)
{
    struct buffer *buffer = find_buffer(file, handle);
    if (!buffer)
        return;
    for (size_t i = binding_count; i-- > 0;) {
        if (bindings[i].file == file && bindings[i].handle == handle)
            bindings[i] = bindings[--binding_count];
    }
    munmap(buffer->bytes, buffer->size);
    *buffer = buffers[--buffer_count];
}

void *memory_of_buffer(int file, uint32_t handle)
{
    const struct buffer *buffer = find_buffer(file, handle);
    if (!buffer)
        rig_abort("there is no buffer %u", handle);
    return buffer->bytes;
}

static void add_binding(struct binding binding)
{
    if (binding_count == MAX_BUFFERS)
        rig_abort("too many bindings");
    if (binding.start < binding.end)
        bindings[binding_count++] = binding;
}

void memory_bind(int file, uint64_t address, uint64_t size, uint32_t handle, uint64_t offset)
{
    uint64_t start = address & ADDRESS_MASK;
    uint64_t end = start + size;
    for (size_t i = binding_count; i-- > 0;) {
        const struct binding old = bindings[i];
        if (old.file != file || old.end <= start || old.start >= end)
            continue;
        bindings[i] = bindings[--binding_count];
        add_binding((struct binding){file, old.handle, old.start, start, old.bytes});
        if (end < old.end)
            add_binding(
                (struct binding){file, old.handle, end, old.end, old.bytes + (end - old.start)});
    }
    const struct buffer *buffer = find_buffer(file, handle);
    if (buffer)
        add_binding((struct binding){file, handle, start, end, buffer->bytes + offset});
}

void memory_use(int file)
{
    current_file = file;
}

void *memory_find(uint64_t address, uint64_t size)
{
    address &= ADDRESS_MASK;
    for (size_t i = 0; i < binding_count; i++) {
        const struct binding *binding = &bindings[i];
        if (binding->file == current_file && address >= binding->start &&
            address + size <= binding->end)
            return binding->bytes + (address - binding->start);
    }
    return NULL;
}

void *memory_at(uint64_t address, uint64_t size)
{
    void *bytes = memory_find(address, size);
    if (!bytes)
        rig_abort("page fault: %" PRIu64 " bytes at 0x%" PRIx64, size, address);
    return bytes;
}

uint64_t memory_read(uint64_t address, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, memory_at(address, size), size);
    return value;
}

void memory_write(uint64_t address, uint64_t value, size_t size)
{
    memcpy(memory_at(address, size), &value, size);
}

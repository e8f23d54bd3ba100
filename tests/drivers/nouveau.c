/* nouveau's ioctls, where the shim does nothing. */
#include "tests/drivers/gpu.h"
#include "tests/drivers/memory.h"
#include "tests/drivers/nvidia.h"

#include <drm.h>
#include <errno.h>

/* From the kernel's nouveau_drm.h. Debian 12's copy predates NVK. */
enum command {
    GETPARAM = 0x00,
    VM_BIND = 0x11,
    EXEC = 0x12,
    GET_ZCULL_INFO = 0x13,
    GEM_NEW = 0x40,
};

#define PARAMETER_PTIMER_TIME 14
#define BIND_MAP 0

struct parameter {
    uint64_t name, value;
};

struct gem_info {
    uint32_t handle, domain;
    uint64_t size, offset, map_handle;
};

struct bind_operation {
    uint32_t operation, flags, handle, padding;
    uint64_t address, offset, size;
};

struct bind {
    uint32_t count, flags, wait_count, signal_count;
    uint64_t waits, signals, operations;
};

struct push {
    uint64_t address;
    uint32_t size, flags;
};

struct exec {
    uint32_t channel, count, wait_count, signal_count;
    uint64_t waits, signals, pushes;
};

static void answer_parameter(struct parameter *parameter)
{
    if (parameter->name == PARAMETER_PTIMER_TIME)
        parameter->value = gpu_now_ns();
}

static void add_buffer(int file, const struct gem_info *info)
{
    memory_add_buffer(file, info->handle, info->size, info->map_handle);
}

static void bind_buffers(int file, const struct bind *call)
{
    const struct bind_operation *each = user_pointer(call->operations);
    for (uint32_t i = 0; i < call->count; i++, each++)
        memory_bind(file, each->address, each->size, each->operation == BIND_MAP ? each->handle : 0,
                    each->offset);
}

static void submit(int file, const struct exec *call)
{
    const struct push *pushes = user_pointer(call->pushes);
    if (call->count == 0)
        return;
    memory_use(file);
    gpu_begin_submission();
    for (uint32_t i = 0; i < call->count; i++)
        nvidia_play(memory_at(pushes[i].address, pushes[i].size), pushes[i].size / 4);
    gpu_end_submission();
}

int nouveau_ioctl(int file, unsigned long request, void *argument)
{
    /* The shim would succeed without an answer, and NVK would size depth buffers by garbage. */
    if (_IOC_NR(request) == DRM_COMMAND_BASE + GET_ZCULL_INFO) {
        errno = EINVAL;
        return -1;
    }
    int result = shim_ioctl(file, request, argument);
    if (result != 0)
        return result;
    switch (_IOC_NR(request) - DRM_COMMAND_BASE) {
    case GETPARAM:
        answer_parameter(argument);
        break;
    case GEM_NEW:
        add_buffer(file, argument);
        break;
    case VM_BIND:
        bind_buffers(file, argument);
        break;
    case EXEC:
        submit(file, argument);
        break;
    default:
        break;
    }
    return 0;
}

/* amdgpu's ioctls, where the shim does nothing or too little. */
#include "tests/drivers/amd.h"
#include "tests/drivers/gpu.h"
#include "tests/drivers/memory.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <string.h>

/* Debian 12's header lacks this query. Unanswered, RADV never finishes its first submit. */
#define INFO_MAX_IBS 0x22
#define MAX_IBS 192

static uint32_t clock_khz;

uint64_t amd_ticks(uint64_t ns)
{
    return ns / 1000000 * clock_khz + ns % 1000000 * clock_khz / 1000000;
}

static int answer_info(int file, unsigned long request, struct drm_amdgpu_info *info)
{
    void *answer = user_pointer(info->return_pointer);
    if (info->query == INFO_MAX_IBS) {
        for (size_t i = 0; i < info->return_size / sizeof(uint32_t); i++)
            ((uint32_t *)answer)[i] = MAX_IBS;
        return 0;
    }
    if (info->query == AMDGPU_INFO_TIMESTAMP) {
        *(uint64_t *)answer = amd_ticks(gpu_now_ns());
        return 0;
    }
    int result = shim_ioctl(file, request, info);
    if (info->query == AMDGPU_INFO_DEV_INFO)
        clock_khz = ((struct drm_amdgpu_info_device *)answer)->gpu_counter_freq;
    return result;
}

static int manage_context(union drm_amdgpu_ctx *call)
{
    static uint32_t last_id;
    const struct drm_amdgpu_ctx_in in = call->in;
    int error = in.op == AMDGPU_CTX_OP_SET_STABLE_PSTATE ? amd_set_pstate(in.ctx_id, in.flags) : 0;
    if (error) {
        errno = error;
        return -1;
    }
    memset(call, 0, sizeof *call);
    if (in.op == AMDGPU_CTX_OP_ALLOC_CTX)
        call->out.alloc.ctx_id = ++last_id;
    else if (in.op == AMDGPU_CTX_OP_FREE_CTX)
        amd_free_context(in.ctx_id);
    else if (in.op == AMDGPU_CTX_OP_GET_STABLE_PSTATE)
        call->out.pstate.flags = amd_get_pstate();
    return 0;
}

static int create_buffer(int file, unsigned long request, union drm_amdgpu_gem_create *call)
{
    uint64_t size = call->in.bo_size;
    int result = shim_ioctl(file, request, call);
    if (result != 0)
        return result;
    union drm_amdgpu_gem_mmap map = {.in.handle = call->out.handle};
    shim_ioctl(file, DRM_IOCTL_AMDGPU_GEM_MMAP, &map);
    memory_add_buffer(file, call->out.handle, size, map.out.addr_ptr);
    return 0;
}

static int bind_buffer(int file, const struct drm_amdgpu_gem_va *call)
{
    bool maps = call->operation == AMDGPU_VA_OP_MAP || call->operation == AMDGPU_VA_OP_REPLACE;
    memory_bind(file, call->va_address, call->map_size, maps ? call->handle : 0,
                call->offset_in_bo);
    return 0;
}

static int submit(int file, union drm_amdgpu_cs *call)
{
    static uint64_t sequence;
    const uint64_t *chunks = user_pointer(call->in.chunks);
    const struct drm_amdgpu_cs_chunk_fence *fence = NULL;
    memory_use(file);
    gpu_begin_submission();
    for (uint32_t i = 0; i < call->in.num_chunks; i++) {
        const struct drm_amdgpu_cs_chunk *chunk = user_pointer(chunks[i]);
        const struct drm_amdgpu_cs_chunk_ib *buffer = user_pointer(chunk->chunk_data);
        if (chunk->chunk_id == AMDGPU_CHUNK_ID_FENCE)
            fence = user_pointer(chunk->chunk_data);
        else if (chunk->chunk_id == AMDGPU_CHUNK_ID_IB && buffer->ip_type <= AMDGPU_HW_IP_COMPUTE)
            amd_play(buffer->va_start, buffer->ib_bytes / 4);
    }
    gpu_end_submission();
    call->out.handle = ++sequence;
    if (fence)
        memcpy((char *)memory_of_buffer(file, fence->handle) + fence->offset, &sequence,
               sizeof sequence);
    return 0;
}

int amdgpu_ioctl(int file, unsigned long request, void *argument)
{
    switch (_IOC_NR(request) - DRM_COMMAND_BASE) {
    case DRM_AMDGPU_INFO:
        return answer_info(file, request, argument);
    case DRM_AMDGPU_CTX:
        return manage_context(argument);
    case DRM_AMDGPU_GEM_CREATE:
        return create_buffer(file, request, argument);
    case DRM_AMDGPU_GEM_VA:
        return bind_buffer(file, argument);
    case DRM_AMDGPU_CS:
        return submit(file, argument);
    case DRM_AMDGPU_WAIT_CS:
    case DRM_AMDGPU_GEM_WAIT_IDLE:
        /* A status of 0 is "idle". The shim leaves the request in its place. */
        memset(argument, 0, _IOC_SIZE(request));
        return 0;
    default:
        return shim_ioctl(file, request, argument);
    }
}

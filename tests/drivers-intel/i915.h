/* The part of i915 that ANV renders with (docs/dev/real-drivers.md). It is preloaded in front of
 * the fake kernel, which provides the device, its files and its OA unit. A batch runs during its
 * submission. No shader runs: draws and dispatches only move the clock and the counters.
 * Functions that handle an ioctl fail with a negative errno. */
#pragma once

#include "tests/fake-kernel/intel.h"

#include <i915_drm.h>

#define POINTER(address) ((void *)(uintptr_t)(address))

/* Ends the program, for what real hardware would hang on, and for what is not modelled. */
_Noreturn void i915_give_up(const char *format, ...) GG_PRINTF(1, 2);

/* preload.c */
long i915_ask_fake_kernel(int file, unsigned long request, void *argument);

/* device.c */
long i915_device_ioctl(struct fake_gpu *gpu, int node, unsigned long request, void *argument);

/* memory.c */
long i915_buffer_create(__u64 size, __u32 *handle);
long i915_buffer_wrap(void *bytes, __u64 size, __u32 *handle);
long i915_buffer_close(uint32_t handle);
long i915_buffer_mmap_offset(uint32_t handle, __u64 *offset);
/* The file to map in place of a node, or -1 if the offset is no buffer's. */
int i915_buffer_file(off_t offset);
/* The bytes at a GPU address, or NULL if they lie in none of the submission's buffers. */
void *i915_buffer_find(const struct drm_i915_gem_execbuffer2 *submission, uint64_t address,
                       size_t size);

/* sync.c */
long i915_sync_ioctl(unsigned long request, void *argument); /* -ENOTTY for other requests */
void i915_sync_signal(uint32_t handle, uint64_t point);
/* A file that polls as ready. It serves as a sync file and as a dma-buf. */
long i915_open_signalled_file(int *file);

/* batch.c */
long i915_submit(struct fake_gpu *gpu, const struct drm_i915_gem_execbuffer2 *submission);

/* counters.c */
enum i915_work {
    I915_DRAW,
    I915_DISPATCH
};

long i915_stream_open(struct fake_gpu *gpu, int node, struct drm_i915_perf_open_param *request);
bool i915_is_stream(int file);
long i915_stream_configure(uint64_t config_id);
void i915_stream_closed(void);
/* Moves the GPU's clock up to the present. */
void i915_work_begin(const struct fake_gpu *gpu);
/* `units` are vertices, or work groups. */
void i915_work_count(const struct fake_gpu *gpu, enum i915_work work, uint64_t units);
/* Sleeps until the present has caught up with the GPU's clock. */
void i915_work_end(void);
/* False unless the register is the clock or a counter. */
bool i915_read_counter(uint32_t offset, uint32_t *value);
uint64_t i915_timestamp(void);
#define I915_REPORT_SIZE 256
void i915_write_report(const struct fake_gpu *gpu, uint32_t id, uint8_t *report);

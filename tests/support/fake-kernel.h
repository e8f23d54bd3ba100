/* Fake GPUs for the commands that a test starts (docs/dev/fake-kernel.md). A GPU is known by its
 * index N: it is cardN and renderD(128 + N), and the first is the boot display. */
#pragma once

#include "tests/support/process.h"

/* Every later command runs on the fake kernel, so start the display first. */
void fake_kernel_start(void);

/* `settings` is "key=value key=value", or NULL. The driver sees them when it adds its files. */
int fake_gpu_plug(const char *driver, const char *address, uint16_t vendor_id, uint16_t device_id,
                  const char *settings);
/* The GPU's files vanish, and open descriptors fail with ENODEV. */
void fake_gpu_unplug(int gpu);
/* lavapipe takes on the GPU's PCI address and ids, and the game opens its render node. */
void fake_gpu_render_vulkan(int gpu);

/* Changes settings now, which running clients see at their next access. Returns the time. */
uint64_t fake_gpu_set(int gpu, const char *settings, ...) GG_PRINTF(2, 3);
/* Changes settings from a given time on CLOCK_MONOTONIC. */
void fake_gpu_set_at(int gpu, uint64_t ns, const char *settings, ...) GG_PRINTF(3, 4);

/* Where "/proc/sys/dev/..." or a file in the GPU's device folder really is, for test_write. */
char *fake_kernel_path(const char *path);
char *fake_gpu_path(int gpu, const char *name);

/* The log has a line "NS PROGRAM gpuN EFFECT VERB NAME ..." for each access. EFFECT is "wakes",
 * "keeps" (it would have woken the GPU, and delays its sleep) or "quiet". */
char *fake_kernel_log(void);
/* Counts a GPU's lines after a time that hold `text`. */
size_t fake_gpu_accesses(int gpu, uint64_t after_ns, const char *text);
size_t fake_gpu_waking_accesses(int gpu, uint64_t after_ns);
/* Waits for `count` more such lines from now on, and aborts the test after a minute. */
void fake_gpu_wait_for(int gpu, size_t count, const char *text);

/* The fake kernel's interface for fake drivers (docs/dev/fake-kernel.md). A file driver-NAME.c
 * defines fake_NAME_driver. Its functions run inside the client, one at a time in each process, and
 * fail with a negative errno, as the kernel's do. */
#pragma once

#include "common/base/macros.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/types.h>

#define FAKE_PAGE_SIZE 4096
#define FAKE_SHARED_SIZE (1 << 20)

struct fake_gpu {
    int index;
    const struct fake_driver *driver;
    char address[16];     /* "0000:03:00.0" */
    char card[16];        /* "card0" */
    char device_path[64]; /* "/sys/devices/pci0000:00/0000:03:00.0" */
    uint16_t vendor_id, device_id;
    uint8_t revision;
    uint64_t plugged_ns;
    void
        *shared; /* FAKE_SHARED_SIZE bytes for the driver, zero at first, the same in all clients */
};

struct fake_driver {
    const char *name;
    int version_major, version_minor;
    /* Adds the driver's files. The PCI attributes and the DRM nodes are already there. */
    void (*plug)(struct fake_gpu *gpu);
    /* Writes a live file's contents, at most FAKE_PAGE_SIZE bytes. */
    int (*show)(struct fake_gpu *gpu, const char *name, FILE *page);
    /* A request beyond the DRM core's. The GPU has been woken. */
    long (*ioctl)(struct fake_gpu *gpu, unsigned long request, void *argument);
    /* Optional: the lines after drm-driver, drm-client-id and drm-pdev. */
    void (*fdinfo)(struct fake_gpu *gpu, FILE *page);
    /* Optional: returns a stream, or -ENOENT for another PMU's event. `group` is the state of the
     * group's leader. */
    long (*perf_event_open)(struct fake_gpu *gpu, const struct perf_event_attr *event, pid_t pid,
                            int cpu, void *group, unsigned long flags);
};

/* Files. A path is relative to the device's folder, unless it starts with a slash. */

void fake_add_file(struct fake_gpu *gpu, const char *text, const char *path, ...) GG_PRINTF(3, 4);
/* Each read from its start calls the driver's show with `name`. */
void fake_add_live_file(struct fake_gpu *gpu, const char *name, const char *path, ...)
    GG_PRINTF(3, 4);
void fake_remove_file(struct fake_gpu *gpu, const char *path, ...) GG_PRINTF(2, 3);
/* The number in a plain file, such as a sysctl. */
long fake_file_number(struct fake_gpu *gpu, const char *path, long fallback);

/* The script: values that the test sets, each from some time on. Times are CLOCK_MONOTONIC. */

uint64_t fake_now_ns(void);
double fake_value_at(const struct fake_gpu *gpu, const char *key, uint64_t ns, double fallback);
#define fake_value(gpu, key, fallback) fake_value_at(gpu, key, fake_now_ns(), fallback)
const char *fake_text(const struct fake_gpu *gpu, const char *key, const char *fallback);
/* The integral of the key's value over time, in seconds. This turns a scripted rate into a
 * counter. */
double fake_integral(const struct fake_gpu *gpu, const char *key, uint64_t from_ns, uint64_t to_ns,
                     double fallback);

/* Runtime power management and the log. */

bool fake_is_asleep(struct fake_gpu *gpu);
/* Marks the current access as one that resumes the GPU, or restarts its autosuspend delay. */
void fake_wake(struct fake_gpu *gpu);
/* Appends text to the current access's line in the log. */
void fake_note(const char *format, ...) GG_PRINTF(1, 2);

/* Streams. poll, select, epoll, fcntl and blocking reads work on them; dup does not. */

struct fake_stream_type {
    /* -EAGAIN when there is nothing yet, on which a blocking read waits. */
    long (*read)(struct fake_gpu *gpu, void *state, void *buffer, size_t size);
    long (*ioctl)(struct fake_gpu *gpu, void *state, unsigned long request, void *argument);
    /* When poll next finds it readable; 0 for never. Asked after open, each read and each ioctl. */
    uint64_t (*ready_ns)(struct fake_gpu *gpu, void *state);
    void (*close)(struct fake_gpu *gpu, void *state); /* frees the state */
    bool keeps_gpu_awake;
};

/* Returns a descriptor. `flags` may hold O_NONBLOCK and O_CLOEXEC. `claim` names an exclusive
 * resource, or is NULL. If a stream in any process holds that resource, this returns -EBUSY, and
 * the caller still owns the state. Any function of the type may be NULL. */
long fake_stream_open(struct fake_gpu *gpu, const struct fake_stream_type *type, void *state,
                      int flags, const char *claim);

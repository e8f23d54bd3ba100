/* Declarations shared by the files of the fake kernel's core. */
#pragma once

#include "tests/fake-kernel/kernel.h"

#include <limits.h>
#include <sys/stat.h>

#define FAKE_MAX_GPUS 8
#define FAKE_DRM_MAJOR 226
#define FAKE_FIRST_RENDER_MINOR 128
#define FAKE_LIVE_MARK "#live "

/* script.c */
void fake_load_script(void);

/* machine.c */
const char *fake_root(void); /* NULL when no test has set one */
void fake_lock(void);        /* recursive */
void fake_unlock(void);
struct fake_gpu *fake_gpu_at(int index); /* NULL past the last */
/* Opens a file in which the core keeps a GPU's state across processes. */
int fake_open_state(const struct fake_gpu *gpu, const char *name);
unsigned fake_new_client_id(struct fake_gpu *gpu);
/* Bracket every access with these two, which take and release the lock. The first sleeps for the
 * scripted delay of `name`, and returns its scripted error or 0. The second logs the access, and
 * turns a negative result into -1 and errno. */
int fake_begin_access(struct fake_gpu *gpu, const char *operation, const char *name);
long fake_end_access(struct fake_gpu *gpu, long result);

/* tree.c */
const char *fake_redirect(const char *path, char redirected[PATH_MAX]);
/* Strips the fake root folder from the front of a path, in place. */
void fake_hide_root(char *path);
/* Where a descriptor points, as a client would see it. */
bool fake_path_of(int file, char path[PATH_MAX]);
struct fake_gpu *fake_gpu_of_path(const char *path);

/* drm.c */
/* Makes the stat result of a fake DRM node look like that of a character device. */
void fake_disguise_node(struct stat *status);
struct fake_gpu *fake_node_gpu(const struct stat *status);
int fake_node_opened(struct fake_gpu *gpu, int file);
long fake_node_ioctl(struct fake_gpu *gpu, unsigned long request, void *argument);
/* Adds the DRM lines, if `path` is the fdinfo of a node. */
int fake_fdinfo_opened(const char *path, int file);

/* descriptors.c */
/* Takes over a newly opened file if it is a fake one. Returns the descriptor, or -1 to refuse
 * it. */
int fake_opened(int file);
/* Regenerates the contents of a live file. Does nothing to other files. */
bool fake_refill(int file);
/* Makes `file` an empty file in memory. */
void fake_replace_with_memory(int file);
/* These return false to leave the call to libc. `offset` is -1 for the file's own position. */
bool fake_read(int file, void *buffer, size_t size, off_t offset, long *result);
bool fake_ioctl(int file, unsigned long request, void *argument, long *result);
bool fake_perf_event_open(const struct perf_event_attr *event, pid_t pid, int cpu, int group,
                          unsigned long flags, long *result);
void fake_closing(int file);

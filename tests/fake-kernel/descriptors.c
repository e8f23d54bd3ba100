/* Open live files and streams. A live file is a file in memory that each read from the start
 * refills. A stream is a timer that expires when there is something to read. */
#include "tests/fake-kernel/core.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define MAX_DESCRIPTORS 1024

struct descriptor {
    struct fake_gpu *_Atomic gpu; /* NULL when it is not ours */
    ino_t inode;                  /* shows that libc closed it behind our back */
    char name[96];                /* of a live file */
    const struct fake_stream_type *stream;
    void *state;
    int claim, hold; /* locked files, or -1 */
};

static struct descriptor descriptors[MAX_DESCRIPTORS];

static ino_t inode_of(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 ? status.st_ino : 0;
}

static struct descriptor *find(int file)
{
    if (file < 0 || file >= MAX_DESCRIPTORS || !descriptors[file].gpu)
        return NULL;
    return descriptors[file].inode == inode_of(file) ? &descriptors[file] : NULL;
}

static struct descriptor *adopt(int file, struct fake_gpu *gpu)
{
    if (file < 0 || file >= MAX_DESCRIPTORS)
        abort();
    descriptors[file].inode = inode_of(file);
    descriptors[file].stream = NULL;
    descriptors[file].gpu = gpu;
    return &descriptors[file];
}

void fake_replace_with_memory(int file)
{
    int memory = memfd_create("fake-kernel", MFD_CLOEXEC);
    dup3(memory, file, fcntl(file, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
    close(memory);
}

static int show(struct fake_gpu *gpu, const char *name, FILE *page)
{
    if (strcmp(name, "runtime_status") == 0)
        return fputs(fake_is_asleep(gpu) ? "suspended\n" : "active\n", page);
    if (strcmp(name, "power_state") == 0)
        return fputs(fake_is_asleep(gpu) ? "D3cold\n" : "D0\n", page);
    if (strcmp(name, "config") != 0)
        return gpu->driver->show(gpu, name, page);
    fake_wake(gpu);
    uint16_t config[32] = {gpu->vendor_id, gpu->device_id, [4] = gpu->revision, 0x0300};
    return (int)fwrite(config, sizeof config, 1, page);
}

bool fake_refill(int file)
{
    const struct descriptor *live = find(file);
    if (!live)
        return true;
    char contents[FAKE_PAGE_SIZE + 1];
    FILE *page = fmemopen(contents, sizeof contents, "w");
    int result = fake_begin_access(live->gpu, "read", live->name);
    if (result == 0)
        result = show(live->gpu, live->name, page);
    long size = ftell(page);
    fclose(page);
    if (ftruncate(file, 0) != 0 || pwrite(file, contents, (size_t)size, 0) != size)
        abort();
    return fake_end_access(live->gpu, result) >= 0;
}

static int attribute_opened(struct fake_gpu *gpu, const char *path, int file)
{
    char text[sizeof descriptors->name] = "";
    bool writes = (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY;
    if (!writes && pread(file, text, sizeof text - 1, 0) > 0 &&
        strncmp(text, FAKE_LIVE_MARK, strlen(FAKE_LIVE_MARK)) == 0) {
        fake_replace_with_memory(file);
        snprintf(adopt(file, gpu)->name, sizeof text, "%s", text + strlen(FAKE_LIVE_MARK));
        return file;
    }
    int error = fake_begin_access(gpu, writes ? "write" : "open", basename(path));
    return (int)fake_end_access(gpu, error ? error : writes ? -EACCES : file);
}

int fake_opened(int file)
{
    char path[PATH_MAX];
    struct stat status;
    if (file < 0 || !fake_root() || fstat(file, &status) != 0 || S_ISDIR(status.st_mode) ||
        !fake_path_of(file, path))
        return file;
    struct fake_gpu *gpu = fake_node_gpu(&status);
    if (gpu)
        return fake_node_opened(gpu, file);
    gpu = fake_gpu_of_path(path);
    return gpu ? attribute_opened(gpu, path, file) : fake_fdinfo_opened(path, file);
}

static void arm(int file, const struct descriptor *open)
{
    uint64_t ns = open->stream->ready_ns ? open->stream->ready_ns(open->gpu, open->state) : 0;
    struct itimerspec when = {.it_value = {(time_t)(ns / GG_SECOND), (long)(ns % GG_SECOND)}};
    timerfd_settime(file, TFD_TIMER_ABSTIME, &when, NULL);
}

long fake_stream_open(struct fake_gpu *gpu, const struct fake_stream_type *type, void *state,
                      int flags, const char *claim)
{
    int claimed = claim ? fake_open_state(gpu, claim) : -1;
    if (claim && flock(claimed, LOCK_EX | LOCK_NB) != 0) {
        close(claimed);
        return -EBUSY;
    }
    int file = timerfd_create(CLOCK_MONOTONIC, flags & (O_NONBLOCK | O_CLOEXEC));
    struct descriptor *open = adopt(file, gpu);
    open->stream = type;
    open->state = state;
    open->claim = claimed;
    open->hold = -1;
    if (type->keeps_gpu_awake) {
        fake_wake(gpu);
        open->hold = fake_open_state(gpu, "hold");
        fcntl(open->hold, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    }
    arm(file, open);
    return file;
}

static long read_stream(int file, const struct descriptor *open, void *buffer, size_t size)
{
    for (;;) {
        long result = fake_begin_access(open->gpu, "read", "stream");
        if (result == 0)
            result = open->stream->read ? open->stream->read(open->gpu, open->state, buffer, size)
                                        : -EINVAL;
        arm(file, open);
        if (fake_end_access(open->gpu, result) >= 0)
            return result;
        if (errno != EAGAIN || fcntl(file, F_GETFL) & O_NONBLOCK ||
            poll(&(struct pollfd){file, POLLIN, 0}, 1, -1) < 0)
            return -1;
    }
}

bool fake_read(int file, void *buffer, size_t size, off_t offset, long *result)
{
    const struct descriptor *open = find(file);
    if (!open)
        return false;
    if (open->stream) {
        *result = read_stream(file, open, buffer, size);
        return true;
    }
    *result = -1;
    return (offset < 0 ? lseek(file, 0, SEEK_CUR) : offset) == 0 && !fake_refill(file);
}

bool fake_ioctl(int file, unsigned long request, void *argument, long *result)
{
    const struct descriptor *open = find(file);
    if (open && open->stream) {
        *result = fake_begin_access(open->gpu, "call", "stream-ioctl");
        fake_note("0x%lx", request);
        if (*result == 0)
            *result = open->stream->ioctl
                          ? open->stream->ioctl(open->gpu, open->state, request, argument)
                          : -ENOTTY;
        arm(file, open);
        *result = fake_end_access(open->gpu, *result);
        return true;
    }
    struct stat status;
    struct fake_gpu *gpu = fstat(file, &status) == 0 ? fake_node_gpu(&status) : NULL;
    if (gpu)
        *result = fake_node_ioctl(gpu, request, argument);
    return gpu;
}

bool fake_perf_event_open(const struct perf_event_attr *event, pid_t pid, int cpu, int group,
                          unsigned long flags, long *result)
{
    if (!fake_root() || event->type < PERF_TYPE_MAX)
        return false;
    const struct descriptor *leader = find(group);
    *result = -1;
    struct fake_gpu *gpu;
    for (int i = 0; (gpu = fake_gpu_at(i)); i++) {
        if (!gpu->driver->perf_event_open)
            continue;
        *result = fake_begin_access(gpu, "open", "perf");
        if (*result == 0)
            *result = gpu->driver->perf_event_open(gpu, event, pid, cpu,
                                                   leader ? leader->state : NULL, flags);
        *result = fake_end_access(gpu, *result);
        if (*result >= 0 || errno != ENOENT)
            return true;
    }
    errno = ENOENT;
    return true;
}

void fake_closing(int file)
{
    struct descriptor *open = find(file);
    if (!open)
        return;
    struct fake_gpu *gpu = open->gpu;
    open->gpu = NULL;
    if (!open->stream)
        return;
    fake_begin_access(gpu, "close", "stream");
    if (open->stream->close)
        open->stream->close(gpu, open->state);
    close(open->claim);
    close(open->hold);
    fake_end_access(gpu, 0);
}

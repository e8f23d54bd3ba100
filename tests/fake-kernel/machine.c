/* The GPUs, their power state and the log of accesses. */
#include "tests/fake-kernel/core.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define X(name) extern const struct fake_driver fake_##name##_driver;
FAKE_DRIVERS
#undef X
#define X(name) &fake_##name##_driver,
static const struct fake_driver *const drivers[] = {FAKE_DRIVERS NULL};

/* Mapped into every client. */
struct shared {
    _Atomic uint64_t last_waking_ns;
    atomic_uint client_count;
    _Alignas(64) char driver[FAKE_SHARED_SIZE];
};

static struct fake_gpu gpus[FAKE_MAX_GPUS];
static struct shared *shared[FAKE_MAX_GPUS];
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static _Thread_local struct {
    const char *effect;
    char words[PATH_MAX];
} current_access;

const char *fake_root(void)
{
    return getenv("FAKE_KERNEL");
}

void fake_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void fake_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void reset_lock(void)
{
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

__attribute__((constructor)) static void install_fork_handlers(void)
{
    pthread_atfork(fake_lock, fake_unlock, reset_lock);
}

int fake_open_state(const struct fake_gpu *gpu, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/gpu%d.%s", fake_root(), gpu->index, name);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

static void load_gpu(struct fake_gpu *gpu)
{
    fake_load_script();
    const char *driver = fake_text(gpu, "driver", "");
    for (size_t i = 0; drivers[i]; i++) {
        if (strcmp(drivers[i]->name, driver) == 0)
            gpu->driver = drivers[i];
    }
    if (!gpu->driver)
        return;
    const char *address = fake_text(gpu, "address", "");
    snprintf(gpu->address, sizeof gpu->address, "%s", address);
    snprintf(gpu->card, sizeof gpu->card, "card%d", gpu->index);
    snprintf(gpu->device_path, sizeof gpu->device_path, "/sys/devices/pci0000:00/%s", address);
    gpu->vendor_id = (uint16_t)fake_value(gpu, "vendor_id", 0);
    gpu->device_id = (uint16_t)fake_value(gpu, "device_id", 0);
    gpu->revision = (uint8_t)fake_value(gpu, "revision", 0);
    gpu->plugged_ns = (uint64_t)fake_value(gpu, "plugged_ns", 0);

    int file = fake_open_state(gpu, "shared");
    if (ftruncate(file, sizeof(struct shared)) != 0)
        abort();
    shared[gpu->index] =
        mmap(NULL, sizeof(struct shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    gpu->shared = shared[gpu->index]->driver;
}

struct fake_gpu *fake_gpu_at(int index)
{
    if (!fake_root() || index < 0 || index >= FAKE_MAX_GPUS)
        return NULL;
    struct fake_gpu *gpu = &gpus[index];
    fake_lock();
    gpu->index = index;
    if (!gpu->driver)
        load_gpu(gpu);
    fake_unlock();
    return gpu->driver ? gpu : NULL;
}

unsigned fake_new_client_id(struct fake_gpu *gpu)
{
    return ++shared[gpu->index]->client_count;
}

bool fake_is_asleep(struct fake_gpu *gpu)
{
    uint64_t last_ns = shared[gpu->index]->last_waking_ns;
    double quiet_s = (double)(fake_now_ns() - last_ns) / (double)GG_SECOND;
    if (!fake_value(gpu, "unused", 0) || (last_ns && quiet_s < fake_value(gpu, "autosuspend_s", 5)))
        return false;
    int hold = fake_open_state(gpu, "hold");
    struct flock holder = {.l_type = F_WRLCK};
    fcntl(hold, F_OFD_GETLK, &holder);
    close(hold);
    return holder.l_type == F_UNLCK;
}

void fake_wake(struct fake_gpu *gpu)
{
    if (!current_access.effect)
        current_access.effect = fake_is_asleep(gpu) ? "wakes" : "keeps";
    shared[gpu->index]->last_waking_ns = fake_now_ns();
}

void fake_note(const char *format, ...)
{
    char *end = strchr(current_access.words, '\0');
    size_t room = sizeof current_access.words - (size_t)(end - current_access.words);
    if (room < 2)
        return;
    *end = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end + 1, room - 1, format, arguments);
    va_end(arguments);
}

static double fault(const struct fake_gpu *gpu, const char *kind, const char *name)
{
    char key[NAME_MAX];
    snprintf(key, sizeof key, "%s:%s", kind, name);
    return fake_value(gpu, key, 0);
}

int fake_begin_access(struct fake_gpu *gpu, const char *operation, const char *name)
{
    fake_lock();
    fake_load_script();
    double delay_s = fault(gpu, "delay", name);
    if (delay_s > 0) {
        fake_unlock();
        usleep((useconds_t)(delay_s * 1e6));
        fake_lock();
    }
    current_access.effect = NULL;
    snprintf(current_access.words, sizeof current_access.words, "%s %s", operation, name);
    return fake_value(gpu, "unplugged", 0) ? -ENODEV : -(int)fault(gpu, "fail", name);
}

long fake_end_access(struct fake_gpu *gpu, long result)
{
    if (result < 0)
        fake_note("errno=%ld", -result);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/log", fake_root());
    int log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    dprintf(log, "%" PRIu64 " %s gpu%d %s %s\n", fake_now_ns(), program_invocation_short_name,
            gpu->index, current_access.effect ? current_access.effect : "quiet",
            current_access.words);
    close(log);
    fake_unlock();
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

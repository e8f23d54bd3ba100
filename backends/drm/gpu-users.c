#include "backends/drm/gpu-users.h"

#include "backends/drm/clients.h"
#include "backends/drm/sources.h"
#include "backends/nvidia/users.h"
#include "common/base/error.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* A scan costs a system call for each open file on the machine. */
#define SCAN_PERIOD (3 * GG_SECOND)
#define BYTES_PER_MIB (1024.0 * 1024)

struct tracked_process {
    struct gg_gpu_user process;
    struct gg_clients clients;
    uint64_t read_ns; /* 0 before the first read */
};

struct gg_gpu_users {
    const struct gpugauge_gpu *gpu;
    struct gg_io io;
    struct gg_nvml_users *nvml; /* on NVIDIA's driver, which has no usage in fdinfo */
    struct tracked_process *entries;
    size_t count;
    uint64_t next_scan_ns;
    const char *caveat;
};

struct gg_gpu_users *gg_gpu_users_create(const struct gpugauge_gpu *gpu, uint64_t interval_ns)
{
    struct gg_gpu_users *users = malloc(sizeof *users);
    if (!users) {
        gg_fail_memory();
        return NULL;
    }
    *users = (struct gg_gpu_users){.gpu = gpu, .io = {.root = gpu->machine->root}};
    if (strcmp(gpu->driver, "nvidia") == 0 &&
        !(users->nvml = gg_nvml_users_create(gpu, interval_ns))) {
        free(users);
        return NULL;
    }
    return users;
}

void gg_gpu_users_destroy(struct gg_gpu_users *users)
{
    if (!users)
        return;
    for (size_t i = 0; i < users->count; i++)
        gg_clients_finish(&users->entries[i].clients);
    gg_nvml_users_destroy(users->nvml);
    free(users->entries);
    free(users);
}

/* For a new process, returns an entry just past `count`; increment `count` to keep it. */
static struct tracked_process *entry_of(struct gg_gpu_users *users, int32_t pid)
{
    for (size_t i = 0; i < users->count; i++) {
        if (users->entries[i].process.pid == pid)
            return &users->entries[i];
    }
    struct tracked_process *entries =
        reallocarray(users->entries, users->count + 1, sizeof *entries);
    if (!entries)
        return NULL;
    users->entries = entries;
    entries[users->count] = (struct tracked_process){
        .process = {.pid = pid}, .clients = {.gpu = users->gpu, .io = &users->io}};
    return &entries[users->count];
}

static void scan(struct gg_gpu_users *users)
{
    bool denied = false, lacks_usage = false;
    char *names = gg_io_list(&users->io, "/proc");
    GG_FOR_EACH (name, names) {
        int32_t pid = (int32_t)strtol(name, NULL, 10);
        struct tracked_process *entry = pid > 0 ? entry_of(users, pid) : NULL;
        if (!entry)
            continue;
        if (!gg_clients_scan(&entry->clients, pid))
            denied |= errno == EACCES || errno == EPERM;
        lacks_usage |= entry->clients.saw_node_without_usage;
        if (entry->clients.count == 0)
            continue;
        gg_io_read_line(&users->io, entry->process.name, sizeof entry->process.name,
                        "/proc/%d/comm", pid);
        users->count += entry == users->entries + users->count;
    }
    free(names);
    users->caveat = lacks_usage ? "this kernel's driver gives no usage per process"
                    : denied    ? "other users' processes are hidden"
                                : NULL;
}

static double share_pct(const struct gg_client_work *work, enum gg_engine_class group,
                        uint64_t elapsed_ns)
{
    bool known = elapsed_ns > 0 && work->is_complete && work->has_class[group];
    return known ? fmin(100 * work->busy_ns[group] / (double)elapsed_ns, 100) : NAN;
}

static double resident_mib(const struct gg_client_work *work, enum gg_memory_region region)
{
    return work->has_region[region] ? work->resident_bytes[region] / BYTES_PER_MIB : NAN;
}

static void measure(struct tracked_process *entry, uint64_t now_ns)
{
    uint64_t elapsed_ns = entry->read_ns ? now_ns - entry->read_ns : 0;
    size_t known = entry->clients.count;
    struct gg_client_work work = gg_clients_read(&entry->clients, elapsed_ns);
    work.is_complete &= entry->clients.count == known;
    entry->read_ns = now_ns;
    entry->process.load_pct = share_pct(&work, GG_MAIN_ENGINES, elapsed_ns);
    entry->process.video_pct = share_pct(&work, GG_VIDEO_ENGINES, elapsed_ns);
    entry->process.vram_mib = resident_mib(&work, GG_REGION_VRAM);
    entry->process.gtt_mib = resident_mib(&work, GG_REGION_SYSTEM);
}

static void add_process(void *context, const struct gg_gpu_user *process)
{
    struct gg_gpu_users *users = context;
    struct tracked_process *entry = entry_of(users, process->pid);
    if (entry) {
        entry->process = *process;
        users->count++;
    }
}

void gg_gpu_users_set_idle(struct gg_gpu_users *users, bool idle)
{
    if (users->nvml)
        gg_nvml_users_set_idle(users->nvml, idle);
}

void gg_gpu_users_update(struct gg_gpu_users *users)
{
    if (users->nvml) {
        users->count = 0;
        users->caveat = gg_nvml_users_read(users->nvml, add_process, users);
        return;
    }
    if (!gg_fdinfo_source.applies(users->gpu)) {
        users->caveat = "processes are not listed for this driver";
        return;
    }
    if (gpugauge_now_ns() >= users->next_scan_ns) {
        scan(users);
        users->next_scan_ns = gpugauge_now_ns() + SCAN_PERIOD;
    }
    size_t kept = 0;
    for (size_t i = 0; i < users->count; i++) {
        struct tracked_process *entry = &users->entries[i];
        measure(entry, gpugauge_now_ns());
        if (entry->clients.count > 0)
            users->entries[kept++] = *entry;
        else
            gg_clients_finish(&entry->clients);
    }
    users->count = kept;
}

const struct gg_gpu_user *gg_gpu_users_at(const struct gg_gpu_users *users, size_t index)
{
    return index < users->count ? &users->entries[index].process : NULL;
}

const char *gg_gpu_users_caveat(const struct gg_gpu_users *users)
{
    return users->caveat;
}

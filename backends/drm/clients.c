#include "backends/drm/clients.h"

#include "common/base/array.h"
#include "common/base/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define FDINFO_SIZE 8192
#define NODE_FOLDER "/dev/dri/"
/* A busy time that falls by no more than this share of the interval is taken as standing still. */
#define MAX_DIP 0.01

static const char *const engine_names[GG_ENGINE_CLASS_COUNT][10] = {
    [GG_GRAPHICS_ENGINES] = {"gfx", "render", "rcs", "gpu", "fragment", "vertex-tiler", "panthor",
                             "bin"},
    [GG_COMPUTE_ENGINES] = {"compute", "ccs", "csd"},
    [GG_COPY_ENGINES] = {"dma", "copy", "bcs", "tfu"},
    [GG_VIDEO_ENGINES] = {"dec", "enc", "enc_1", "jpeg", "vpe", "video", "video-enhance", "vcs",
                          "vecs"},
};

/* GG_MAIN_ENGINES for a name that is not known. */
static enum gg_engine_class class_of(const char *engine)
{
    for (enum gg_engine_class group = 0; group < GG_ENGINE_CLASS_COUNT; group++) {
        for (const char *const *name = engine_names[group]; *name; name++) {
            if (strcmp(*name, engine) == 0)
                return group;
        }
    }
    return GG_MAIN_ENGINES;
}

static bool is_own_node(const struct gpugauge_gpu *gpu, const char *node)
{
    return strcmp(node, gpu->card) == 0 || strcmp(node, gpu->render_node) == 0;
}

static bool read_usage(const struct gg_clients *clients, const struct gg_client *client,
                       struct gg_drm_usage *usage)
{
    char text[FDINFO_SIZE];
    return gg_io_read(clients->io, text, sizeof text, "/proc/%d/fdinfo/%d", client->pid,
                      client->descriptor) > 0 &&
           gg_drm_usage_parse(text, usage);
}

static bool is_on_gpu(const struct gpugauge_gpu *gpu, const struct gg_drm_usage *usage,
                      bool own_node)
{
    if (usage->pci_address[0])
        return strcmp(usage->pci_address, gpu->pci_address) == 0;
    return own_node || strcmp(usage->driver, gpu->driver) == 0;
}

static void add_client(struct gg_clients *clients, const struct gg_client *client)
{
    /* Duplicated and inherited descriptors repeat a client. */
    for (size_t i = 0; i < clients->count; i++) {
        if (clients->items[i].usage.client_id == client->usage.client_id)
            return;
    }
    struct gg_client *items = gg_grow(clients->items, clients->count, sizeof *items);
    if (items) {
        clients->items = items;
        items[clients->count++] = *client;
    }
}

/* Adds the descriptor's client if it is on this GPU, and notes ROCm's device. False if permission
 * is denied. */
static bool inspect(struct gg_clients *clients, int32_t pid, int32_t descriptor, bool *uses_rocm)
{
    const struct gpugauge_gpu *gpu = clients->gpu;
    char target[64];
    bool own_node = false;
    if (gg_io_read_link(clients->io, target, sizeof target, "/proc/%d/fd/%d", pid, descriptor)) {
        *uses_rocm |= strcmp(target, "/dev/kfd") == 0;
        if (!gg_starts_with(target, NODE_FOLDER))
            return true;
        /* Reading the fdinfo of another GPU's node could wake that GPU. */
        own_node = is_own_node(gpu, target + strlen(NODE_FOLDER));
        if (!own_node && gpu->render_node[0])
            return true;
    } else if (errno == EACCES || errno == EPERM) {
        return false;
    } else if (!clients->io->root) {
        return true; /* closed since the listing; only a snapshot has fdinfo without links */
    }

    struct gg_client client = {.pid = pid, .descriptor = descriptor};
    if (!read_usage(clients, &client, &client.usage))
        clients->saw_node_without_usage |= own_node;
    else if (is_on_gpu(gpu, &client.usage, own_node))
        add_client(clients, &client);
    return true;
}

static bool is_amdgpu(const struct gg_client *client)
{
    return strcmp(client->usage.driver, "amdgpu") == 0;
}

/* Merely listing OpenCL devices opens /dev/kfd, but makes no queue. Within a PID namespace the
 * process's folder cannot be found, and it is taken to have some. */
static bool has_rocm_queues(struct gg_io *io, int32_t pid)
{
    char *queues = gg_io_list(io, "/sys/class/kfd/kfd/proc/%d/queues", pid);
    bool has_none = queues && !*queues;
    free(queues);
    return !has_none;
}

/* amdgpu counts only the jobs of the kernel's scheduler, which ROCm and user queues bypass. */
static void find_uncounted_queues(struct gg_clients *clients, int32_t pid, bool uses_rocm)
{
    for (size_t i = 0; i < clients->count; i++) {
        struct gg_client *client = &clients->items[i];
        int64_t mode;
        if (client->pid != pid || !is_amdgpu(client))
            continue;
        client->has_rocm_queues = uses_rocm && has_rocm_queues(clients->io, pid);
        if (!client->has_baseline)
            clients->allows_user_queues =
                gg_io_read_integer(clients->io, &mode,
                                   "/sys/module/amdgpu/parameters/user_queue") &&
                mode != 0;
    }
}

bool gg_clients_scan(struct gg_clients *clients, int32_t pid)
{
    char *names = gg_io_list(clients->io, "/proc/%d/fdinfo", pid);
    if (!names)
        return false;
    bool allowed = true;
    bool uses_rocm = false;
    GG_FOR_EACH (name, names)
        allowed = allowed && inspect(clients, pid, (int32_t)strtol(name, NULL, 10), &uses_rocm);
    free(names);
    find_uncounted_queues(clients, pid, uses_rocm);
    if (!allowed)
        errno = EACCES;
    return allowed;
}

/* The engine's busy time since the previous read, or NaN if its totals do not tell. xe's total
 * cycles are the GPU's raw timestamp, which wraps hourly before Xe2 and may restart. */
static double busy_since(struct gg_engine_usage *engine, const struct gg_drm_usage *previous,
                         uint64_t elapsed_ns)
{
    static const struct gg_engine_usage unused;
    const struct gg_engine_usage *before = gg_drm_usage_engine(previous, engine->name);
    bool in_cycles = engine->total_cycles > 0;
    if (in_cycles && (!before || engine->total_cycles <= before->total_cycles))
        return NAN;
    before = before ? before : &unused;

    uint64_t *total = in_cycles ? &engine->cycles : &engine->busy_ns;
    uint64_t earlier = in_cycles ? before->cycles : before->busy_ns;
    double unit_ns =
        in_cycles ? (double)elapsed_ns / (double)(engine->total_cycles - before->total_cycles) : 1;
    if (*total < earlier && (double)(earlier - *total) * unit_ns > MAX_DIP * (double)elapsed_ns)
        return NAN;
    /* The kernel allows a total to dip for a while, and asks readers to keep the larger value. */
    *total = GG_MAX(*total, earlier);
    return (double)(*total - earlier) * unit_ns / (double)engine->capacity;
}

/* The time of each engine, over all clients. */
struct engine_totals {
    struct gg_drm_usage engines;
    double busy_ns[GG_MAX_ENGINES];
};

static void add_busy(struct engine_totals *totals, const struct gg_engine_usage *engine,
                     double busy_ns)
{
    const struct gg_engine_usage *known = gg_drm_usage_engine(&totals->engines, engine->name);
    size_t index = known ? (size_t)(known - totals->engines.engines) : totals->engines.engine_count;
    if (index == GG_MAX_ENGINES)
        return;
    totals->engines.engine_count += !known;
    totals->engines.engines[index] = *engine;
    totals->busy_ns[index] += busy_ns;
}

static void add_client_work(struct gg_client_work *work, struct engine_totals *totals,
                            struct gg_client *client, struct gg_drm_usage *usage,
                            uint64_t elapsed_ns)
{
    bool has_fallen = false;
    for (size_t i = 0; i < usage->engine_count; i++) {
        struct gg_engine_usage *engine = &usage->engines[i];
        if (!engine->is_timed)
            continue;
        if (!client->has_baseline && (engine->busy_ns || engine->cycles))
            work->is_complete = false;
        double busy_ns = busy_since(engine, &client->usage, elapsed_ns);
        has_fallen |= isnan(busy_ns) && client->has_baseline;
        add_busy(totals, engine, isnan(busy_ns) ? 0 : busy_ns);
    }
    for (size_t region = 0; region < GG_REGION_COUNT; region++) {
        work->resident_bytes[region] += (double)usage->resident_bytes[region];
        work->has_region[region] |= usage->has_region[region];
    }
    client->usage = *usage;
    /* A total that fell may stay down or jump back, so the next read is the new baseline. */
    client->has_baseline = !has_fallen;
    work->is_complete &= !has_fallen;
}

static void add_to_class(struct gg_client_work *work, enum gg_engine_class group, double busy_ns)
{
    work->busy_ns[group] = GG_MAX(work->busy_ns[group], busy_ns);
    work->has_class[group] = true;
}

static void sort_into_classes(struct gg_client_work *work, const struct engine_totals *totals)
{
    for (size_t i = 0; i < totals->engines.engine_count; i++)
        add_to_class(work, class_of(totals->engines.engines[i].name), totals->busy_ns[i]);
    /* Engines with unknown names count as the main engines only if no graphics engine is known. */
    if (work->has_class[GG_GRAPHICS_ENGINES])
        work->busy_ns[GG_MAIN_ENGINES] = 0;
    for (enum gg_engine_class group = GG_GRAPHICS_ENGINES; group <= GG_COMPUTE_ENGINES; group++) {
        if (work->has_class[group])
            add_to_class(work, GG_MAIN_ENGINES, work->busy_ns[group]);
    }
}

/* amdgpu leaves out each engine that the clients have not used through the kernel's scheduler. That
 * means 0, unless their work may have gone another way. Video has no other way. */
static void add_amdgpu_classes(struct gg_client_work *work, const struct gg_clients *clients)
{
    bool on_user_queues = clients->allows_user_queues && !work->has_class[GG_MAIN_ENGINES];
    bool on_rocm = false;
    for (size_t i = 0; i < clients->count; i++)
        on_rocm |= clients->items[i].has_rocm_queues;
    for (enum gg_engine_class group = 0; group < GG_ENGINE_CLASS_COUNT; group++) {
        work->is_uncounted[group] = group != GG_VIDEO_ENGINES &&
                                    (on_user_queues || (on_rocm && group != GG_GRAPHICS_ENGINES));
        work->has_class[group] = !work->is_uncounted[group];
    }
}

struct gg_client_work gg_clients_read(struct gg_clients *clients, uint64_t elapsed_ns)
{
    struct gg_client_work work = {.is_complete = true};
    struct engine_totals totals = {0};
    size_t kept = 0;
    for (size_t i = 0; i < clients->count; i++) {
        struct gg_client *client = &clients->items[i];
        struct gg_drm_usage usage;
        if (read_usage(clients, client, &usage) && usage.client_id == client->usage.client_id &&
            strcmp(usage.pci_address, client->usage.pci_address) == 0) {
            add_client_work(&work, &totals, client, &usage, elapsed_ns);
            clients->items[kept++] = *client;
        }
    }
    clients->count = kept;
    sort_into_classes(&work, &totals);
    if (kept > 0 && is_amdgpu(&clients->items[0]))
        add_amdgpu_classes(&work, clients);
    return work;
}

void gg_clients_finish(struct gg_clients *clients)
{
    free(clients->items);
}

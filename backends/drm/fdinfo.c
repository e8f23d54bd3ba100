/* Engine time and memory from fdinfo: the game's own, and the sum over every process. */
#include "backends/drm/clients.h"
#include "backends/drm/sources.h"

#include <errno.h>
#include <stdlib.h>

/* A scan costs a system call for each open file, and Wine's games have thousands. */
#define GAME_SCAN_PERIOD GG_SECOND
#define FULL_SCAN_PERIOD (2 * GG_SECOND)

#define VERIFIED "the kernel's documented examples and real v3d output; no live driver"

#define MEMORY_COUNTER(region) (GG_ENGINE_CLASS_COUNT + (size_t)(region))
#define ENGINE_COUNTERS(prefix)                                                                    \
    [GG_MAIN_ENGINES] = {.name = prefix ".main_busy_ns", .kind = GG_AMOUNT},                       \
    [GG_GRAPHICS_ENGINES] = {.name = prefix ".graphics_busy_ns", .kind = GG_AMOUNT},               \
    [GG_COMPUTE_ENGINES] = {.name = prefix ".compute_busy_ns", .kind = GG_AMOUNT},                 \
    [GG_COPY_ENGINES] = {.name = prefix ".copy_busy_ns", .kind = GG_AMOUNT},                       \
    [GG_VIDEO_ENGINES] = {.name = prefix ".video_busy_ns", .kind = GG_AMOUNT}

static const struct gg_counter game_counters[] = {
    ENGINE_COUNTERS("fdinfo"),
    [MEMORY_COUNTER(GG_REGION_VRAM)] = {.name = "fdinfo.vram_bytes"},
    [MEMORY_COUNTER(GG_REGION_SYSTEM)] = {.name = "fdinfo.system_bytes"},
};

/* No memory here: a shared buffer would count once for each client. */
static const struct gg_counter all_counters[] = {ENGINE_COUNTERS("clients")};

struct fdinfo_state {
    struct gg_clients clients;
    uint64_t read_ns;
    uint64_t next_scan_ns;
};

static bool applies(const struct gpugauge_gpu *gpu)
{
    return (gpu->card[0] || gpu->render_node[0]) && gpu->driver[0] &&
           strcmp(gpu->driver, "nvidia") != 0 && strcmp(gpu->driver, "radeon") != 0;
}

/* On failure, the scans mark all counters absent and return false. */

static bool scan_game(struct gg_source *source, struct gg_clients *clients)
{
    if (gg_clients_scan(clients, source->pid))
        return true;
    if (errno == EACCES || errno == EPERM)
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_PERMISSION,
                         "run gpugauge as the game's user",
                         "the game's process may not be inspected");
    else
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_NEEDS_GAME, NULL,
                         "the game's process is not running");
    return false;
}

/* The sum is the GPU's load only if it covers every process. Pid 2 is kthreadd only in the host's
 * PID namespace, so that tells whether a container hides some. */
static bool scan_all(struct gg_source *source, struct gg_clients *clients)
{
    char name_of_pid_2[32] = "";
    gg_io_read_line(source->io, name_of_pid_2, sizeof name_of_pid_2, "/proc/2/comm");
    if (strcmp(name_of_pid_2, "kthreadd") != 0) {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
                         "this needs the sum over all processes, and /proc does not show them all");
        return false;
    }
    bool allowed = true;
    char *names = gg_io_list(source->io, "/proc");
    GG_FOR_EACH (name, names) {
        int32_t pid = (int32_t)strtol(name, NULL, 10);
        if (allowed && pid > 0 && !gg_clients_scan(clients, pid))
            allowed = errno != EACCES && errno != EPERM;
    }
    free(names);
    if (!allowed)
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_PERMISSION,
                         "run as root, or use the game_* metrics",
                         "this needs the sum over all processes, and some may not be inspected");
    return allowed;
}

static bool scan(struct gg_source *source, uint64_t now_ns)
{
    struct fdinfo_state *state = source->state;
    bool of_game = source->type->needs_process;
    if (!(of_game ? scan_game : scan_all)(source, &state->clients))
        return false;
    if (state->clients.count == 0 && state->clients.saw_node_without_usage) {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_DRIVER_TOO_OLD, "try a newer kernel",
                         "this kernel's %s driver gives no usage per process", source->gpu->driver);
        return false;
    }
    if (state->clients.count > 0 || !of_game)
        state->next_scan_ns = now_ns + (of_game ? GAME_SCAN_PERIOD : FULL_SCAN_PERIOD);
    return true;
}

static void mark_missing(struct gg_source *source, const struct gg_client_work *work)
{
    for (size_t i = 0; i < source->type->counter_count; i++) {
        bool is_engine = i < GG_ENGINE_CLASS_COUNT;
        if (is_engine && work->is_uncounted[i])
            gg_source_absent(source, i, GPUGAUGE_GAP, NULL,
                             "amdgpu does not count the work of ROCm or of user queues, which may "
                             "be in use");
        else if (!(is_engine ? work->has_class[i] : work->has_region[i - GG_ENGINE_CLASS_COUNT]))
            gg_source_absent(source, i, GPUGAUGE_UNSUPPORTED, NULL,
                             "the driver's usage per process has no such %s",
                             is_engine ? "engine" : "memory");
    }
}

static void open_fdinfo(struct gg_source *source)
{
    struct fdinfo_state *state = source->state;
    state->clients = (struct gg_clients){.gpu = source->gpu, .io = source->io};
    if (!scan(source, 0))
        return;
    for (size_t i = 0; i < source->type->counter_count; i++)
        gg_source_offer(source, i);
    struct gg_client_work work = gg_clients_read(&state->clients, 0);
    if (state->clients.count > 0)
        mark_missing(source, &work);
    state->next_scan_ns = 0;
}

static void set_counters(struct gg_source *source, const struct gg_client_work *work)
{
    for (size_t i = 0; i < source->type->counter_count; i++) {
        if (i >= GG_ENGINE_CLASS_COUNT)
            gg_source_set(source, i, work->resident_bytes[i - GG_ENGINE_CLASS_COUNT]);
        else if (work->is_complete)
            gg_source_set(source, i, work->busy_ns[i]);
        else
            gg_source_absent(source, i, GPUGAUGE_GAP, NULL,
                             "a client came or went, or the driver's count of its time restarted");
    }
    mark_missing(source, work);
}

static void read_fdinfo(struct gg_source *source)
{
    struct fdinfo_state *state = source->state;
    uint64_t now_ns = gg_io_now_ns(source->io);
    if (now_ns >= state->next_scan_ns) {
        if (!scan(source, now_ns)) {
            gg_source_commit(source, now_ns);
            return;
        }
        now_ns = gg_io_now_ns(source->io);
    }
    size_t known = state->clients.count;
    struct gg_client_work work = gg_clients_read(&state->clients, now_ns - state->read_ns);
    /* A client whose descriptor closed may live on through a duplicate. */
    if (state->clients.count < known) {
        work.is_complete = false;
        state->next_scan_ns = 0;
    }
    if (state->clients.count > 0)
        set_counters(source, &work);
    else
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_GAP, NULL, "%s",
                         source->type->needs_process ? "the game does not have this GPU open"
                                                     : "no process has this GPU open");
    state->read_ns = now_ns;
    gg_source_commit(source, now_ns);
}

static void close_fdinfo(struct gg_source *source)
{
    gg_clients_finish(&((struct fdinfo_state *)source->state)->clients);
}

const struct gg_source_type gg_fdinfo_source = {
    .name = "fdinfo",
    .verified = VERIFIED,
    .counters = game_counters,
    .counter_count = GG_COUNT(game_counters),
    .method = GPUGAUGE_HELD,
    .period_ns = 250 * GG_MILLISECOND,
    .min_period_ns = 50 * GG_MILLISECOND,
    .needs_gpu = true,
    .needs_process = true,
    .wakes_gpu = true,
    .applies = applies,
    .state_size = sizeof(struct fdinfo_state),
    .open = open_fdinfo,
    .read = read_fdinfo,
    .close = close_fdinfo,
    .commits_itself = true,
};

const struct gg_source_type gg_clients_source = {
    .name = "clients",
    .verified = VERIFIED,
    .note = "the sum over all processes; it misses up to 2 s of a program that has just started",
    .counters = all_counters,
    .counter_count = GG_COUNT(all_counters),
    .method = GPUGAUGE_HELD,
    .period_ns = 500 * GG_MILLISECOND,
    .min_period_ns = 50 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = applies,
    .state_size = sizeof(struct fdinfo_state),
    .open = open_fdinfo,
    .read = read_fdinfo,
    .close = close_fdinfo,
    .commits_itself = true,
};

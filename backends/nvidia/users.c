/* A source that no sampler has, since its result is a list. Its counters carry only the reasons
 * for what is missing. */
#include "backends/nvidia/users.h"

#include "backends/core/runner.h"
#include "backends/nvidia/process-calls.h"
#include "common/base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MIN_PERIOD_NS GG_SECOND
/* While a read takes longer than this, the last list is not shown. */
#define STALE_NS (4 * GG_SECOND)
#define BYTES_PER_MIB (1024.0 * 1024)

enum {
    LIST,
    LOAD,
    COUNTER_COUNT
};

static const struct gg_counter counters[COUNTER_COUNT] = {
    [LIST] = {.name = "list"},
    [LOAD] = {.name = "load"},
};

struct user_list {
    struct gg_gpu_user items[GG_NVML_MAX_PROCESSES];
    size_t count;
};

struct users_state {
    struct gg_nvml_process_calls calls; /* must be first: see nvml.h */
    struct user_list reading;
    struct gg_nvml_users *users;
};

struct gg_nvml_users {
    struct gg_source_type type;
    struct gg_runner *runner;
    char caveat[512];
    pthread_mutex_t lock; /* for all below */
    struct user_list latest;
    uint64_t asked_ns; /* when the read in progress began, or 0 */
};

static struct gg_gpu_user *find_user(struct user_list *list, uint32_t pid)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].pid == (int32_t)pid)
            return &list->items[i];
    }
    return NULL;
}

/* Under MIG, a list has a process once for each instance that it uses. */
static double total_mib(const struct gg_nvml_process_calls *calls, uint32_t pid)
{
    double bytes = 0;
    for (size_t i = 0; i < calls->count; i++) {
        if (calls->reply.processes[i].pid == pid)
            bytes += gg_nvml_process_bytes(&calls->reply.processes[i]);
    }
    return bytes / BYTES_PER_MIB;
}

static void add_fetched_processes(struct gg_source *source)
{
    struct users_state *state = source->state;
    struct user_list *list = &state->reading;
    for (size_t i = 0; i < state->calls.count && list->count < GG_COUNT(list->items); i++) {
        uint32_t pid = state->calls.reply.processes[i].pid;
        if (pid == 0 || pid > INT32_MAX || find_user(list, pid))
            continue;
        struct gg_gpu_user *user = &list->items[list->count++];
        *user = (struct gg_gpu_user){
            .pid = (int32_t)pid, .vram_mib = total_mib(&state->calls, pid), .gtt_mib = NAN};
        if (!gg_io_read_line(source->io, user->name, sizeof user->name, "/proc/%u/comm", pid))
            user->name[0] = '\0';
    }
}

static void read_processes(struct gg_source *source)
{
    struct users_state *state = source->state;
    gg_source_set(source, GG_ALL_COUNTERS, 0);
    for (size_t list = 0; list < GG_NVML_PROCESS_LISTS; list++) {
        int status = gg_nvml_fetch_processes(&state->calls, list);
        if (status != GG_NVML_SUCCESS)
            gg_nvml_report_failure(source, LIST, status, "list of processes");
        add_fetched_processes(source);
    }
    int status = gg_nvml_fetch_loads(&state->calls);
    if (status != GG_NVML_SUCCESS)
        gg_nvml_report_failure(source, LOAD, status, "load per process");
    for (size_t i = 0; i < state->reading.count; i++) {
        struct gg_gpu_user *user = &state->reading.items[i];
        struct gg_nvml_load load = gg_nvml_load_of(&state->calls, (uint32_t)user->pid);
        user->load_pct = load.load_pct;
        user->video_pct = load.video_pct;
    }
}

static void publish(struct users_state *state)
{
    pthread_mutex_lock(&state->users->lock);
    state->users->latest = state->reading;
    state->users->asked_ns = 0;
    pthread_mutex_unlock(&state->users->lock);
    state->reading.count = 0;
}

static void open_users(struct gg_source *source)
{
    gg_source_offer(source, GG_ALL_COUNTERS);
}

static void read_users(struct gg_source *source)
{
    struct gg_nvml_users *users = ((struct users_state *)source->state)->users;
    pthread_mutex_lock(&users->lock);
    users->asked_ns = gpugauge_now_ns();
    pthread_mutex_unlock(&users->lock);
    if (gg_nvml_attach_for_processes(source)) {
        read_processes(source);
        gg_nvml_adjust_period(source);
    }
    publish(source->state);
}

static void suspend_users(struct gg_source *source)
{
    gg_nvml_detach_from_processes(source);
    publish(source->state);
}

static const struct gg_source_type users_type = {
    .name = "nvml-users",
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .needs_gpu = true,
    .wakes_gpu = true,
    .state_size = sizeof(struct users_state),
    .open = open_users,
    .read = read_users,
    .suspend = suspend_users,
    .close = gg_nvml_detach_from_processes,
};

struct gg_nvml_users *gg_nvml_users_create(const struct gpugauge_gpu *gpu, uint64_t interval_ns)
{
    struct gg_nvml_users *users = calloc(1, sizeof *users);
    if (users) {
        pthread_mutex_init(&users->lock, NULL);
        users->type = users_type;
        users->type.period_ns = GG_MAX(interval_ns, MIN_PERIOD_NS);
        users->type.min_period_ns = users->type.period_ns;
        users->runner = gg_runner_create(&users->type, gpu->machine, gpu, 0);
    }
    if (users && users->runner) {
        ((struct users_state *)users->runner->source.state)->users = users;
        for (size_t i = 0; i < COUNTER_COUNT; i++)
            gg_runner_want(users->runner, i);
        if (gg_runner_start(users->runner, 0) == 0)
            return users;
    } else {
        gg_fail_memory();
    }
    gg_nvml_users_destroy(users);
    return NULL;
}

void gg_nvml_users_destroy(struct gg_nvml_users *users)
{
    if (!users)
        return;
    gg_runner_destroy(users->runner);
    pthread_mutex_destroy(&users->lock);
    free(users);
}

void gg_nvml_users_set_idle(struct gg_nvml_users *users, bool idle)
{
    gg_runner_set_idle(users->runner, idle);
}

static const char *find_caveat(struct gg_nvml_users *users)
{
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        const struct gg_absence *absence = gg_runner_current_value(users->runner, i).absence;
        if (!absence)
            continue;
        snprintf(users->caveat, sizeof users->caveat, "%s%s%s", absence->reason,
                 absence->fix ? "; " : "", absence->fix ? absence->fix : "");
        return users->caveat;
    }
    return NULL;
}

const char *gg_nvml_users_read(struct gg_nvml_users *users,
                               void (*found)(void *context, const struct gg_gpu_user *user),
                               void *context)
{
    pthread_mutex_lock(&users->lock);
    bool is_stale = users->asked_ns && gpugauge_now_ns() - users->asked_ns > STALE_NS;
    for (size_t i = 0; !is_stale && i < users->latest.count; i++)
        found(context, &users->latest.items[i]);
    pthread_mutex_unlock(&users->lock);
    return is_stale ? "NVML does not answer about processes" : find_caveat(users);
}

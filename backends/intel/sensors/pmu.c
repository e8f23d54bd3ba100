/* How busy each kind of engine is, for all programs, from the driver's perf events. */
#include "backends/intel/sources.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEVICES "/sys/bus/event_source/devices/"
#define MAX_ENGINES 48
#define XE_MAX_GTS 4

/* In the order of both drivers' engine classes. */
enum engine_class {
    RENDER,
    COPY,
    VIDEO,
    ENHANCE,
    COMPUTE,
    CLASSES
};
static const char *const class_names[CLASSES] = {"rcs", "bcs", "vcs", "vecs", "ccs"};

/* For each class, its engines' busy time and total time, in the driver's own unit. */
static const struct gg_counter counters[] = {
    {"intel.render_busy_ticks", GG_AMOUNT, 0},  {"intel.render_total_ticks", GG_AMOUNT, 0},
    {"intel.copy_busy_ticks", GG_AMOUNT, 0},    {"intel.copy_total_ticks", GG_AMOUNT, 0},
    {"intel.video_busy_ticks", GG_AMOUNT, 0},   {"intel.video_total_ticks", GG_AMOUNT, 0},
    {"intel.enhance_busy_ticks", GG_AMOUNT, 0}, {"intel.enhance_total_ticks", GG_AMOUNT, 0},
    {"intel.compute_busy_ticks", GG_AMOUNT, 0}, {"intel.compute_total_ticks", GG_AMOUNT, 0},
    {"intel.allowed_engines", GG_CONSTANT, 0},
};
#define ALLOWED_ENGINES ((size_t)2 * CLASSES)

struct pmu_state {
    char name[48];
    uint32_t type;
    int cpu;
    struct pmu_engine {
        size_t engine_class;
        uint64_t events[2]; /* busy, and on xe the total; on i915 that is the time enabled */
        int files[2];
    } engines[MAX_ENGINES];
    size_t engine_count;
    size_t events_per_engine;
};

struct event_request {
    struct perf_event_attr event;
    int cpu;
};

static ssize_t run_perf_event_open(void *context, void *reply, size_t size)
{
    struct event_request *request = context;
    long file =
        syscall(SYS_perf_event_open, &request->event, -1, request->cpu, -1, PERF_FLAG_FD_CLOEXEC);
    *(int *)reply = (int)file;
    return file < 0 ? -1 : (ssize_t)size;
}

static int open_event(struct gg_source *source, uint64_t event)
{
    const struct pmu_state *state = source->state;
    struct event_request request = {
        .event = {.type = state->type,
                  .size = sizeof request.event,
                  .config = event,
                  .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED},
        .cpu = state->cpu,
    };
    int file = -1;
    gg_io_query(source->io, run_perf_event_open, &request, &file, sizeof file, "open event %llx",
                (unsigned long long)event);
    return file;
}

static bool can_open(struct gg_source *source, uint64_t event)
{
    int file = open_event(source, event);
    gg_io_close(source->io, file);
    return file >= 0;
}

/* The number after the first `mark` in one of the PMU's files: "config=0x1000", "config:20-27". */
static bool read_after(struct gg_source *source, const char *file, char mark, uint64_t *number)
{
    char line[64];
    if (!gg_io_read_line(source->io, line, sizeof line, DEVICES "%s/%s",
                         ((struct pmu_state *)source->state)->name, file))
        return false;
    const char *at = strchr(line, mark);
    *number = at ? strtoull(at + 1, NULL, 0) : 0;
    return at;
}

static bool find_pmu(struct gg_source *source, struct pmu_state *state)
{
    const struct gpugauge_gpu *gpu = source->gpu;
    snprintf(state->name, sizeof state->name, "%.8s_%s", gpu->driver, gpu->pci_address);
    for (char *colon; (colon = strchr(state->name, ':'));)
        *colon = '_';
    /* i915 omits the address for integrated graphics, which is always at 0000:00:02.0. */
    if (!gg_io_exists(source->io, DEVICES "%s", state->name) && !gg_intel_is_xe(gpu) &&
        strcmp(gpu->pci_address, "0000:00:02.0") == 0)
        snprintf(state->name, sizeof state->name, "i915");

    int64_t type;
    char cpus[64];
    if (!gg_io_read_integer(source->io, &type, DEVICES "%s/type", state->name))
        return false;
    state->type = (uint32_t)type;
    if (gg_io_read_line(source->io, cpus, sizeof cpus, DEVICES "%s/cpumask", state->name))
        state->cpu = (int)strtol(cpus, NULL, 10);
    return true;
}

static void add_engine(struct pmu_state *state, size_t engine_class, uint64_t busy, uint64_t total)
{
    if (state->engine_count < MAX_ENGINES)
        state->engines[state->engine_count++] =
            (struct pmu_engine){engine_class, {busy, total}, {-1, -1}};
}

/* If the kernel refuses to open an event, the next two functions leave its error in errno. */

static bool find_i915_engines(struct gg_source *source, struct pmu_state *state)
{
    for (size_t engine_class = 0; engine_class < CLASSES; engine_class++) {
        for (unsigned instance = 0; instance < MAX_ENGINES; instance++) {
            char file[48];
            uint64_t event;
            snprintf(file, sizeof file, "events/%s%u-busy", class_names[engine_class], instance);
            if (!read_after(source, file, '=', &event))
                break;
            add_engine(state, engine_class, event, 0);
        }
    }
    state->events_per_engine = 1;
    return state->engine_count && can_open(source, state->engines[0].events[0]);
}

/* xe does not list its engines as events, so probe each one: opening fails if it does not exist. */
static bool find_xe_engines(struct gg_source *source, struct pmu_state *state)
{
    uint64_t busy, total, gt_shift, class_shift, instance_shift;
    if (!read_after(source, "events/engine-active-ticks", '=', &busy) ||
        !read_after(source, "events/engine-total-ticks", '=', &total) ||
        !read_after(source, "format/gt", ':', &gt_shift) ||
        !read_after(source, "format/engine_class", ':', &class_shift) ||
        !read_after(source, "format/engine_instance", ':', &instance_shift) ||
        (gt_shift | class_shift | instance_shift) >= 64)
        return false;
    for (uint64_t index = 0; index < XE_MAX_GTS * CLASSES; index++) {
        for (uint64_t instance = 0; instance < MAX_ENGINES; instance++) {
            uint64_t engine = index / CLASSES << gt_shift | index % CLASSES << class_shift |
                              instance << instance_shift;
            if (!can_open(source, engine | busy))
                break;
            add_engine(state, index % CLASSES, engine | busy, engine | total);
        }
        if (!state->engine_count && errno != ENOENT && errno != EINVAL)
            return false;
    }
    state->events_per_engine = 2;
    return state->engine_count;
}

static void open_pmu(struct gg_source *source)
{
    struct pmu_state *state = source->state;
    bool is_xe = gg_intel_is_xe(source->gpu);
    if (find_pmu(source, state) && (is_xe ? find_xe_engines : find_i915_engines)(source, state)) {
        gg_source_set(source, ALLOWED_ENGINES, (double)state->engine_count);
        for (size_t i = 0; i < state->engine_count; i++) {
            gg_source_offer(source, 2 * state->engines[i].engine_class);
            gg_source_offer(source, 2 * state->engines[i].engine_class + 1);
        }
    } else if (errno == EACCES || errno == EPERM) {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_PERMISSION,
                         "sudo sysctl kernel.perf_event_paranoid=0",
                         "the load of all programs together is a system-wide perf event, which "
                         "needs CAP_PERFMON");
        gg_source_set(source, ALLOWED_ENGINES, 0);
    } else if (source->io->root) {
        gg_source_absent(
            source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
            "engine load comes from perf events, which are not opened under another root");
    } else {
        gg_source_absent(source, GG_ALL_COUNTERS,
                         is_xe ? GPUGAUGE_DRIVER_TOO_OLD : GPUGAUGE_UNSUPPORTED, NULL,
                         "%s offers no perf events for this GPU's engines", source->gpu->driver);
    }
}

static ssize_t query_count(void *context, void *reply, size_t size)
{
    return read(*(const int *)context, reply, size);
}

/* Adds the engine's running totals of busy time and total time to `sums`. */
static bool read_engine(struct gg_source *source, struct pmu_engine *engine, double sums[2])
{
    size_t events = ((struct pmu_state *)source->state)->events_per_engine;
    for (size_t i = 0; i < events; i++) {
        struct {
            uint64_t count, enabled_ns;
        } reply = {0};
        if (engine->files[i] < 0 && (engine->files[i] = open_event(source, engine->events[i])) < 0)
            return false;
        if (gg_io_query(source->io, query_count, &engine->files[i], &reply, sizeof reply,
                        "read event %llx",
                        (unsigned long long)engine->events[i]) != (ssize_t)sizeof reply)
            return false;
        sums[i] += (double)reply.count;
        if (events == 1)
            sums[1] += (double)reply.enabled_ns;
    }
    return true;
}

static void read_pmu(struct gg_source *source)
{
    struct pmu_state *state = source->state;
    for (size_t engine_class = 0; engine_class < CLASSES; engine_class++) {
        size_t busy = 2 * engine_class;
        if (!gg_source_wants(source, busy) && !gg_source_wants(source, busy + 1))
            continue;
        double sums[2] = {0};
        bool complete = true;
        for (size_t i = 0; complete && i < state->engine_count; i++) {
            if (state->engines[i].engine_class == engine_class)
                complete = read_engine(source, &state->engines[i], sums);
        }
        for (size_t i = 0; i < 2; i++) {
            if (complete)
                gg_source_set_total(source, busy + i, sums[i]);
            else
                gg_source_absent_errno(source, busy + i, "the engine's perf event");
        }
    }
}

/* xe keeps the GPU awake while an engine's event is open. */
static void suspend_pmu(struct gg_source *source)
{
    struct pmu_state *state = source->state;
    for (size_t i = 0; i < 2 * state->engine_count; i++) {
        gg_io_close(source->io, state->engines[i / 2].files[i % 2]);
        state->engines[i / 2].files[i % 2] = -1;
    }
}

const struct gg_source_type gg_intel_pmu_source = {
    .name = "intel-pmu",
    .verified = "our fake kernel only",
    .note = "on xe, reading it keeps the GPU out of its sleep states",
    .counters = counters,
    .counter_count = GG_COUNT(counters),
    .method = GPUGAUGE_HELD,
    .period_ns = 100 * GG_MILLISECOND,
    .min_period_ns = 10 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_intel_applies,
    .state_size = sizeof(struct pmu_state),
    .open = open_pmu,
    .read = read_pmu,
    .suspend = suspend_pmu,
    .close = suspend_pmu,
};

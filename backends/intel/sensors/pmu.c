/* How busy each kind of engine is, for all programs, from the driver's perf events. */
#include "backends/intel/forcewake.h"
#include "backends/intel/sensors/perf.h"
#include "backends/intel/sources.h"

#include <errno.h>
#include <stdio.h>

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
    struct gg_pmu pmu;
    struct gg_forcewake forcewake;
    struct pmu_engine {
        size_t gt; /* on xe */
        size_t engine_class;
        uint64_t events[2]; /* busy, and on xe the total; on i915 that is the time enabled */
        int files[2];
    } engines[MAX_ENGINES];
    size_t engine_count;
    size_t events_per_engine;
};

static bool can_open(const struct gg_pmu *pmu, uint64_t event)
{
    int file = gg_pmu_open_event(pmu, event);
    gg_io_close(pmu->io, file);
    return file >= 0;
}

static bool find_pmu(struct gg_source *source, struct gg_pmu *pmu)
{
    const struct gpugauge_gpu *gpu = source->gpu;
    char name[sizeof pmu->name];
    snprintf(name, sizeof name, "%.8s_%s", gpu->driver, gpu->pci_address);
    for (char *colon; (colon = strchr(name, ':'));)
        *colon = '_';
    /* i915 omits the address for built-in graphics. */
    bool is_unnamed = !gg_intel_is_xe(gpu) && gg_intel_is_built_in(gpu);
    return gg_pmu_find(pmu, source->io, name) ||
           (is_unnamed && gg_pmu_find(pmu, source->io, "i915"));
}

static void add_engine(struct pmu_state *state, size_t gt, size_t engine_class, uint64_t busy,
                       uint64_t total)
{
    if (state->engine_count < MAX_ENGINES)
        state->engines[state->engine_count++] =
            (struct pmu_engine){gt, engine_class, {busy, total}, {-1, -1}};
}

/* If the kernel refuses to open an event, the next two functions leave its error in errno. */

static bool find_i915_engines(struct pmu_state *state)
{
    for (size_t engine_class = 0; engine_class < CLASSES; engine_class++) {
        for (unsigned instance = 0; instance < MAX_ENGINES; instance++) {
            char file[48];
            uint64_t event;
            snprintf(file, sizeof file, "events/%s%u-busy", class_names[engine_class], instance);
            if (!gg_pmu_read_number(&state->pmu, file, '=', &event))
                break;
            add_engine(state, 0, engine_class, event, 0);
        }
    }
    state->events_per_engine = 1;
    return state->engine_count && can_open(&state->pmu, state->engines[0].events[0]);
}

/* xe does not list its engines as events, so probe each one: opening fails if it does not exist. */
static bool find_xe_engines(struct pmu_state *state)
{
    uint64_t busy, total, gt_shift, class_shift, instance_shift;
    if (!gg_pmu_read_number(&state->pmu, "events/engine-active-ticks", '=', &busy) ||
        !gg_pmu_read_number(&state->pmu, "events/engine-total-ticks", '=', &total) ||
        !gg_pmu_read_number(&state->pmu, "format/gt", ':', &gt_shift) ||
        !gg_pmu_read_number(&state->pmu, "format/engine_class", ':', &class_shift) ||
        !gg_pmu_read_number(&state->pmu, "format/engine_instance", ':', &instance_shift) ||
        (gt_shift | class_shift | instance_shift) >= 64)
        return false;
    for (uint64_t index = 0; index < XE_MAX_GTS * CLASSES; index++) {
        for (uint64_t instance = 0; instance < MAX_ENGINES; instance++) {
            uint64_t engine = index / CLASSES << gt_shift | index % CLASSES << class_shift |
                              instance << instance_shift;
            if (!can_open(&state->pmu, engine | busy))
                break;
            add_engine(state, index / CLASSES, index % CLASSES, engine | busy, engine | total);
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
    bool has_pmu = find_pmu(source, &state->pmu);
    if (has_pmu && (is_xe ? find_xe_engines : find_i915_engines)(state)) {
        gg_source_set(source, ALLOWED_ENGINES, (double)state->engine_count);
        for (size_t i = 0; i < state->engine_count; i++) {
            gg_source_offer(source, 2 * state->engines[i].engine_class);
            gg_source_offer(source, 2 * state->engines[i].engine_class + 1);
        }
    } else if (errno == EACCES || errno == EPERM) {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_PERMISSION, GG_PERF_FIX, GG_PERF_REASON);
        gg_source_set(source, ALLOWED_ENGINES, 0);
    } else if (source->io->root) {
        gg_source_absent(
            source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
            "engine load comes from perf events, which are not opened under another root");
    } else if (is_xe && has_pmu) {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_DRIVER_TOO_OLD,
                         "update the GPU's firmware (linux-firmware), then the kernel",
                         "xe has perf events for engines only with GuC firmware of interface "
                         "1.14.1 or later");
    } else {
        gg_source_absent(source, GG_ALL_COUNTERS,
                         is_xe ? GPUGAUGE_DRIVER_TOO_OLD : GPUGAUGE_UNSUPPORTED, NULL,
                         "%s offers no perf events for this GPU's engines", source->gpu->driver);
    }
}

/* Adds the engine's running totals of busy time and total time to `sums`. */
static bool read_engine(struct gg_source *source, struct pmu_engine *engine, double sums[2])
{
    struct pmu_state *state = source->state;
    for (size_t i = 0; i < state->events_per_engine; i++) {
        if (engine->files[i] < 0 &&
            (engine->files[i] = gg_pmu_open_event(&state->pmu, engine->events[i])) < 0)
            return false;
        if (gg_intel_is_xe(source->gpu))
            gg_forcewake_hold(&state->forcewake, source->gpu, engine->gt);
        struct gg_perf_count reply;
        if (!gg_pmu_read_event(&state->pmu, engine->events[i], engine->files[i], &reply))
            return false;
        sums[i] += (double)reply.count;
        if (state->events_per_engine == 1)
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
    gg_forcewake_release(&state->forcewake);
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

/* gpu_load_pct requires this constant before it opens events for itself. It has a source of its own
 * so that it is known even while the GPU sleeps. */
static const struct gg_counter sleep_counter = {"intel.events_let_gpu_sleep", GG_CONSTANT, 0};

static void open_driver(struct gg_source *source)
{
    if (gg_intel_is_xe(source->gpu))
        gg_source_absent(source, 0, GPUGAUGE_PERMISSION,
                         "use --metrics gpu_load_pct, or --set intel-engines",
                         "without root, the load of all programs on xe comes from perf events, "
                         "which keep the GPU awake and raise its power");
    else
        gg_source_set(source, 0, 1);
}

const struct gg_source_type gg_intel_driver_source = {
    .name = "intel-driver",
    .verified = "the drivers' source",
    .counters = &sleep_counter,
    .counter_count = 1,
    .method = GPUGAUGE_CONSTANT,
    .needs_gpu = true,
    .applies = gg_intel_applies,
    .open = open_driver,
};

/* The source for Intel's OA (Observation Architecture) hardware counters: probing, starting the
 * stream, and reporting failures. */
#include "backends/intel/oa-stream.h"
#include "backends/intel/query.h"
#include "backends/intel/sources.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_RETRY_NS (50 * GG_MILLISECOND)
#define RETRY_NS GG_SECOND
#define MAX_RETRY_NS (64 * GG_SECOND)
#define OPT_IN_VARIABLE "GPUGAUGE_ICE_LAKE_OA"
#define KERNEL_ENOTSUPP 524 /* leaks out of i915, and has no name in libc */

struct oa_failure {
    enum gpugauge_status status;
    char reason[320];
    char fix[96];
};

struct oa_state {
    struct gg_oa_device device;
    struct gg_oa_program program;
    struct gg_oa_stream stream;
    struct oa_failure failure;
    bool is_unavailable; /* open found that no stream may be started */
    uint64_t tried_ns;   /* when starting the stream was last tried */
    uint64_t retry_ns;   /* how long after that the next try may come */
    uint64_t backoff_ns;
};

#define SET_FAILURE(state, why, ...)                                                               \
    ((state)->failure = (struct oa_failure){.status = (why)},                                      \
     snprintf((state)->failure.reason, sizeof(state)->failure.reason, __VA_ARGS__))

static void fail_permission(struct oa_state *state)
{
    const struct gg_oa_driver *driver = state->device.driver;
    SET_FAILURE(
        state, GPUGAUGE_PERMISSION,
        "Intel's hardware counters (GPU and EU load, shader threads, pixels and memory traffic for "
        "each frame: --set intel-render) cover all programs, so %s keeps them for CAP_PERFMON",
        driver->name);
    snprintf(state->failure.fix, sizeof state->failure.fix, "sudo sysctl dev.%s.%s=0", driver->name,
             driver->paranoid_sysctl);
}

static void fail_errno(struct oa_state *state, const char *doing)
{
    int error = errno;
    const char *driver = state->device.driver->name;
    if (error == EACCES)
        fail_permission(state);
    else if (error == EBUSY)
        SET_FAILURE(state, GPUGAUGE_IN_USE,
                    "another profiler holds the GPU's OA unit, perhaps another gpugauge; trying "
                    "again every second");
    else if (error == EAGAIN)
        SET_FAILURE(state, GPUGAUGE_GAP, "another program removed the OA config; trying again");
    else if (error == EOPNOTSUPP && !strcmp(driver, "i915"))
        SET_FAILURE(state, GPUGAUGE_DRIVER_TOO_OLD,
                    "with this kernel, OA would switch off half of the EUs");
    else
        SET_FAILURE(state, GPUGAUGE_FAILED, "%s failed to %s: %s", driver, doing, strerror(error));
}

static void report_failure(struct gg_source *source, size_t counter)
{
    const struct oa_failure *failure = &((struct oa_state *)source->state)->failure;
    gg_source_absent(source, counter, failure->status, failure->fix[0] ? failure->fix : NULL, "%s",
                     failure->reason);
}

/* A snapshot has no device to query, but may hold the paranoid sysctl. */
static void fail_snapshot(struct gg_source *source, struct oa_state *state)
{
    const struct gg_oa_driver *driver = state->device.driver;
    int64_t paranoid;
    if (gg_io_read_integer(source->io, &paranoid, "/proc/sys/dev/%s/%s", driver->name,
                           driver->paranoid_sysctl) &&
        paranoid)
        fail_permission(state);
    else
        SET_FAILURE(state, GPUGAUGE_UNSUPPORTED,
                    "Intel's hardware counters need the device itself, which is not opened under "
                    "another root");
}

static bool open_node(struct gg_source *source, struct oa_state *state)
{
    const char *node = source->gpu->render_node;
    errno = ENOENT;
    if (node[0])
        state->device.node = gg_io_open_device(source->io, "/dev/dri/%s", node);
    if (state->device.node >= 0)
        return true;
    int error = errno;
    bool denied = error == EACCES || error == EPERM;
    if (source->io->root && (error == ENODEV || !node[0])) {
        fail_snapshot(source, state);
        return false;
    }
    SET_FAILURE(state, denied ? GPUGAUGE_PERMISSION : GPUGAUGE_UNSUPPORTED,
                "cannot open /dev/dri/%s: %s", node[0] ? node : "renderD*", strerror(error));
    if (error == EACCES)
        snprintf(state->failure.fix, sizeof state->failure.fix, GG_INTEL_NODE_FIX);
    return false;
}

static bool is_usable(const struct gg_oa_unit_info *unit)
{
    return unit->exists && unit->engine_hz && unit->timestamp_hz >= unit->engine_hz;
}

static ssize_t query_opt_in(void *context, void *reply, size_t size)
{
    (void)context, (void)reply, (void)size;
    const char *value = secure_getenv(OPT_IN_VARIABLE);
    errno = EPERM;
    return value && strcmp(value, "1") == 0 ? 0 : -1;
}

/* On Ice Lake a stream pins the power gating for every program. With half of the EUs the game would
 * slow down, and with all of them a video encoder's motion estimation can hang the GPU. So the user
 * must opt in. */
static bool lacks_opt_in(const struct gg_oa_device *device)
{
    return device->hardware.platform->version == 1100 &&
           gg_io_query(device->io, query_opt_in, NULL, NULL, 0, "oa consent") < 0;
}

/* Tests whether OA exists and is permitted, by harmlessly removing a nonexistent config id. */
static void probe_driver(struct oa_state *state)
{
    struct gg_oa_device *device = &state->device;
    const struct gg_oa_driver *driver = device->driver;
    int error = driver->remove_config(device, UINT64_MAX) ? ENOENT : errno;
    if (error == KERNEL_ENOTSUPP || error == ENODEV) {
        SET_FAILURE(state, GPUGAUGE_UNSUPPORTED,
                    "%s offers no OA unit on this GPU, as in a virtual function", driver->name);
    } else if (error == EINVAL || error == ENOTTY) {
        SET_FAILURE(state, GPUGAUGE_DRIVER_TOO_OLD, "this kernel's %s driver has no OA configs",
                    driver->name);
    } else if (error != ENOENT && error != EACCES) {
        errno = error;
        fail_errno(state, "answer about OA");
    } else if (!driver->describe(device) || !is_usable(&device->units[GG_OA_RENDER_UNIT])) {
        SET_FAILURE(state, GPUGAUGE_DRIVER_TOO_OLD,
                    "%s does not tell the GPU's topology and timestamp rate", driver->name);
    } else if (error == EACCES) {
        fail_permission(state);
    } else if (lacks_opt_in(device)) {
        SET_FAILURE(state, GPUGAUGE_UNSUPPORTED,
                    "on this GPU, encoding video while the hardware counters run can hang it");
        snprintf(state->failure.fix, sizeof state->failure.fix,
                 "set " OPT_IN_VARIABLE "=1, and record or stream no video meanwhile");
    }
    device->hardware.timestamp_hz = device->units[GG_OA_RENDER_UNIT].timestamp_hz;
}

static void open_oa(struct gg_source *source)
{
    struct oa_state *state = source->state;
    const struct gg_intel_platform *platform = gg_intel_find_platform(source->gpu->device_id);
    state->device = (struct gg_oa_device){
        .driver = gg_intel_is_xe(source->gpu) ? &gg_oa_xe : &gg_oa_i915,
        .io = source->io,
        .node = -1,
        .hardware.platform = platform,
    };
    state->stream.source = source;
    state->stream.device = &state->device;
    state->stream.program = &state->program;
    state->stream.file = -1;
    if (!platform) {
        SET_FAILURE(
            state, GPUGAUGE_UNSUPPORTED,
            "hardware counters are known from Haswell to Panther Lake, and device %04x is not "
            "among them",
            source->gpu->device_id);
        state->is_unavailable = true;
        report_failure(source, GG_ALL_COUNTERS);
        return;
    }
    if (open_node(source, state))
        probe_driver(state);
    state->is_unavailable = state->failure.status != GPUGAUGE_OK;

    for (size_t counter = 0; counter < GG_OA_COUNTERS; counter++) {
        double constant = gg_oa_constant(&state->device.hardware, counter);
        bool is_counted =
            counter < GG_OA_SLOTS && (gg_oa_layout_has(gg_oa_layout_of(platform, false), counter) ||
                                      (platform->version >= 1270 &&
                                       gg_oa_layout_has(gg_oa_layout_of(platform, true), counter)));
        if (!isnan(constant))
            gg_source_set(source, counter, constant);
        else if (state->failure.status != GPUGAUGE_OK && (is_counted || counter >= GG_OA_SLOTS))
            report_failure(source, counter);
        else if (is_counted)
            gg_source_offer(source, counter);
    }
}

static bool accepts_config(struct gg_source *source, const struct gg_config *config)
{
    const struct gg_oa_hardware *hardware = &((struct oa_state *)source->state)->device.hardware;
    /* On an unknown GPU, accept any config: the counters then report a more precise reason. */
    return !hardware->platform || gg_oa_config_matches(config, hardware);
}

/* On failure, returns false and sets `failure`. */
static bool start(struct gg_source *source, struct oa_state *state)
{
    const struct gg_oa_device *device = &state->device;
    const struct gg_config *config = source->config;
    if (state->is_unavailable)
        return false;
    if (!config) {
        SET_FAILURE(state, GPUGAUGE_UNSUPPORTED,
                    "OA counters need a config: put `config = intel` before the formula");
        return false;
    }
    if (!gg_oa_program_build(&state->program, config, &device->hardware)) {
        SET_FAILURE(state, GPUGAUGE_FAILED, "config %s: %s", config->name, gpugauge_last_error());
        return false;
    }
    if (!is_usable(&device->units[state->program.unit])) {
        SET_FAILURE(state, GPUGAUGE_UNSUPPORTED,
                    "%s offers no such media OA unit as config %s needs", device->driver->name,
                    config->name);
        return false;
    }
    state->stream.layout =
        gg_oa_layout_of(device->hardware.platform, state->program.unit != GG_OA_RENDER_UNIT);
    enum gg_oa_step step;
    if (gg_oa_stream_open(&state->stream, &step))
        return true;
    if (step == GG_OA_STEP_CONFIG && errno == EINVAL)
        SET_FAILURE(state, GPUGAUGE_FAILED, "%s does not allow a register that config %s writes",
                    device->driver->name, config->name);
    else
        fail_errno(state, step == GG_OA_STEP_CONFIG ? "load the OA config" : "open an OA stream");
    return false;
}

/* Starting a stream can stall the GPU's work, so restarts back off exponentially. */
static void close_failed_stream(struct oa_state *state, uint64_t now_ns)
{
    if (state->stream.fault)
        SET_FAILURE(state, GPUGAUGE_GAP, "%s; starting the stream again", state->stream.fault);
    else
        fail_errno(state, "read the OA stream");
    gg_oa_stream_close(&state->stream);
    bool ran_long = now_ns - state->tried_ns > MAX_RETRY_NS;
    state->backoff_ns =
        ran_long ? RETRY_NS : GG_MIN(GG_MAX(2 * state->backoff_ns, RETRY_NS), MAX_RETRY_NS);
    state->retry_ns = state->backoff_ns;
}

static void read_oa(struct gg_source *source)
{
    struct oa_state *state = source->state;
    struct gg_oa_stream *stream = &state->stream;
    uint64_t now_ns = gg_io_now_ns(source->io);
    if (stream->file < 0 && now_ns - state->tried_ns >= state->retry_ns) {
        state->tried_ns = now_ns;
        /* The first tries come soon, since the unit's last user may be just letting go. */
        state->retry_ns = GG_MIN(GG_MAX(2 * state->retry_ns, FIRST_RETRY_NS), RETRY_NS);
        if (start(source, state))
            stream->committed_ns = GG_MAX(stream->committed_ns, now_ns);
    }
    if (stream->file >= 0 && !gg_oa_stream_drain(stream))
        close_failed_stream(state, now_ns);
    if (stream->file < 0) {
        report_failure(source, GG_ALL_COUNTERS);
        gg_oa_stream_commit(stream, now_ns);
    }
}

static void suspend_oa(struct gg_source *source)
{
    struct oa_state *state = source->state;
    gg_oa_stream_close(&state->stream);
    state->retry_ns = 0;
}

static void close_oa(struct gg_source *source)
{
    suspend_oa(source);
    gg_io_close(source->io, ((struct oa_state *)source->state)->device.node);
}

const struct gg_source_type gg_intel_oa_source = {
    .name = "intel-oa",
    .verified = "Intel's decoder (before Xe2) and our fake kernel, on synthetic reports; not "
                "validated on hardware",
    .note = "counts the whole GPU, all programs together, and keeps it out of its sleep states",
    .counters = gg_oa_counters,
    .counter_count = GG_OA_COUNTERS,
    .method = GPUGAUGE_COUNTED,
    .period_ns = 20 * GG_MILLISECOND,
    .min_period_ns = GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .yields = true,
    .commits_itself = true,
    .applies = gg_intel_applies,
    .state_size = sizeof(struct oa_state),
    .open = open_oa,
    .accepts_config = accepts_config,
    .read = read_oa,
    .suspend = suspend_oa,
    .close = close_oa,
};

/* The source for NVIDIA's hardware counters, through CUPTI's PM sampling: the GPU writes a sample
 * about every millisecond, and we decode them later. */
#include "backends/nvidia/cupti/device.h"
#include "backends/nvidia/nvml.h"
#include "common/base/text.h"

#include <stdlib.h>

#define RETRY_NS GG_SECOND
#define MAX_RETRY_NS (64 * GG_SECOND)
/* After a session of this length, a new one starts at once. */
#define GOOD_RUN_NS (10 * GG_SECOND)
#define SILENCE_NS (2 * GG_SECOND)
#define MAX_BATCHES 64
/* Several times the longest interval. A longer sample has replaced lost ones, and its counters may
 * have overflowed. */
#define MAX_SAMPLE_NS (10 * GG_MILLISECOND)
/* PCI ids rise with the generations. */
#define FIRST_TURING_ID 0x1e00
#define ADMIN_CAPABILITIES (UINT64_C(1) << 21 | UINT64_C(1) << 38) /* SYS_ADMIN, PERFMON */

struct cupti_state {
    struct gg_cupti_device device;
    struct gg_cupti_failure failure;                     /* why there is no session */
    struct gg_cupti_failure left_out[GG_CUPTI_COUNTERS]; /* why the session lacks a counter */
    bool is_sampling;
    uint64_t tried_ns; /* when starting was last tried */
    uint64_t next_try_ns;
    uint64_t backoff_ns;
    struct gg_cupti_clock clock;
    uint64_t last_stamp;   /* the end of the last sample, on CUPTI's clock */
    uint64_t heard_ns;     /* when a sample last came */
    uint64_t committed_ns; /* where our last sample ended */
    bool follows_sample;   /* that was one of CUPTI's, and not a hole */
    bool has_counted;      /* in this session */
    bool has_seen_shaders;
    bool has_seen_graphics;
    struct gg_cupti_batch batch;
};

static void report(struct gg_source *source, size_t counter, const struct gg_cupti_failure *failure)
{
    gg_source_absent(source, counter, failure->status, failure->fix, "%s", failure->reason);
}

static bool is_kept_for_admins(struct gg_io *io)
{
    char text[8192];
    char value[32];
    if (gg_io_read(io, text, sizeof text, "/proc/driver/nvidia/params") < 0 ||
        !gg_find_field(text, "RmProfilingAdminOnly", value, sizeof value) ||
        strcmp(value, "0") == 0)
        return false;
    return gg_io_read(io, text, sizeof text, "/proc/self/status") >= 0 &&
           gg_find_field(text, "CapEff", value, sizeof value) &&
           !(strtoull(value, NULL, 16) & ADMIN_CAPABILITIES);
}

/* Runs gg_cupti_probe or gg_cupti_start. On failure, returns false and sets `failure`. */
static bool set_up(struct gg_source *source, ssize_t (*step)(void *, void *, size_t),
                   const char *key, struct gg_cupti_setup_reply *reply)
{
    struct cupti_state *state = source->state;
    struct gg_cupti_failure *failure = &state->failure;
    *reply = (struct gg_cupti_setup_reply){0};
    const char *driver = source->gpu->driver;
    if (strcmp(driver, "nvidia") != 0)
        return gg_cupti_fail(failure, GPUGAUGE_UNSUPPORTED, GG_NVIDIA_DRIVER_FIX,
                             GG_NVIDIA_DRIVER_REASON, *driver ? driver : "none");
    if (source->gpu->device_id < FIRST_TURING_ID)
        return gg_cupti_fail(failure, GPUGAUGE_UNSUPPORTED, "",
                             "NVIDIA's hardware counters need Turing (GTX 16, RTX 20) or later, "
                             "and this GPU is older");
    ssize_t length = gg_io_query(source->io, step, &state->device, reply, sizeof *reply, "%s", key);
    if (length != sizeof *reply || reply->failure.status > GPUGAUGE_FAILED)
        return gg_cupti_fail(failure, GPUGAUGE_UNSUPPORTED, "", "this needs CUPTI, which %s",
                             source->io->root ? "is not loaded under another root"
                                              : "the recording does not hold");
    *failure = reply->failure;
    /* A recording's texts may lack their ends. */
    failure->reason[sizeof failure->reason - 1] = failure->fix[sizeof failure->fix - 1] = '\0';
    reply->chip[sizeof reply->chip - 1] = '\0';

    /* The module option is told along with an obstacle that hides it, to save a second surprise. */
    bool is_vague = failure->result == GG_CUPTI_ERROR_UNKNOWN;
    if ((is_vague || failure->status == GPUGAUGE_DRIVER_TOO_OLD) &&
        is_kept_for_admins(source->io)) {
        if (is_vague)
            return gg_cupti_fail_call(failure, "", GG_CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
        gg_append(failure->reason, sizeof failure->reason,
                  "; they also need the module option NVreg_RestrictProfilingToAdminUsers=0");
    }
    return failure->status == GPUGAUGE_OK;
}

static void explain_choices(struct cupti_state *state, const struct gg_cupti_setup_reply *reply)
{
    for (size_t i = 0; i < GG_CUPTI_COUNTERS; i++) {
        const struct gg_cupti_term *term = &state->device.terms[i];
        const char *name = term->names[reply->choices[i].name != 0];
        struct gg_cupti_failure *why = &state->left_out[i];
        uint8_t fit = reply->choices[i].fit;
        if (fit == GG_CUPTI_UNKNOWN_METRIC || fit == GG_CUPTI_UNKNOWN_WEIGHT)
            gg_cupti_fail(why, GPUGAUGE_UNSUPPORTED, "", "CUPTI has no metric %s on %s",
                          fit == GG_CUPTI_UNKNOWN_METRIC ? name : term->weight, reply->chip);
        else if (fit == GG_CUPTI_TOO_BIG)
            gg_cupti_fail(why, GPUGAUGE_UNSUPPORTED, "",
                          "%s needs several passes on %s, and sampling has only one", name,
                          reply->chip);
        else if (fit == GG_CUPTI_CROWDED_OUT)
            gg_cupti_fail(why, GPUGAUGE_IN_USE, "ask for fewer metrics",
                          "%s does not fit in one pass on %s beside the other metrics", name,
                          reply->chip);
        else if (fit != GG_CUPTI_FITS && *term->names[0])
            gg_cupti_fail(why, GPUGAUGE_NOT_SAMPLED, "", "the recording does not hold it");
    }
}

static void open_cupti(struct gg_source *source)
{
    struct cupti_state *state = source->state;
    state->device.pci_address = source->gpu->pci_address;
    for (size_t i = GG_CUPTI_SM_ACTIVE; i < GG_CUPTI_FIRST_USER; i++)
        gg_cupti_define(&state->device.terms[i], i, NULL, &state->left_out[i]);
    struct gg_cupti_setup_reply reply;
    if (!set_up(source, gg_cupti_probe, "cupti probe", &reply)) {
        report(source, GG_ALL_COUNTERS, &state->failure);
        return;
    }
    explain_choices(state, &reply);
    gg_source_offer(source, GG_ALL_COUNTERS);
    for (size_t i = 0; i < GG_CUPTI_COUNTERS; i++) {
        if (state->left_out[i].status)
            report(source, i, &state->left_out[i]);
    }
}

static bool accepts_config(struct gg_source *source, const struct gg_config *config)
{
    (void)source, (void)config;
    return true;
}

static bool is_graphics(size_t counter)
{
    return counter == GG_CUPTI_PIXEL_WARPS || counter == GG_CUPTI_VERTEX_WARPS;
}

static bool start(struct gg_source *source, struct cupti_state *state)
{
    memset(state->device.terms, 0, sizeof state->device.terms);
    memset(state->left_out, 0, sizeof state->left_out);
    for (size_t i = GG_CUPTI_SM_ACTIVE; i < GG_CUPTI_COUNTERS; i++) {
        if (gg_source_wants(source, i) || i == GG_CUPTI_SM_ACTIVE)
            gg_cupti_define(&state->device.terms[i], i, source->config, &state->left_out[i]);
    }
    struct gg_cupti_setup_reply reply;
    if (!set_up(source, gg_cupti_start, "cupti start", &reply))
        return false;
    explain_choices(state, &reply);
    gg_cupti_clock_init(&state->clock, reply.started);
    state->heard_ns = reply.started.ns;
    state->last_stamp = 0;
    state->has_counted = false;
    return true;
}

static void commit(struct gg_source *source, uint64_t end_ns)
{
    struct cupti_state *state = source->state;
    for (size_t i = 0; i < GG_CUPTI_COUNTERS; i++) {
        if (state->left_out[i].status)
            report(source, i, &state->left_out[i]);
    }
    state->follows_sample = false;
    state->committed_ns = GG_MAX(end_ns, state->committed_ns + 1);
    gg_source_commit(source, state->committed_ns);
}

/* Ends a stretch of time for which there is no usable sample. */
static void commit_hole(struct gg_source *source, uint64_t end_ns)
{
    if (((struct cupti_state *)source->state)->has_counted)
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_GAP, NULL, "CUPTI lost some samples");
    else
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_NOT_SAMPLED, NULL,
                         "CUPTI was starting, and its clock was being checked");
    commit(source, end_ns);
}

/* No hardware has confirmed that CUPTI sees other programs, or their graphics work. If it does not,
 * it gives zeros. So no value is trusted until it has seen work of that kind. */
static void set_counters(struct gg_source *source, const double *amounts)
{
    struct cupti_state *state = source->state;
    state->has_seen_shaders |= amounts[GG_CUPTI_SM_ACTIVE] > 0;
    state->has_seen_graphics |=
        amounts[GG_CUPTI_PIXEL_WARPS] > 0 || amounts[GG_CUPTI_VERTEX_WARPS] > 0;
    for (size_t i = 0; i < GG_CUPTI_COUNTERS; i++) {
        if (!gg_source_wants(source, i))
            continue;
        if (state->has_seen_shaders && (state->has_seen_graphics || !is_graphics(i)))
            gg_source_set(source, i, amounts[i]);
        else
            gg_source_absent(source, i, GPUGAUGE_NOT_SAMPLED, "`gpugauge selftest` tells which",
                             "CUPTI has seen no %s yet: none has run, or it does not see other "
                             "programs",
                             state->has_seen_shaders ? "graphics shader" : "shader");
    }
}

static bool is_sound(const struct gg_cupti_sample *sample)
{
    return sample->begin < sample->end && sample->end - sample->begin <= MAX_SAMPLE_NS;
}

static void add_sample(struct gg_source *source, const struct gg_cupti_sample *sample)
{
    struct cupti_state *state = source->state;
    uint64_t begin_ns = gg_cupti_clock_convert(&state->clock, sample->begin);
    /* CUPTI converts the times anew in each decode, so neighbours need not meet exactly. A hole
     * ends at any time, and stretching a sample to meet it would move work between frames. */
    uint64_t seam_ns = state->follows_sample ? (sample->end - sample->begin) / 4 : 0;
    if (!is_sound(sample) || begin_ns + seam_ns < state->committed_ns)
        return;
    if (begin_ns > state->committed_ns + seam_ns)
        commit_hole(source, begin_ns);
    set_counters(source, sample->amounts);
    commit(source, gg_cupti_clock_convert(&state->clock, sample->end));
    state->has_counted = state->follows_sample = true;
}

static bool fail_clock(struct cupti_state *state)
{
    if (state->has_counted)
        return gg_cupti_fail(&state->failure, GPUGAUGE_GAP, "",
                             "CUPTI's clock drifted or jumped; starting again");
    return gg_cupti_fail(&state->failure, GPUGAUGE_FAILED,
                         "run `gpugauge selftest --record FILE`, and report it with the file",
                         "CUPTI's timestamps cannot be matched to the CPU's clock");
}

static bool add_batch(struct gg_source *source, struct cupti_state *state, size_t count)
{
    const struct gg_cupti_sample *samples = state->batch.samples;
    for (size_t i = 0; i < count; i++) {
        if (samples[i].end < state->last_stamp)
            return fail_clock(state);
        state->last_stamp = samples[i].end;
    }
    /* A session's first sample has no predecessor, so its beginning means nothing. */
    if (!gg_cupti_clock_add(&state->clock, samples->end, state->last_stamp, state->batch.decoded))
        return fail_clock(state);
    state->heard_ns = state->batch.decoded.ns;
    for (size_t i = 0; state->clock.is_trusted && i < count; i++)
        add_sample(source, &samples[i]);
    return true;
}

/* Commits the samples that are waiting. On failure, returns false and sets `failure`. */
static bool drain(struct gg_source *source, struct cupti_state *state)
{
    const size_t head = offsetof(struct gg_cupti_batch, samples);
    struct gg_cupti_batch *batch = &state->batch;
    batch->has_more = true;
    for (int i = 0; i < MAX_BATCHES && batch->has_more; i++) {
        ssize_t length = gg_io_query(source->io, gg_cupti_decode, &state->device, batch,
                                     sizeof *batch, "cupti decode");
        if (length < (ssize_t)head)
            return gg_cupti_fail(&state->failure, GPUGAUGE_GAP, "", "the recording has no sample");
        if (batch->result == GG_CUPTI_ERROR_OUT_OF_MEMORY)
            return gg_cupti_fail(&state->failure, GPUGAUGE_GAP, "",
                                 "CUPTI's buffer overflowed; starting again");
        if (batch->result)
            return gg_cupti_fail_call(&state->failure, "decoding CUPTI's samples", batch->result);
        size_t count = ((size_t)length - head) / sizeof *batch->samples;
        if (count && !add_batch(source, state, count))
            return false;
    }
    return batch->decoded.ns < state->heard_ns + SILENCE_NS ||
           gg_cupti_fail(&state->failure, GPUGAUGE_GAP, "",
                         "the GPU sends no samples; starting again");
}

static void suspend_cupti(struct gg_source *source)
{
    struct cupti_state *state = source->state;
    gg_cupti_stop(&state->device);
    state->is_sampling = false;
    state->next_try_ns = 0;
}

/* Starting programs the GPU while the game runs, so failures that repeat back off. */
static void stop_after_failure(struct gg_source *source, struct cupti_state *state)
{
    suspend_cupti(source);
    uint64_t now_ns = gg_io_now_ns(source->io);
    if (now_ns - state->tried_ns > GOOD_RUN_NS)
        state->backoff_ns = 0;
    else if (state->failure.status == GPUGAUGE_IN_USE)
        state->backoff_ns = RETRY_NS;
    else
        state->backoff_ns = GG_MIN(GG_MAX(2 * state->backoff_ns, RETRY_NS), MAX_RETRY_NS);
    state->next_try_ns = now_ns + state->backoff_ns;
}

static void read_cupti(struct gg_source *source)
{
    struct cupti_state *state = source->state;
    uint64_t now_ns = gg_io_now_ns(source->io);
    if (!state->is_sampling && now_ns >= state->next_try_ns) {
        state->tried_ns = now_ns;
        state->is_sampling = start(source, state);
        if (!state->is_sampling)
            stop_after_failure(source, state);
    }
    if (state->is_sampling && !drain(source, state))
        stop_after_failure(source, state);
    if (!state->is_sampling) {
        report(source, GG_ALL_COUNTERS, &state->failure);
        commit(source, now_ns);
    } else if (!state->clock.is_trusted) {
        commit_hole(source, now_ns);
    }
}

const struct gg_source_type gg_cupti_source = {
    .name = "cupti",
    .verified = "names and passes against NVIDIA's host library; samples only against our fake; "
                "never run on hardware",
    .note =
        "counts the whole GPU, all programs together; locks out Nsight, and may hold the clocks",
    .counters = gg_cupti_counters,
    .counter_count = GG_CUPTI_COUNTERS,
    .method = GPUGAUGE_COUNTED,
    .period_ns = 20 * GG_MILLISECOND,
    .min_period_ns = GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .may_fail_to_start = true,
    .commits_itself = true,
    .applies = gg_nvml_applies,
    .state_size = sizeof(struct cupti_state),
    .open = open_cupti,
    .accepts_config = accepts_config,
    .read = read_cupti,
    .suspend = suspend_cupti,
    .close = suspend_cupti,
};

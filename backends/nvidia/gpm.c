/* GPM: hardware counters, as means between two samples. Data-centre GPUs have it from Hopper on,
 * and GeForce from RTX 50 on. */
#include "backends/nvidia/nvml.h"

/* NVML needs more than 100 ms between samples. */
#define MIN_SPAN_NS (110 * GG_MILLISECOND)
#define WHAT "hardware counters (GPM)"

/* Percentages are converted to busy time, so that the samples in a span can be summed. */
#define COUNTERS(X)                                                                                \
    X(GRAPHICS_UTIL, "active_ns", 1e7)                                                             \
    X(SM_UTIL, "sm_busy_ns", 1e7)                                                                  \
    X(SM_OCCUPANCY, "occupied_ns", 1e7)                                                            \
    X(INTEGER_UTIL, "integer_ns", 1e7)                                                             \
    X(ANY_TENSOR_UTIL, "tensor_ns", 1e7)                                                           \
    X(FP64_UTIL, "fp64_ns", 1e7)                                                                   \
    X(FP32_UTIL, "fp32_ns", 1e7)                                                                   \
    X(FP16_UTIL, "fp16_ns", 1e7)                                                                   \
    X(DRAM_BW_UTIL, "dram_ns", 1e7)                                                                \
    X(PCIE_TX_PER_SEC, "pcie_tx_mib", 1)                                                           \
    X(PCIE_RX_PER_SEC, "pcie_rx_mib", 1)

#define AS_COUNTER(id, name, per_second) {"gpm." name, GG_AMOUNT, 0},
static const struct gg_counter counters[] = {COUNTERS(AS_COUNTER)};

#define AS_METRIC(id, name, per_second) {GG_NVML_GPM_METRIC_##id, per_second},
static const struct {
    uint32_t id;
    double per_second; /* the amount per second for a value of 1 */
} metrics[] = {COUNTERS(AS_METRIC)};

#define COUNTER_COUNT GG_COUNT(counters)

struct gpm_result {
    double value;
    int64_t status;
};

struct gpm_state {
    struct gg_nvml nvml; /* must be first: see nvml.h */
    bool has_samples;
    void *samples[2];    /* the earlier, and the one being taken */
    uint64_t earlier_ns; /* 0 for none */
    struct gg_nvml_gpm_request request;
};

static int invoke_allocate(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    (void)device;
    return ((gg_nvml_one *)function)(call->context);
}

static int invoke_free(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    (void)device;
    void *sample = *(void **)call->context;
    return sample ? ((gg_nvml_one *)function)(sample) : GG_NVML_SUCCESS;
}

static int invoke_take(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    return ((gg_nvml_get *)function)(device, *(void **)call->context);
}

static int invoke_compare(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    (void)device;
    struct gpm_state *state = call->context;
    struct gg_nvml_gpm_request *request = &state->request;
    request->version = GG_NVML_GPM_VERSION;
    request->count = COUNTER_COUNT;
    request->earlier = state->samples[0];
    request->later = state->samples[1];
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        request->metrics[i] = (struct gg_nvml_gpm_metric){metrics[i].id, .status = GG_NVML_NO_DATA};
    int status = ((gg_nvml_one *)function)(request);
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        ((struct gpm_result *)call->reply)[i] =
            (struct gpm_result){request->metrics[i].value, request->metrics[i].status};
    return status;
}

static int take_sample(struct gpm_state *state)
{
    int status = GG_NVML_SUCCESS;
    for (size_t i = 0; i < 2 && !state->has_samples && status == GG_NVML_SUCCESS; i++) {
        if (!state->samples[i])
            status = gg_nvml_call(&state->nvml,
                                  &(struct gg_nvml_call){"nvmlGpmSampleAlloc", invoke_allocate,
                                                         .context = &state->samples[i]});
    }
    state->has_samples = status == GG_NVML_SUCCESS;
    if (!state->has_samples)
        return status;
    return gg_nvml_call(&state->nvml, &(struct gg_nvml_call){"nvmlGpmSampleGet", invoke_take,
                                                             .context = &state->samples[1]});
}

static int set_counters(struct gg_source *source, double seconds)
{
    struct gpm_state *state = source->state;
    struct gpm_result results[COUNTER_COUNT];
    struct gg_nvml_call call = {"nvmlGpmMetricsGet", invoke_compare, .context = state,
                                .reply = results, .size = sizeof results};
    int status = gg_nvml_call(&state->nvml, &call);
    for (size_t i = 0; i < call.size / sizeof *results; i++) {
        bool is_share = metrics[i].per_second > 1;
        if (results[i].status != GG_NVML_SUCCESS)
            gg_nvml_report_failure(source, i, (int)results[i].status, "such hardware counter");
        else if (results[i].value >= 0 && (!is_share || results[i].value <= 101))
            gg_source_set(source, i, results[i].value * metrics[i].per_second * seconds);
    }
    return status;
}

static void read_gpm(struct gg_source *source)
{
    struct gpm_state *state = source->state;
    if (!gg_nvml_attach(source) ||
        (state->earlier_ns && gg_io_now_ns(source->io) - state->earlier_ns < MIN_SPAN_NS))
        return;
    int status = take_sample(state);
    uint64_t now_ns = gg_io_now_ns(source->io);
    if (status == GG_NVML_SUCCESS && state->earlier_ns)
        status = set_counters(source, (double)(now_ns - state->earlier_ns) / GG_SECOND);
    else
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_NOT_SAMPLED, NULL,
                         "counting has only just begun");
    if (status != GG_NVML_SUCCESS)
        gg_nvml_report_failure(source, GG_ALL_COUNTERS, status, WHAT);
    void *later = state->samples[1];
    state->samples[1] = state->samples[0];
    state->samples[0] = later;
    state->earlier_ns = status == GG_NVML_SUCCESS ? now_ns : 0;
    gg_source_commit(source, now_ns);
    gg_nvml_adjust_period(source);
}

static void suspend_gpm(struct gg_source *source)
{
    struct gpm_state *state = source->state;
    for (size_t i = 0; i < 2 && state->nvml.is_started; i++)
        gg_nvml_call(&state->nvml, &(struct gg_nvml_call){"nvmlGpmSampleFree", invoke_free,
                                                          .context = &state->samples[i]});
    state->samples[0] = state->samples[1] = NULL;
    state->has_samples = false;
    state->earlier_ns = 0;
    gg_nvml_detach(source);
}

static void open_gpm(struct gg_source *source)
{
    if (!gg_nvml_attach(source))
        return;
    struct gg_nvml_gpm_support support = {.version = GG_NVML_GPM_VERSION};
    int status = gg_nvml_call(
        source->state, &(struct gg_nvml_call){"nvmlGpmQueryDeviceSupport", gg_nvml_invoke_reply,
                                              .reply = &support, .size = sizeof support});
    bool is_supported = status == GG_NVML_SUCCESS && support.is_supported;
    /* In a container, taking a sample can be denied even though the GPU supports GPM. */
    if (is_supported)
        status = take_sample(source->state);
    if (is_supported && status == GG_NVML_SUCCESS) {
        gg_source_offer(source, GG_ALL_COUNTERS);
        return;
    }
    if (!is_supported && (status == GG_NVML_SUCCESS || status == GG_NVML_NOT_SUPPORTED))
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
                         "NVML gives " WHAT " only on GeForce RTX 50 and later, and on "
                         "data-centre GPUs from Hopper on");
    else
        gg_nvml_report_failure(source, GG_ALL_COUNTERS, status, WHAT);
    suspend_gpm(source);
}

const struct gg_source_type gg_gpm_source = {
    .name = "gpm",
    .verified = GG_NVML_VERIFIED,
    .note = "NVIDIA does not say whether the SM figures count graphics shaders",
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .period_ns = 250 * GG_MILLISECOND,
    .min_period_ns = MIN_SPAN_NS + 10 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_nvml_applies,
    .state_size = sizeof(struct gpm_state),
    .open = open_gpm,
    .read = read_gpm,
    .suspend = suspend_gpm,
    .close = suspend_gpm,
    .commits_itself = true,
};

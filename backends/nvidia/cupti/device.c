#include "backends/nvidia/cupti/device.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define INTERVAL_NS GG_MILLISECOND
/* Before GA10x the interval is in cycles of a clock that varies from about 300 to 2,000 MHz. */
#define FIRST_WITH_TIME_TRIGGER 86
#define INTERVAL_CYCLES 750000
#define BUFFER_BYTES ((size_t)64 << 20)
/* NVIDIA's "realtime" counters are coarse, so one sample may pass 100% a little. */
#define MAX_PERCENT 110

/* NVIDIA does not say that threads may use the profiler at once, and each game has a sampler. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool allocate(uint8_t **bytes, size_t size, struct gg_cupti_failure *failure)
{
    *bytes = calloc(1, size + 1);
    return *bytes || gg_cupti_fail(failure, GPUGAUGE_FAILED, "", "out of memory");
}

/* CUDA starts threads, which must not take the program's signals. */
static bool load_without_signals(struct gg_cupti_device *device, struct gg_cupti_failure *failure)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool is_loaded =
        gg_cupti_load(&device->library, device->pci_address, failure) &&
        gg_cuptiProfilerInitialize(&device->library, &(struct gg_cupti_plain){0}, failure);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    device->chip.library = is_loaded ? &device->library : NULL;
    return is_loaded;
}

/* Asking which counters are available is also the test of the permission. */
static bool describe_chip(struct gg_cupti_device *device, struct gg_cupti_setup_reply *reply)
{
    const struct gg_cupti_library *library = &device->library;
    struct gg_cupti_failure *failure = &reply->failure;
    if (!device->chip.library && !load_without_signals(device, failure))
        return false;
    struct gg_cupti_chip_name name = {.device = library->device};
    struct gg_cupti_availability availability = {.device = library->device};
    if (!gg_cuptiDeviceGetChipName(library, &name, failure) ||
        !gg_cuptiPmSamplingGetCounterAvailability(library, &availability, failure) ||
        !allocate(&device->chip.availability, availability.image_size, failure))
        return false;
    device->chip.name = name.chip ? name.chip : "";
    snprintf(reply->chip, sizeof reply->chip, "%s", device->chip.name);
    availability.image = device->chip.availability;
    return gg_cuptiPmSamplingGetCounterAvailability(library, &availability, failure);
}

static void release(struct gg_cupti_device *device)
{
    struct gg_cupti_object sampler = {.object = device->sampler};
    if (device->is_started)
        gg_cuptiPmSamplingStop(&device->library, &sampler, NULL);
    if (device->sampler)
        gg_cuptiPmSamplingDisable(&device->library, &sampler, NULL);
    gg_cupti_pass_finish(&device->pass, &device->chip);
    free(device->data);
    free(device->chip.availability);
    device->is_started = false;
    device->pass.count = 0;
    device->sampler = device->data = device->chip.availability = NULL;
}

void gg_cupti_stop(struct gg_cupti_device *device)
{
    pthread_mutex_lock(&lock);
    release(device);
    pthread_mutex_unlock(&lock);
}

ssize_t gg_cupti_probe(void *context, void *reply, size_t size)
{
    struct gg_cupti_device *device = context;
    struct gg_cupti_setup_reply *setup = reply;
    pthread_mutex_lock(&lock);
    if (describe_chip(device, setup))
        gg_cupti_look_up(&device->chip, device->terms, setup->choices, &setup->failure);
    release(device);
    pthread_mutex_unlock(&lock);
    return (ssize_t)size;
}

static bool reset_data(struct gg_cupti_device *device, struct gg_cupti_failure *failure)
{
    struct gg_cupti_data_reset reset = {
        .sampler = device->sampler, device->data_size, device->data};
    return gg_cuptiPmSamplingCounterDataImageInitialize(&device->library, &reset, failure);
}

static bool enable(struct gg_cupti_device *device, struct gg_cupti_failure *failure)
{
    const struct gg_cupti_library *library = &device->library;
    struct gg_cupti_enable request = {.device = library->device};
    if (!gg_cuptiPmSamplingEnable(library, &request, failure)) {
        /* This is the answer when another sampler of this process has the GPU. */
        if (failure->result == GG_CUPTI_ERROR_INVALID_OPERATION)
            gg_cupti_fail_call(failure, "", GG_CUPTI_ERROR_HARDWARE_BUSY);
        return false;
    }
    device->sampler = request.sampler;
    bool by_time = library->capability >= FIRST_WITH_TIME_TRIGGER;
    struct gg_cupti_setup setup = {
        .sampler = device->sampler,
        .image_size = device->pass.image_size,
        .image = device->pass.image,
        .buffer_size = BUFFER_BYTES,
        .interval = by_time ? INTERVAL_NS : INTERVAL_CYCLES,
        .trigger = by_time ? GG_CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL
                           : GG_CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL,
    };
    struct gg_cupti_data_size size = {
        .sampler = device->sampler, device->pass.names, device->pass.count, GG_CUPTI_MAX_BATCH};
    if (!gg_cuptiPmSamplingSetConfig(library, &setup, failure) ||
        !gg_cuptiPmSamplingGetCounterDataSize(library, &size, failure))
        return false;
    device->data_size = size.image_size;
    return allocate(&device->data, device->data_size, failure) && reset_data(device, failure);
}

ssize_t gg_cupti_start(void *context, void *reply, size_t size)
{
    struct gg_cupti_device *device = context;
    struct gg_cupti_setup_reply *setup = reply;
    pthread_mutex_lock(&lock);
    if (describe_chip(device, setup) &&
        gg_cupti_pass_init(&device->pass, &device->chip, device->terms, device->choices,
                           &setup->failure) &&
        enable(device, &setup->failure)) {
        memcpy(setup->choices, device->choices, sizeof setup->choices);
        setup->started = gg_cupti_now();
        device->is_started = gg_cuptiPmSamplingStart(
            &device->library, &(struct gg_cupti_object){.object = device->sampler},
            &setup->failure);
    }
    if (!device->is_started)
        release(device);
    pthread_mutex_unlock(&lock);
    return (ssize_t)size;
}

static double amount_of(const struct gg_cupti_device *device, size_t counter, const double *values,
                        double length_ns)
{
    const struct gg_cupti_term *term = &device->terms[counter];
    const struct gg_cupti_pass *pass = &device->pass;
    double value = values[gg_cupti_pass_find(pass, term->names[device->choices[counter].name])];
    double weight = 1;
    if (strcmp(term->weight, GG_CUPTI_TIME) == 0)
        weight = length_ns;
    else if (*term->weight)
        weight = values[gg_cupti_pass_find(pass, term->weight)];
    /* A hit rate without accesses is 0 / 0. */
    if (weight == 0)
        return 0;
    if (value < 0 || weight < 0 || (term->is_percent && value > MAX_PERCENT))
        return NAN;
    return value * weight / (term->is_percent ? 100 : 1);
}

static bool read_sample(struct gg_cupti_device *device, size_t index,
                        struct gg_cupti_sample *sample, struct gg_cupti_failure *failure)
{
    double values[GG_COUNT(device->pass.names)];
    struct gg_cupti_sample_info info = {
        .sampler = device->sampler, device->data, device->data_size, index};
    struct gg_cupti_evaluation evaluation = {.host = device->pass.host,
                                             device->data,
                                             device->data_size,
                                             index,
                                             device->pass.names,
                                             device->pass.count,
                                             values};
    if (!gg_cuptiPmSamplingCounterDataGetSampleInfo(&device->library, &info, failure) ||
        !gg_cuptiProfilerHostEvaluateToGpuValues(&device->library, &evaluation, failure))
        return false;
    double length_ns = (double)(info.end - info.begin);
    *sample = (struct gg_cupti_sample){info.begin, info.end, {[GG_CUPTI_TIME_NS] = length_ns}};
    for (size_t i = 0; i < GG_CUPTI_COUNTERS; i++) {
        if (device->choices[i].fit == GG_CUPTI_FITS)
            sample->amounts[i] = amount_of(device, i, values, length_ns);
    }
    return true;
}

/* Returns the number of samples. */
static size_t read_batch(struct gg_cupti_device *device, struct gg_cupti_batch *batch,
                         struct gg_cupti_failure *failure)
{
    struct gg_cupti_decode decode = {.sampler = device->sampler, device->data, device->data_size};
    struct gg_cupti_data_info info = {.image = device->data, device->data_size};
    bool is_decoded = gg_cuptiPmSamplingDecodeData(&device->library, &decode, failure);
    batch->decoded = gg_cupti_now();
    batch->has_more =
        decode.stop_reason == GG_CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
    /* CUPTI has two ways to tell of an overflow. */
    if (decode.overflow)
        return gg_cupti_fail_call(failure, "", GG_CUPTI_ERROR_OUT_OF_MEMORY);
    if (!is_decoded || !gg_cuptiPmSamplingGetCounterDataInfo(&device->library, &info, failure))
        return 0;
    size_t count = GG_MIN(info.completed, GG_CUPTI_MAX_BATCH);
    for (size_t i = 0; i < count; i++) {
        if (!read_sample(device, i, &batch->samples[i], failure))
            return 0;
    }
    /* An image without a complete sample is kept, since it may hold the first part of one. */
    return count && reset_data(device, failure) ? count : 0;
}

ssize_t gg_cupti_decode(void *context, void *reply, size_t size)
{
    (void)size;
    struct gg_cupti_batch *batch = reply;
    struct gg_cupti_failure failure = {0};
    pthread_mutex_lock(&lock);
    size_t count = read_batch(context, batch, &failure);
    pthread_mutex_unlock(&lock);
    batch->result = failure.result;
    return (ssize_t)(offsetof(struct gg_cupti_batch, samples) + count * sizeof *batch->samples);
}

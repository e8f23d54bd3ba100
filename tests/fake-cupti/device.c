/* The calls of CUPTI that need a GPU. Samples lie on a grid of CLOCK_MONOTONIC, so that tests can
 * expect exact values. */
#include "tests/fake-cupti/fake.h"

#include <string.h>
#include <time.h>

#define AVAILABILITY_SIZE 64
#define FIRST_WITH_TIME_TRIGGER 86
#define SYSTEM_CLOCK_MHZ 1500

static struct {
    bool is_initialized;
    bool is_enabled;
    bool is_started;
    int64_t interval_ns;
    int64_t started_ns;
    int64_t next_ns; /* where the next sample begins */
    int64_t clock_offset_ns;
    int64_t decodes;
    int64_t samples;
} gpu;

#define REQUIRE(condition, result)                                                                 \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return result;                                                                         \
    } while (0)
#define REQUIRE_SAMPLER(sampler)                                                                   \
    REQUIRE(gpu.is_enabled && (sampler) == &gpu, GG_CUPTI_ERROR_INVALID_OPERATION)

CALL(cuptiProfilerInitialize, struct gg_cupti_plain *request)
{
    ENTER();
    gpu.is_initialized = request->size == sizeof *request;
    return 0;
}

CALL(cuptiDeviceGetChipName, struct gg_cupti_chip_name *request)
{
    static char chip[16];
    REQUIRE(gpu.is_initialized, GG_CUPTI_ERROR_NOT_INITIALIZED);
    REQUIRE(request->device == FAKE_DEVICE, FAKE_INVALID_PARAMETER);
    snprintf(chip, sizeof chip, "%s", fake_text("chip", "AD102"));
    request->chip = chip;
    return 0;
}

CALL(cuptiPmSamplingGetCounterAvailability, struct gg_cupti_availability *request)
{
    ENTER();
    REQUIRE(request->device == FAKE_DEVICE, FAKE_INVALID_PARAMETER);
    request->image_size = AVAILABILITY_SIZE;
    if (request->image)
        memset(request->image, 1, AVAILABILITY_SIZE);
    return 0;
}

CALL(cuptiPmSamplingEnable, struct gg_cupti_enable *request)
{
    ENTER();
    REQUIRE(request->device == FAKE_DEVICE, FAKE_INVALID_PARAMETER);
    REQUIRE(!gpu.is_enabled, GG_CUPTI_ERROR_INVALID_OPERATION);
    gpu.is_enabled = true;
    gpu.interval_ns = 0;
    request->sampler = &gpu;
    return 0;
}

CALL(cuptiPmSamplingDisable, struct gg_cupti_object *request)
{
    REQUIRE_SAMPLER(request->object);
    REQUIRE(!gpu.is_started, GG_CUPTI_ERROR_INVALID_OPERATION);
    ENTER();
    gpu.is_enabled = false;
    return 0;
}

CALL(cuptiPmSamplingSetConfig, struct gg_cupti_setup *request)
{
    ENTER();
    REQUIRE_SAMPLER(request->sampler);
    bool by_time = request->trigger == GG_CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL;
    REQUIRE(!by_time || fake_number("capability", 89) >= FIRST_WITH_TIME_TRIGGER,
            GG_CUPTI_ERROR_NOT_SUPPORTED);
    REQUIRE(fake_passes(request->image, request->image_size) == 1, GG_CUPTI_ERROR_NOT_SUPPORTED);
    gpu.interval_ns = (int64_t)request->interval * 1000 / (by_time ? 1000 : SYSTEM_CLOCK_MHZ);
    return 0;
}

CALL(cuptiPmSamplingGetCounterDataSize, struct gg_cupti_data_size *request)
{
    REQUIRE_SAMPLER(request->sampler);
    request->image_size =
        sizeof(struct fake_image) + request->max_samples * sizeof(struct fake_sample);
    return 0;
}

CALL(cuptiPmSamplingCounterDataImageInitialize, struct gg_cupti_data_reset *request)
{
    REQUIRE_SAMPLER(request->sampler);
    memset(request->image, 0, request->image_size);
    return 0;
}

static int64_t realtime_offset(void)
{
    int64_t offset_ns = INT64_MIN;
    for (int attempt = 0; attempt < 5; attempt++) {
        int64_t ns = fake_now_ns(CLOCK_REALTIME_COARSE);
        ns -= fake_now_ns(CLOCK_MONOTONIC_COARSE);
        offset_ns = ns > offset_ns ? ns : offset_ns;
    }
    return offset_ns;
}

CALL(cuptiPmSamplingStart, struct gg_cupti_object *request)
{
    ENTER();
    REQUIRE_SAMPLER(request->object);
    REQUIRE(gpu.interval_ns && !gpu.is_started, GG_CUPTI_ERROR_INVALID_OPERATION);
    gpu.is_started = true;
    gpu.samples = 0;
    gpu.started_ns = fake_now_ns(CLOCK_MONOTONIC);
    gpu.next_ns = (gpu.started_ns / gpu.interval_ns + 1) * gpu.interval_ns;
    gpu.clock_offset_ns = realtime_offset();
    return 0;
}

CALL(cuptiPmSamplingStop, struct gg_cupti_object *request)
{
    ENTER();
    REQUIRE_SAMPLER(request->object);
    gpu.is_started = false;
    return 0;
}

static uint64_t stamp(int64_t ns, int64_t offset_ns, double drift)
{
    return (uint64_t)(ns + offset_ns + (int64_t)((double)(ns - gpu.started_ns) * drift));
}

CALL(cuptiPmSamplingDecodeData, struct gg_cupti_decode *request)
{
    ENTER();
    REQUIRE_SAMPLER(request->sampler);
    int64_t offset_ns = gpu.clock_offset_ns + (int64_t)(fake_number("clock_offset_ms", 0) * 1e6);
    offset_ns -= gpu.decodes++ % 2 * (int64_t)(fake_number("jitter_us", 0) * 1e3);
    int64_t latency_ns = (int64_t)(fake_number("latency_ms", 0) * 1e6);
    int64_t lose_every = (int64_t)fake_number("lose_every", 0);
    double drift = fake_number("drift_ppm", 0) / 1e6;
    request->overflow = fake_number("overflow", 0) != 0;
    int64_t until_ns = fake_now_ns(CLOCK_MONOTONIC) - latency_ns;
    fake_work_refresh();

    struct fake_image *image = (struct fake_image *)request->image;
    size_t capacity = (request->image_size - sizeof *image) / sizeof *image->samples;
    for (; gpu.next_ns + gpu.interval_ns <= until_ns && image->count < capacity;
         gpu.next_ns += gpu.interval_ns) {
        int64_t end_ns = gpu.next_ns + gpu.interval_ns;
        /* On hardware, a session's first sample has no valid beginning. */
        uint64_t begin = gpu.samples++ ? stamp(gpu.next_ns, offset_ns, drift) : 0;
        if (!lose_every || gpu.next_ns / FAKE_MS % lose_every)
            image->samples[image->count++] = (struct fake_sample){
                begin, stamp(end_ns, offset_ns, drift), fake_work_between(gpu.next_ns, end_ns)};
    }
    request->stop_reason = image->count == capacity
                               ? GG_CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL
                               : GG_CUPTI_PM_SAMPLING_DECODE_STOP_REASON_END_OF_RECORDS;
    return 0;
}

CALL(cuptiPmSamplingGetCounterDataInfo, struct gg_cupti_data_info *request)
{
    request->completed = request->populated = ((const struct fake_image *)request->image)->count;
    return 0;
}

CALL(cuptiPmSamplingCounterDataGetSampleInfo, struct gg_cupti_sample_info *request)
{
    const struct fake_image *image = (const struct fake_image *)request->image;
    REQUIRE_SAMPLER(request->sampler);
    REQUIRE(request->index < image->count, FAKE_INVALID_PARAMETER);
    request->begin = image->samples[request->index].begin;
    request->end = image->samples[request->index].end;
    return 0;
}

#include "tests/fake-kernel/intel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define PMU_TYPE 40

const char *const fake_intel_throttle_reasons[8] = {"pl1",     "pl2",  "pl4",           "thermal",
                                                    "prochot", "ratl", "vr_thermalert", "vr_tdc"};

const struct fake_intel_chip *fake_intel_chip(const struct fake_gpu *gpu)
{
    static const struct fake_intel_chip chips[] = {
        {0x9a49, 1200, 1, 6, 16, 7, 19200000, 19200000},  /* Tiger Lake, and any other id */
        {0x0412, 750, 1, 2, 10, 7, 12500000, 12500000},   /* Haswell */
        {0x1616, 800, 1, 3, 8, 7, 12500000, 12500000},    /* Broadwell */
        {0x1926, 900, 2, 3, 8, 7, 12000000, 12000000},    /* Skylake GT3 */
        {0x8a52, 1100, 1, 8, 8, 7, 12000000, 12000000},   /* Ice Lake */
        {0x56a5, 1255, 1, 8, 16, 8, 19200000, 38400000},  /* Arc A380 */
        {0x56a0, 1255, 1, 32, 16, 8, 19200000, 38400000}, /* Arc A770 */
        {0x7d55, 1270, 1, 8, 16, 8, 19200000, 38400000},  /* Meteor Lake */
        {0xe20b, 2001, 1, 20, 8, 8, 19200000, 19200000},  /* Arc B580 */
        {0x64a0, 2004, 1, 8, 8, 8, 19200000, 19200000},   /* Lunar Lake */
        {0xb080, 3000, 1, 12, 8, 10, 19200000, 19200000}, /* Panther Lake */
    };
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        if (chips[i].device_id == gpu->device_id)
            return &chips[i];
    }
    return &chips[0];
}

bool fake_intel_has_media_gt(const struct fake_gpu *gpu)
{
    return fake_intel_chip(gpu)->version >= 1270;
}

/* The classes are render, copy, video, enhance and compute. */
unsigned fake_intel_engine_count(const struct fake_gpu *gpu, unsigned gt, unsigned engine_class)
{
    bool is_media = engine_class == 2 || engine_class == 3;
    if (engine_class > 4 || gt != (is_media && fake_intel_has_media_gt(gpu)))
        return 0;
    if (engine_class == 4)
        return fake_intel_chip(gpu)->version >= 1255;
    return engine_class == 2 ? 2 : 1;
}

static double oa_ticks_per_ns(const struct fake_gpu *gpu)
{
    return fake_intel_chip(gpu)->oa_hz * (1 + fake_value(gpu, "drift_ppm", 0) / 1e6) / 1e9;
}

static uint64_t ticks_at_plugging(const struct fake_gpu *gpu)
{
    double back_s = 0.5 + fake_value(gpu, "clock_back_s", 0);
    return (UINT64_C(3) << 32) - (uint64_t)(back_s * fake_intel_chip(gpu)->oa_hz);
}

uint64_t fake_intel_oa_ticks(const struct fake_gpu *gpu, uint64_t ns)
{
    return ticks_at_plugging(gpu) +
           (uint64_t)((double)(ns - gpu->plugged_ns) * oa_ticks_per_ns(gpu));
}

uint64_t fake_intel_oa_ticks_to_ns(const struct fake_gpu *gpu, uint64_t ticks)
{
    return gpu->plugged_ns +
           (uint64_t)((double)(ticks - ticks_at_plugging(gpu)) / oa_ticks_per_ns(gpu));
}

uint64_t fake_intel_engine_ticks(const struct fake_gpu *gpu, uint64_t ns)
{
    const struct fake_intel_chip *chip = fake_intel_chip(gpu);
    return fake_intel_oa_ticks(gpu, ns) / (chip->oa_hz / chip->engine_hz);
}

double fake_intel_busy_s(const struct fake_gpu *gpu, unsigned engine_class)
{
    return fake_integral(gpu, "busy", gpu->plugged_ns, fake_now_ns(), 0.5) / (engine_class + 1);
}

int fake_intel_show(struct fake_gpu *gpu, const char *name, FILE *page)
{
    const char *throttle = fake_text(gpu, "throttle", "");
    fake_wake(gpu);
    uint64_t frame_ns = GG_SECOND / 60;
    double phase = (double)(fake_now_ns() % frame_ns) / (double)frame_ns;
    bool is_awake = phase < fake_value(gpu, "awake", 1);
    if (strcmp(name, "clock") == 0)
        return fprintf(page, "%.0f\n", is_awake ? fake_value(gpu, "clock_mhz", 1000) : 0);
    if (strcmp(name, "idle") == 0)
        return fprintf(page, "%.0f\n",
                       1e3 * fake_integral(gpu, "idle", gpu->plugged_ns, fake_now_ns(), 0.25));
    return fprintf(page, "%d\n",
                   strcmp(name, "throttled") == 0 ? *throttle != '\0'
                                                  : strstr(throttle, name) != NULL);
}

void fake_intel_free_state(struct fake_gpu *gpu, void *state)
{
    (void)gpu;
    free(state);
}

void fake_intel_add_pmu(struct fake_gpu *gpu, const char *name)
{
    char text[16];
    snprintf(text, sizeof text, "%d\n", PMU_TYPE + gpu->index);
    fake_add_file(gpu, text, "/sys/bus/event_source/devices/%s/type", name);
    fake_add_file(gpu, "0\n", "/sys/bus/event_source/devices/%s/cpumask", name);
    fake_add_file(gpu, fake_text(gpu, "perf_paranoid", "2"),
                  "/proc/sys/kernel/perf_event_paranoid");
}

long fake_intel_check_event(struct fake_gpu *gpu, const struct perf_event_attr *event, pid_t pid,
                            int cpu)
{
    if (event->type != (unsigned)(PMU_TYPE + gpu->index))
        return -ENOENT;
    if (fake_file_number(gpu, "/proc/sys/kernel/perf_event_paranoid", 2) > 0 &&
        fake_value(gpu, "capable", 0) == 0)
        return -EACCES;
    return pid != -1 || cpu != 0 || event->sample_period ||
                   event->read_format & ~(uint64_t)PERF_FORMAT_TOTAL_TIME_ENABLED
               ? -EINVAL
               : 0;
}

struct event {
    int engine_class;
    double hz;
    double first_s;
    uint64_t opened_ns;
    size_t size;
};

static double seconds_of(const struct fake_gpu *gpu, int engine_class)
{
    return engine_class < 0 ? (double)fake_now_ns() / 1e9
                            : fake_intel_busy_s(gpu, (unsigned)engine_class);
}

static long read_event(struct fake_gpu *gpu, void *state, void *buffer, size_t size)
{
    const struct event *event = state;
    uint64_t reply[2] = {
        (uint64_t)((seconds_of(gpu, event->engine_class) - event->first_s) * event->hz),
        fake_now_ns() - event->opened_ns};
    if (size < event->size)
        return -ENOSPC;
    memcpy(buffer, reply, event->size);
    return (long)event->size;
}

long fake_intel_open_event(struct fake_gpu *gpu, const struct perf_event_attr *attributes,
                           int engine_class, double hz, bool keeps_awake)
{
    static const struct fake_stream_type types[] = {
        {.read = read_event, .close = fake_intel_free_state},
        {.read = read_event, .close = fake_intel_free_state, .keeps_gpu_awake = true},
    };
    struct event *event = malloc(sizeof *event);
    if (!event)
        return -ENOMEM;
    *event = (struct event){engine_class, hz, seconds_of(gpu, engine_class), fake_now_ns(),
                            attributes->read_format ? 16 : 8};
    return fake_stream_open(gpu, &types[keeps_awake], event, O_CLOEXEC, NULL);
}

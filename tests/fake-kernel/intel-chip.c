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
        {0x7d51, 1270, 1, 8, 16, 8, 19200000, 38400000},  /* Arrow Lake */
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

bool fake_intel_is_discrete(const struct fake_gpu *gpu)
{
    return fake_intel_chip(gpu)->version == 1255 || fake_intel_chip(gpu)->version == 2001;
}

uint64_t fake_intel_vram_used_bytes(const struct fake_gpu *gpu)
{
    return (uint64_t)fake_value(gpu, "vram_used_mib", 1500) << 20;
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
    /* On xe, the engine's 36 bits wrap together with the 32 of a report. */
    uint64_t wrap = strcmp(gpu->driver->name, "xe") == 0 ? UINT64_C(1) << 37 : UINT64_C(3) << 32;
    return wrap - (uint64_t)(back_s * fake_intel_chip(gpu)->oa_hz);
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
    uint64_t ticks = fake_intel_oa_ticks(gpu, ns) / (chip->oa_hz / chip->engine_hz);
    return chip->version >= 2000 ? ticks : ticks % (UINT64_C(1) << 36);
}

double fake_intel_busy_s(const struct fake_gpu *gpu, unsigned engine_class)
{
    return fake_integral(gpu, "busy", gpu->plugged_ns, fake_now_ns(), 0.5) / (engine_class + 1);
}

int fake_intel_show(struct fake_gpu *gpu, const char *name, FILE *page)
{
    static const char *const power_files[] = {"fan",  "energy", "package-0",
                                              "core", "uncore", "psys"};
    for (size_t i = 0; i < GG_COUNT(power_files); i++) {
        if (strcmp(name, power_files[i]) == 0)
            return fake_intel_show_power(gpu, name, page);
    }
    const char *throttle = fake_text(gpu, "throttle", "");
    fake_wake(gpu);
    uint64_t frame_ns = GG_SECOND / 60;
    double phase = (double)(fake_now_ns() % frame_ns) / (double)frame_ns;
    bool is_awake = phase < fake_value(gpu, "awake", 1);
    if (strcmp(name, "clock") == 0)
        return fprintf(page, "%.0f\n", is_awake ? fake_value(gpu, "clock_mhz", 1000) : 0);
    if (strcmp(name, "idle0") == 0 || strcmp(name, "idle1") == 0)
        return fprintf(page, "%.0f\n", 1e3 * fake_intel_idle_s(gpu, name[4] == '1'));
    return fprintf(page, "%d\n",
                   strcmp(name, "throttled") == 0 ? *throttle != '\0'
                                                  : strstr(throttle, name) != NULL);
}

long fake_intel_open_stream(struct fake_gpu *gpu, const struct fake_stream_type *type,
                            struct fake_oa_stream *wanted, bool enabled, int flags)
{
    wanted->forcewake = fake_forcewake_get(gpu, wanted->is_media);
    long file = fake_oa_open(gpu, type, wanted, enabled, flags);
    if (file < 0)
        fake_forcewake_put(gpu, wanted->forcewake);
    return file;
}

void fake_intel_close_stream(struct fake_gpu *gpu, void *state)
{
    fake_forcewake_put(gpu, ((struct fake_oa_stream *)state)->forcewake);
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
    if (event->type != (unsigned)(PMU_TYPE + gpu->index) && !fake_intel_is_rapl_event(gpu, event))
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
    double (*total)(const struct fake_gpu *gpu, unsigned engine_class);
    unsigned engine_class;
    double scale;
    double first;
    uint64_t opened_ns;
    size_t size;
    struct fake_forcewake forcewake;
};

static long read_event(struct fake_gpu *gpu, void *state, void *buffer, size_t size)
{
    const struct event *event = state;
    uint64_t reply[2] = {
        (uint64_t)((event->total(gpu, event->engine_class) - event->first) * event->scale),
        fake_now_ns() - event->opened_ns};
    if (size < event->size)
        return -ENOSPC;
    memcpy(buffer, reply, event->size);
    return (long)event->size;
}

static void close_event(struct fake_gpu *gpu, void *state)
{
    fake_forcewake_put(gpu, ((struct event *)state)->forcewake);
    free(state);
}

long fake_intel_open_event(struct fake_gpu *gpu, const struct perf_event_attr *attributes,
                           double (*total)(const struct fake_gpu *gpu, unsigned engine_class),
                           unsigned engine_class, double scale, int awake_gt)
{
    static const struct fake_stream_type types[] = {
        {.read = read_event, .close = close_event},
        {.read = read_event, .close = close_event, .keeps_gpu_awake = true},
    };
    struct event *event = malloc(sizeof *event);
    if (!event)
        return -ENOMEM;
    *event = (struct event){
        .total = total,
        .engine_class = engine_class,
        .scale = scale,
        .first = total(gpu, engine_class),
        .opened_ns = fake_now_ns(),
        .size = attributes->read_format ? 16 : 8,
        .forcewake.file = -1,
    };
    if (awake_gt >= 0)
        event->forcewake = fake_forcewake_get(gpu, (unsigned)awake_gt);
    return fake_stream_open(gpu, &types[awake_gt >= 0], event, O_CLOEXEC, NULL);
}

/* xe, modelled on xe_oa.c, xe_query.c and xe_pmu.c. The settings are in intel.h. It uses the raw
 * byte offsets of xe_drm.h, so that a mistake in the backend's structures fails a test. */
#include "tests/fake-kernel/intel.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#define IOCTL_DEVICE_QUERY 0xc0286440
#define IOCTL_OBSERVATION 0x4020644b
#define STREAM_ENABLE 0x6900
#define STREAM_DISABLE 0x6901
#define STREAM_STATUS 0x6903
#define CLASSES 5

enum property {
    UNIT = 1,
    SAMPLE,
    METRIC_SET,
    FORMAT,
    EXPONENT,
    DISABLED,
    EXEC_QUEUE,
    BUFFER_SIZE = 12,
    PROPERTIES = 14
};

static uint64_t get(uint64_t address, size_t offset, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)(uintptr_t)address + offset, size);
    return value;
}

static void put(void *bytes, size_t offset, uint64_t value, size_t size)
{
    memcpy((char *)bytes + offset, &value, size);
}

static void add_pmu(struct fake_gpu *gpu)
{
    static const char *const files[][2] = {
        {"events/engine-active-ticks", "event=0x02\n"},
        {"events/engine-total-ticks", "event=0x03\n"},
        {"format/event", "config:0-11\n"},
        {"format/engine_instance", "config:12-19\n"},
        {"format/engine_class", "config:20-27\n"},
        {"format/gt", "config:60-63\n"},
    };
    char name[32];
    snprintf(name, sizeof name, "xe_%.4s_%.2s_%s", gpu->address, gpu->address + 5,
             gpu->address + 8);
    fake_intel_add_pmu(gpu, name);
    for (size_t i = fake_value(gpu, "old_guc", 0) ? 2 : 0; i < GG_COUNT(files); i++)
        fake_add_file(gpu, files[i][1], "/sys/bus/event_source/devices/%s/%s", name, files[i][0]);
}

static unsigned gt_count(const struct fake_gpu *gpu)
{
    return 1U + fake_intel_has_media_gt(gpu);
}

static void plug(struct fake_gpu *gpu)
{
    for (unsigned gt = 0; gt < gt_count(gpu); gt++) {
        fake_add_live_file(gpu, "clock", "tile0/gt%u/freq0/act_freq", gt);
        fake_add_live_file(gpu, gt ? "idle1" : "idle0", "tile0/gt%u/gtidle/idle_residency_ms", gt);
        fake_add_live_file(gpu, "throttled", "tile0/gt%u/freq0/throttle/status", gt);
        for (size_t i = 0; i < GG_COUNT(fake_intel_throttle_reasons); i++) {
            const char *reason = fake_intel_throttle_reasons[i];
            fake_add_live_file(gpu, reason, "tile0/gt%u/freq0/throttle/reason_%s", gt, reason);
        }
        fake_add_file(gpu, "1100\n", "tile0/gt%u/freq0/cur_freq", gt);
        fake_add_file(gpu, "1300\n", "tile0/gt%u/freq0/rp0_freq", gt);
    }
    fake_add_file(gpu, fake_text(gpu, "paranoid", "1"), "/proc/sys/dev/xe/observation_paranoid");
    add_pmu(gpu);
    fake_intel_add_power(gpu);
}

/* Each list_* function writes a query's result and returns its size. */

static size_t list_engines(const struct fake_gpu *gpu, uint8_t *answer)
{
    size_t count = 0;
    for (unsigned place = 0; place < gt_count(gpu) * CLASSES; place++) {
        for (uint64_t i = 0; i < fake_intel_engine_count(gpu, place / CLASSES, place % CLASSES);
             i++)
            put(answer, 8 + 32 * count++,
                place % CLASSES | i << 16 | (uint64_t)(place / CLASSES) << 32, 8);
    }
    put(answer, 0, count, 4);
    return 8 + 32 * count;
}

static size_t list_regions(const struct fake_gpu *gpu, uint8_t *answer)
{
    bool tells_use = !fake_value(gpu, "old_regions", 0) || fake_value(gpu, "capable", 0);
    const uint64_t regions[][2] = {{UINT64_C(16) << 30, UINT64_C(300) << 20},
                                   {FAKE_INTEL_VRAM_BYTES, fake_intel_vram_used_bytes(gpu)}};
    size_t count = 1U + fake_intel_is_discrete(gpu);
    put(answer, 0, count, 4);
    for (size_t i = 0; i < count; i++) {
        put(answer, 8 + 88 * i, i | i << 16 | UINT64_C(4096) << 32, 8);
        put(answer, 8 + 88 * i + 8, regions[i][0], 8);
        put(answer, 8 + 88 * i + 16, tells_use ? regions[i][1] : 0, 8);
        put(answer, 8 + 88 * i + 24, i * 256 << 20, 8);
    }
    return 8 + 88 * count;
}

static size_t list_config(const struct fake_gpu *gpu, uint8_t *answer)
{
    put(answer, 0, 5, 4);
    put(answer, 8, gpu->device_id | (uint64_t)gpu->revision << 16, 8);
    return 8 + 5 * 8;
}

static size_t list_gts(const struct fake_gpu *gpu, uint8_t *answer)
{
    put(answer, 0, gt_count(gpu), 4);
    for (size_t gt = 0; gt < gt_count(gpu); gt++) {
        put(answer, 8 + 96 * gt, gt | gt << 32, 6);
        put(answer, 8 + 96 * gt + 12, fake_intel_chip(gpu)->engine_hz, 4);
    }
    return 8 + 96 * gt_count(gpu);
}

static size_t list_topology(const struct fake_gpu *gpu, uint8_t *answer)
{
    const struct fake_intel_chip *chip = fake_intel_chip(gpu);
    uint64_t cores = (UINT64_C(1) << chip->subslices) - 1;
    const uint64_t masks[][3] = {
        {1, 16, cores},
        {2, 16, chip->version >= 1255 ? cores : 0},
        {3, 8, 0xff},
        {chip->version >= 2000 ? 5 : 4, 8, (UINT64_C(1) << chip->eus) - 1},
    };
    size_t size = 0;
    for (uint64_t gt = 0; gt < gt_count(gpu); gt++) {
        for (size_t i = 0; i < GG_COUNT(masks); i++) {
            put(answer, size, gt | masks[i][0] << 16 | masks[i][1] << 32, 8);
            put(answer, size + 8, gt ? 0 : masks[i][2], 8);
            size += 8 + masks[i][1];
        }
    }
    return size;
}

/* From Xe2 on, the first media unit has no engine, and a discrete card has a third. */
static unsigned unit_count(const struct fake_gpu *gpu)
{
    unsigned version = fake_intel_chip(gpu)->version;
    return version == 2001 ? 4 : version >= 2000 ? 3 : gt_count(gpu);
}

static size_t list_units(const struct fake_gpu *gpu, uint8_t *answer)
{
    size_t size = 16;
    put(answer, 8, unit_count(gpu), 4);
    for (uint64_t unit = 0; unit < unit_count(gpu); unit++) {
        bool is_sag = unit == 1 && unit_count(gpu) > 2;
        put(answer, size + 8, unit, 4);
        put(answer, size + 12, is_sag ? 2 : unit > 0, 4);
        put(answer, size + 24, fake_intel_chip(gpu)->oa_hz, 8);
        put(answer, size + 64, !is_sag, 8);
        put(answer, size + 72, unit && !is_sag ? 2 | UINT64_C(1) << 32 : 0, 8);
        size += is_sag ? 72 : 80;
    }
    return size;
}

static long read_cycles(struct fake_gpu *gpu, uint64_t data)
{
    unsigned engines =
        fake_intel_engine_count(gpu, (unsigned)get(data, 4, 2), (unsigned)get(data, 0, 2));
    if (get(data, 2, 2) >= engines || get(data, 8, 4) != CLOCK_MONOTONIC)
        return -EINVAL;
    uint64_t now_ns = fake_now_ns();
    void *answer = (void *)(uintptr_t)data;
    put(answer, 12, fake_intel_chip(gpu)->version >= 2000 ? 64 : 36, 4);
    put(answer, 16, fake_intel_engine_ticks(gpu, now_ns + 1000), 8);
    put(answer, 24, now_ns, 8);
    put(answer, 32, 2000, 8);
    return 0;
}

static long query(struct fake_gpu *gpu, uint64_t request)
{
    static size_t (*const lists[9])(const struct fake_gpu *gpu, uint8_t *answer) = {
        [0] = list_engines, [1] = list_regions,  [2] = list_config,
        [3] = list_gts,     [5] = list_topology, [8] = list_units,
    };
    uint64_t id = get(request, 8, 4);
    if (get(request, 0, 8) || get(request, 24, 8) || id >= GG_COUNT(lists) ||
        (id != 6 && !lists[id]))
        return -EINVAL;
    uint8_t answer[1024] = {0};
    size_t size = id == 6 ? 40 : lists[id](gpu, answer);
    if (get(request, 12, 4) == 0) {
        put((void *)(uintptr_t)request, 12, size, 4);
        return 0;
    }
    if (get(request, 12, 4) != size)
        return -EINVAL;
    if (id == 6)
        return read_cycles(gpu, get(request, 16, 8));
    memcpy((void *)(uintptr_t)get(request, 16, 8), answer, size);
    return 0;
}

/* A status bit fails one read. xe does not restart the unit after an overflow, so its bit stays.
 * The newest report may be held back until the next has landed, and here always is. */
static long read_stream(struct fake_gpu *gpu, void *state, void *buffer, size_t size)
{
    struct fake_oa_stream *stream = state;
    size_t report = fake_oa_report_size(gpu, stream);
    if (!stream->is_enabled)
        return -EAGAIN;
    if ((stream->status = fake_oa_take_status(gpu, stream)))
        return -EIO;
    size_t length = 0;
    uint64_t until_ns =
        fake_now_ns() - stream->period_ticks * GG_SECOND / fake_intel_chip(gpu)->oa_hz;
    while (length + report <= size &&
           fake_oa_take_report(gpu, stream, until_ns, (uint8_t *)buffer + length))
        length += report;
    return length ? (long)length : size < report ? -ENOSPC : -EAGAIN;
}

static long stream_ioctl(struct fake_gpu *gpu, void *state, unsigned long request, void *argument)
{
    struct fake_oa_stream *stream = state;
    if (request == STREAM_ENABLE && !stream->is_enabled)
        fake_oa_enable(gpu, stream);
    if (request == STREAM_DISABLE)
        stream->is_enabled = false;
    if (request == STREAM_STATUS)
        put(memset(argument, 0, 40), 8, stream->status, 8);
    return request == STREAM_ENABLE || request == STREAM_DISABLE || request == STREAM_STATUS
               ? 0
               : -EINVAL;
}

static long open_stream(struct fake_gpu *gpu, uint64_t link)
{
    static const struct fake_stream_type type = {read_stream, stream_ioctl, fake_oa_ready_ns,
                                                 fake_intel_close_stream, true};
    uint64_t values[PROPERTIES] = {0};
    for (unsigned links = 0; link; link = get(link, 0, 8)) {
        uint64_t id = get(link, 16, 4);
        if (++links > 16)
            return -E2BIG;
        if (get(link, 8, 8) || get(link, 20, 4) || id == 0 || id >= PROPERTIES)
            return -EINVAL;
        values[id] = get(link, 24, 8);
    }
    uint64_t format = values[UNIT]                            ? 0x204
                      : fake_intel_chip(gpu)->version >= 2000 ? 0x10105
                                                              : 0x500;
    if (values[UNIT] >= unit_count(gpu) || values[EXPONENT] > 31)
        return -EINVAL;
    uint64_t ring = values[BUFFER_SIZE];
    if (ring && (ring & (ring - 1) || ring < 128 << 10 || ring > 128 << 20))
        return -EINVAL;
    if (values[EXEC_QUEUE])
        return -ENOENT;
    if (!fake_oa_is_allowed(gpu))
        return -EACCES;
    const struct fake_oa_config *config = fake_oa_find_config(gpu, values[METRIC_SET]);
    if (!config || !values[SAMPLE] || values[FORMAT] != format)
        return -EINVAL;
    struct fake_oa_stream stream = {
        .config = *config,
        .is_media = values[UNIT] > 0,
        .period_ticks = UINT64_C(2) << values[EXPONENT],
        .poll_ns = 5 * GG_MILLISECOND,
    };
    fake_note("unit=%u", (unsigned)values[UNIT]);
    return fake_intel_open_stream(gpu, &type, &stream, !values[DISABLED], 0);
}

static long add_config(struct fake_gpu *gpu, uint64_t request)
{
    struct fake_oa_config config = {0};
    uint32_t count = (uint32_t)get(request, 44, 4);
    if (!fake_oa_is_allowed(gpu))
        return -EACCES;
    if (get(request, 0, 8) || !count ||
        !fake_oa_add_writes(gpu, &config, FAKE_OA_MUX | FAKE_OA_BOOLEAN | FAKE_OA_FLEX,
                            get(request, 48, 8), count))
        return -EINVAL;
    return fake_oa_add_config(gpu, &config, (const char *)(uintptr_t)request + 8);
}

static long observe(struct fake_gpu *gpu, uint64_t request)
{
    uint64_t operation = get(request, 16, 8);
    uint64_t parameter = get(request, 24, 8);
    if (get(request, 0, 8) || get(request, 8, 8) || operation > 2)
        return -EINVAL;
    if (fake_value(gpu, "no_oa", 0))
        return -ENODEV;
    if (operation == 2)
        return fake_oa_remove_config(gpu, get(parameter, 0, 8));
    return operation == 1 ? add_config(gpu, parameter) : open_stream(gpu, parameter);
}

static long handle_ioctl(struct fake_gpu *gpu, unsigned long request, void *argument)
{
    if ((uint32_t)request == IOCTL_DEVICE_QUERY)
        return query(gpu, (uintptr_t)argument);
    return (uint32_t)request == IOCTL_OBSERVATION ? observe(gpu, (uintptr_t)argument) : -EINVAL;
}

static void write_fdinfo(struct fake_gpu *gpu, FILE *page)
{
    fake_wake(gpu);
    fprintf(page, "drm-total-gtt:\t64 MiB\ndrm-resident-gtt:\t64 MiB\n");
    if (fake_intel_is_discrete(gpu))
        fprintf(page, "drm-total-vram0:\t900 MiB\ndrm-resident-vram0:\t900 MiB\n");
    fprintf(page, "drm-cycles-rcs:\t%.0f\n",
            fake_intel_chip(gpu)->engine_hz * fake_intel_busy_s(gpu, 0));
    fprintf(page, "drm-total-cycles-rcs:\t%llu\n",
            (unsigned long long)fake_intel_engine_ticks(gpu, fake_now_ns()));
}

static double all_seconds(const struct fake_gpu *gpu, unsigned engine_class)
{
    (void)engine_class;
    return (double)(fake_now_ns() - gpu->plugged_ns) / 1e9;
}

static long open_event(struct fake_gpu *gpu, const struct perf_event_attr *event, pid_t pid,
                       int cpu, void *group, unsigned long flags)
{
    (void)group, (void)flags;
    long error = fake_intel_check_event(gpu, event, pid, cpu);
    uint64_t id = event->config & 0xfff;
    unsigned engine_class = event->config >> 20 & 0xff;
    if (error)
        return error;
    if (fake_intel_is_rapl_event(gpu, event))
        return fake_intel_open_rapl_event(gpu, event);
    if ((id != 2 && id != 3) || fake_value(gpu, "old_guc", 0) ||
        (event->config >> 12 & 0xff) >=
            fake_intel_engine_count(gpu, (unsigned)(event->config >> 60), engine_class))
        return -ENOENT;
    return fake_intel_open_event(gpu, event, id == 2 ? fake_intel_busy_s : all_seconds,
                                 engine_class, fake_intel_chip(gpu)->engine_hz,
                                 (int)(event->config >> 60));
}

const struct fake_driver fake_xe_driver = {
    .name = "xe",
    .version_major = 1,
    .version_minor = 1,
    .plug = plug,
    .show = fake_intel_show,
    .ioctl = handle_ioctl,
    .fdinfo = write_fdinfo,
    .perf_event_open = open_event,
};

/* i915, modelled on i915_perf.c, i915_query.c and i915_pmu.c. The settings are in intel.h. */
#include "tests/fake-kernel/intel.h"

#include <errno.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <string.h>

#define KERNEL_ENOTSUPP 524
#define PROPERTY_ENGINE_CLASS 9
#define PROPERTY_ENGINE_INSTANCE 10

static const char *const class_names[] = {"rcs", "bcs", "vcs", "vecs", "ccs"};

static unsigned engine_count(const struct fake_gpu *gpu, unsigned engine_class)
{
    return fake_intel_engine_count(gpu, 0, engine_class) +
           fake_intel_engine_count(gpu, 1, engine_class);
}

static void add_pmu(struct fake_gpu *gpu)
{
    char name[32] = "i915";
    if (strcmp(gpu->address, "0000:00:02.0") != 0)
        snprintf(name, sizeof name, "i915_%.4s_%.2s_%s", gpu->address, gpu->address + 5,
                 gpu->address + 8);
    fake_intel_add_pmu(gpu, name);
    for (unsigned engine_class = 0; engine_class < GG_COUNT(class_names); engine_class++) {
        for (unsigned i = 0; i < engine_count(gpu, engine_class); i++) {
            char text[32];
            snprintf(text, sizeof text, "config=0x%x\n", I915_PMU_ENGINE_BUSY(engine_class, i));
            fake_add_file(gpu, text, "/sys/bus/event_source/devices/%s/events/%s%u-busy", name,
                          class_names[engine_class], i);
        }
    }
}

static void plug(struct fake_gpu *gpu)
{
    for (unsigned gt = 0; gt <= fake_intel_has_media_gt(gpu); gt++) {
        char folder[48];
        snprintf(folder, sizeof folder, "drm/%s/gt/gt%u", gpu->card, gt);
        fake_add_live_file(gpu, "clock", "%s/rps_act_freq_mhz", folder);
        fake_add_live_file(gpu, gt ? "idle1" : "idle0", "%s/rc6_residency_ms", folder);
        fake_add_live_file(gpu, "throttled", "%s/throttle_reason_status", folder);
        for (size_t i = 0; i < GG_COUNT(fake_intel_throttle_reasons); i++) {
            const char *reason = fake_intel_throttle_reasons[i];
            fake_add_live_file(gpu, reason, "%s/throttle_reason_%s", folder, reason);
        }
        fake_add_file(gpu, "1100\n", "%s/rps_cur_freq_mhz", folder);
        fake_add_file(gpu, "300\n", "%s/rps_min_freq_mhz", folder);
        fake_add_file(gpu, "1300\n", "%s/rps_max_freq_mhz", folder);
        fake_add_file(gpu, "1300\n", "%s/rps_RP0_freq_mhz", folder);
    }
    fake_add_file(gpu, "", "drm/%s/metrics/none", gpu->card);
    fake_remove_file(gpu, "drm/%s/metrics/none", gpu->card);
    fake_add_file(gpu, fake_text(gpu, "paranoid", "1"), "/proc/sys/dev/i915/perf_stream_paranoid");
    fake_add_file(gpu, "100000\n", "/proc/sys/dev/i915/oa_max_sample_rate");
    add_pmu(gpu);
    fake_intel_add_power(gpu);
}

static unsigned perf_revision(const struct fake_gpu *gpu)
{
    return (unsigned)fake_value(gpu, "perf_revision", 7);
}

static long get_parameter(struct fake_gpu *gpu, struct drm_i915_getparam *request)
{
    const unsigned values[][2] = {
        {I915_PARAM_CHIPSET_ID, gpu->device_id},
        {I915_PARAM_REVISION, gpu->revision},
        {I915_PARAM_CS_TIMESTAMP_FREQUENCY, fake_intel_chip(gpu)->engine_hz},
        {I915_PARAM_PERF_REVISION, perf_revision(gpu)},
        {57, perf_revision(gpu) >= 6 ? fake_intel_chip(gpu)->oa_hz : 0},
    };
    for (size_t i = 0; i < GG_COUNT(values); i++) {
        if (values[i][0] == (unsigned)request->param &&
            (values[i][1] || request->param == I915_PARAM_REVISION)) {
            *request->value = (int)values[i][1];
            return 0;
        }
    }
    return -EINVAL;
}

static void set_bits(uint8_t *bytes, unsigned count)
{
    for (unsigned bit = 0; bit < count; bit++)
        bytes[bit / 8] |= (uint8_t)(1 << bit % 8);
}

/* Each slice has room for one more subslice, which is fused off. */
static int32_t query_topology(const struct fake_intel_chip *chip, struct drm_i915_query_item *item)
{
    struct drm_i915_query_topology_info info = {
        .max_slices = (uint16_t)chip->slices,
        .max_subslices = (uint16_t)(chip->subslices + 1),
        .max_eus_per_subslice = (uint16_t)chip->eus,
        .subslice_offset = 1,
        .subslice_stride = (uint16_t)(chip->subslices / 8 + 1),
        .eu_stride = (uint16_t)((chip->eus + 7) / 8),
    };
    info.eu_offset = (uint16_t)(1 + chip->slices * info.subslice_stride);
    size_t size = sizeof info + info.eu_offset + chip->slices * info.max_subslices * info.eu_stride;
    if (item->length == 0)
        return (int32_t)size;
    if (item->length < (int32_t)size || item->flags)
        return -EINVAL;
    uint8_t *answer = memset((void *)(uintptr_t)item->data_ptr, 0, size);
    uint8_t *masks = mempcpy(answer, &info, sizeof info);
    set_bits(masks, chip->slices);
    for (size_t slice = 0; slice < chip->slices; slice++) {
        set_bits(masks + 1 + slice * info.subslice_stride, chip->subslices);
        for (size_t i = 0; i < chip->subslices; i++)
            set_bits(masks + info.eu_offset + (slice * info.max_subslices + i) * info.eu_stride,
                     chip->eus);
    }
    return (int32_t)size;
}

/* System memory always looks free, and so does video memory without CAP_PERFMON. */
static int32_t query_regions(const struct fake_gpu *gpu, struct drm_i915_query_item *item)
{
    uint64_t used = fake_value(gpu, "capable", 0) ? fake_intel_vram_used_bytes(gpu) : 0;
    const struct drm_i915_memory_region_info regions[] = {
        {{I915_MEMORY_CLASS_SYSTEM, 0},
         .probed_size = UINT64_C(16) << 30,
         .unallocated_size = UINT64_C(16) << 30},
        {{I915_MEMORY_CLASS_DEVICE, 0},
         .probed_size = FAKE_INTEL_VRAM_BYTES,
         .unallocated_size = FAKE_INTEL_VRAM_BYTES - used},
    };
    uint32_t count = 1U + fake_intel_is_discrete(gpu);
    struct drm_i915_query_memory_regions *answer = (void *)(uintptr_t)item->data_ptr;
    int32_t size = (int32_t)(sizeof *answer + count * sizeof *regions);
    if (item->length == 0)
        return size;
    if (item->length < size || item->flags || answer->num_regions || answer->rsvd[0] ||
        answer->rsvd[1] || answer->rsvd[2])
        return -EINVAL;
    answer->num_regions = count;
    memcpy(answer->regions, regions, count * sizeof *regions);
    return size;
}

static long query(struct fake_gpu *gpu, const struct drm_i915_query *request)
{
    struct drm_i915_query_item *items = (void *)(uintptr_t)request->items_ptr;
    for (size_t i = 0; i < request->num_items; i++) {
        if (items[i].query_id == DRM_I915_QUERY_TOPOLOGY_INFO)
            items[i].length = query_topology(fake_intel_chip(gpu), &items[i]);
        else if (items[i].query_id == DRM_I915_QUERY_MEMORY_REGIONS)
            items[i].length = query_regions(gpu, &items[i]);
        else
            items[i].length = -EINVAL;
    }
    return request->flags ? -EINVAL : 0;
}

static long read_register(struct fake_gpu *gpu, struct drm_i915_reg_read *request)
{
    if ((request->offset & ~(uint64_t)I915_REG_READ_8B_WA) != 0x2358)
        return -EINVAL;
    request->val = fake_intel_engine_ticks(gpu, fake_now_ns());
    return 0;
}

static long get_context_parameter(struct fake_gpu *gpu, struct drm_i915_gem_context_param *request)
{
    const struct fake_intel_chip *chip = fake_intel_chip(gpu);
    struct drm_i915_gem_context_param_sseu *sseu = (void *)(uintptr_t)request->value;
    if (request->param != I915_CONTEXT_PARAM_SSEU || request->size < sizeof *sseu || sseu->flags ||
        sseu->rsvd)
        return -EINVAL;
    sseu->slice_mask = (UINT64_C(1) << chip->slices) - 1;
    sseu->subslice_mask = (UINT64_C(1) << chip->subslices) - 1;
    sseu->min_eus_per_subslice = sseu->max_eus_per_subslice = (uint16_t)chip->eus;
    return 0;
}

static long add_config(struct fake_gpu *gpu, const struct drm_i915_perf_oa_config *request)
{
    struct fake_oa_config config = {0};
    if (!fake_oa_is_allowed(gpu))
        return -EACCES;
    if (!(request->n_mux_regs | request->n_boolean_regs | request->n_flex_regs) ||
        !fake_oa_add_writes(gpu, &config, FAKE_OA_MUX, request->mux_regs_ptr,
                            request->n_mux_regs) ||
        !fake_oa_add_writes(gpu, &config, FAKE_OA_BOOLEAN, request->boolean_regs_ptr,
                            request->n_boolean_regs) ||
        !fake_oa_add_writes(gpu, &config, FAKE_OA_FLEX, request->flex_regs_ptr,
                            request->n_flex_regs))
        return -EINVAL;
    return fake_oa_add_config(gpu, &config, request->uuid);
}

static size_t put_header(uint8_t *buffer, uint32_t type, size_t payload)
{
    struct drm_i915_perf_record_header header = {type, 0, (uint16_t)(sizeof header + payload)};
    memcpy(buffer, &header, sizeof header);
    return header.size;
}

/* As in the kernel, a read returns only the reports up to the poll timer's last tick. */
static long read_stream(struct fake_gpu *gpu, void *state, void *bytes, size_t size)
{
    struct fake_oa_stream *stream = state;
    uint8_t *buffer = bytes;
    size_t header = sizeof(struct drm_i915_perf_record_header);
    size_t report = fake_oa_report_size(gpu, stream);
    if (!stream->is_enabled)
        return -EIO;
    if (size < header + report)
        return -ENOSPC;
    size_t length = 0;
    unsigned status = fake_oa_take_status(gpu, stream);
    if (status & FAKE_OA_OVERFLOW) {
        length += put_header(buffer, DRM_I915_PERF_RECORD_OA_BUFFER_LOST, 0);
        fake_oa_enable(gpu, stream);
    } else if (status & FAKE_OA_REPORT_LOST) {
        length += put_header(buffer, DRM_I915_PERF_RECORD_OA_REPORT_LOST, 0);
    }
    uint64_t until_ns = fake_now_ns() / stream->poll_ns * stream->poll_ns;
    while (length + header + report <= size &&
           fake_oa_take_report(gpu, stream, until_ns, buffer + length + header))
        length += put_header(buffer + length, DRM_I915_PERF_RECORD_SAMPLE, report);
    return length ? (long)length : -EAGAIN;
}

static long stream_ioctl(struct fake_gpu *gpu, void *state, unsigned long request, void *argument)
{
    (void)argument;
    struct fake_oa_stream *stream = state;
    if (request == I915_PERF_IOCTL_ENABLE && !stream->is_enabled)
        fake_oa_enable(gpu, stream);
    if (request == I915_PERF_IOCTL_DISABLE)
        stream->is_enabled = false;
    return request == I915_PERF_IOCTL_ENABLE || request == I915_PERF_IOCTL_DISABLE ? 0 : -EINVAL;
}

static long open_stream(struct fake_gpu *gpu, const struct drm_i915_perf_open_param *request)
{
    static const struct fake_stream_type type = {read_stream, stream_ioctl, fake_oa_ready_ns,
                                                 fake_intel_close_stream, true};
    static const unsigned since_revision[] = {99, 1, 1, 1, 1, 1, 3, 4, 5, 6, 6};
    uint64_t values[GG_COUNT(since_revision)] = {[DRM_I915_PERF_PROP_POLL_OA_PERIOD] = 5000000};
    unsigned given = 0;
    const uint64_t *pairs = (const uint64_t *)(uintptr_t)request->properties_ptr;
    for (size_t i = 0; i < request->num_properties; i++) {
        uint64_t id = pairs[2 * i];
        if (id >= GG_COUNT(values) || since_revision[id] > perf_revision(gpu))
            return -EINVAL;
        values[id] = pairs[2 * i + 1];
        given |= 1U << id;
    }
    const struct fake_intel_chip *chip = fake_intel_chip(gpu);
    const struct drm_i915_gem_context_param_sseu *sseu =
        (void *)(uintptr_t)values[DRM_I915_PERF_PROP_GLOBAL_SSEU];
    uint64_t exponent = values[DRM_I915_PERF_PROP_OA_EXPONENT];
    uint64_t engine_class = values[PROPERTY_ENGINE_CLASS];
    bool is_media = engine_class == I915_ENGINE_CLASS_VIDEO && chip->version >= 1270;
    uint64_t format = is_media ? 14 : chip->version < 800 ? 5 : chip->version < 1255 ? 10 : 12;
    if (request->flags & ~7U || exponent > 31 ||
        values[DRM_I915_PERF_PROP_POLL_OA_PERIOD] < 100000 ||
        (given >> PROPERTY_ENGINE_CLASS & 1) != (given >> PROPERTY_ENGINE_INSTANCE & 1) ||
        (engine_class && !is_media) || values[DRM_I915_PERF_PROP_OA_FORMAT] != format)
        return -EINVAL;
    if (sseu && chip->version >= 1255)
        return -ENODEV;
    if (given >> DRM_I915_PERF_PROP_CTX_HANDLE & 1)
        return -ENOENT;
    long max_hz = fake_file_number(gpu, "/proc/sys/dev/i915/oa_max_sample_rate", 0);
    if (!fake_oa_is_allowed(gpu) || ((long)((uint64_t)chip->oa_hz >> (exponent + 1)) > max_hz &&
                                     !fake_value(gpu, "capable", 0)))
        return -EACCES;
    const struct fake_oa_config *config =
        fake_oa_find_config(gpu, values[DRM_I915_PERF_PROP_OA_METRICS_SET]);
    if (!config || !values[DRM_I915_PERF_PROP_SAMPLE_OA] || (sseu && !sseu->subslice_mask))
        return -EINVAL;
    struct fake_oa_stream stream = {
        .config = *config,
        .is_media = is_media,
        .halves_eus = chip->version == 1100 && !sseu,
        .period_ticks = UINT64_C(2) << exponent,
        .poll_ns = values[DRM_I915_PERF_PROP_POLL_OA_PERIOD],
    };
    int flags = (request->flags & I915_PERF_FLAG_FD_CLOEXEC ? O_CLOEXEC : 0) |
                (request->flags & I915_PERF_FLAG_FD_NONBLOCK ? O_NONBLOCK : 0);
    return fake_intel_open_stream(gpu, &type, &stream, !(request->flags & I915_PERF_FLAG_DISABLED),
                                  flags);
}

static long handle_ioctl(struct fake_gpu *gpu, unsigned long request, void *argument)
{
    bool has_oa = !fake_value(gpu, "no_oa", 0);
    switch ((uint32_t)request) {
    case DRM_IOCTL_I915_GETPARAM:
        return get_parameter(gpu, argument);
    case DRM_IOCTL_I915_QUERY:
        return query(gpu, argument);
    case DRM_IOCTL_I915_REG_READ:
        return read_register(gpu, argument);
    case DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM:
        return get_context_parameter(gpu, argument);
    case DRM_IOCTL_I915_PERF_ADD_CONFIG:
        return has_oa ? add_config(gpu, argument) : -KERNEL_ENOTSUPP;
    case DRM_IOCTL_I915_PERF_REMOVE_CONFIG:
        return has_oa ? fake_oa_remove_config(gpu, *(uint64_t *)argument) : -KERNEL_ENOTSUPP;
    case DRM_IOCTL_I915_PERF_OPEN:
        return has_oa ? open_stream(gpu, argument) : -KERNEL_ENOTSUPP;
    default:
        return -EINVAL;
    }
}

static void write_fdinfo(struct fake_gpu *gpu, FILE *page)
{
    fprintf(page, "drm-total-system0:\t64 MiB\ndrm-resident-system0:\t64 MiB\n");
    if (fake_intel_is_discrete(gpu))
        fprintf(page, "drm-total-local0:\t900 MiB\ndrm-resident-local0:\t900 MiB\n");
    fprintf(page, "drm-engine-render:\t%.0f ns\n", 1e9 * fake_intel_busy_s(gpu, 0));
    fprintf(page, "drm-engine-copy:\t%.0f ns\n", 1e9 * fake_intel_busy_s(gpu, 1));
}

static long open_event(struct fake_gpu *gpu, const struct perf_event_attr *event, pid_t pid,
                       int cpu, void *group, unsigned long flags)
{
    (void)group, (void)flags;
    long error = fake_intel_check_event(gpu, event, pid, cpu);
    unsigned engine_class = (unsigned)(event->config >> I915_PMU_CLASS_SHIFT);
    if (error)
        return error;
    if (fake_intel_is_rapl_event(gpu, event))
        return fake_intel_open_rapl_event(gpu, event);
    if (event->config & 0xf || (event->config >> 4 & 0xff) >= engine_count(gpu, engine_class))
        return -ENODEV;
    return fake_intel_open_event(gpu, event, fake_intel_busy_s, engine_class, 1e9, -1);
}

const struct fake_driver fake_i915_driver = {
    .name = "i915",
    .version_major = 1,
    .version_minor = 6,
    .plug = plug,
    .show = fake_intel_show,
    .ioctl = handle_ioctl,
    .fdinfo = write_fdinfo,
    .perf_event_open = open_event,
};

/* OA through i915's perf interface. */
#include "backends/intel/oa-driver.h"
#include "backends/intel/query.h"

#include <errno.h>
#include <i915_drm.h>

/* Newer than the i915_drm.h of Debian 12. */
#define PARAM_OA_TIMESTAMP_FREQUENCY 57
#define PROPERTY_ENGINE_CLASS 9
#define PROPERTY_ENGINE_INSTANCE 10

#define REVISION_WITH_GLOBAL_SSEU 4
#define REVISION_WITH_MEDIA 7
#define RENDER_TIMESTAMP_REGISTER 0x2358

/* 0 if the driver does not know the parameter. */
static uint32_t get_parameter(struct gg_oa_device *device, int id)
{
    int value = 0;
    struct drm_i915_getparam request = {.param = id, .value = &value};
    int result = gg_io_ioctl(device->io, device->node, DRM_IOCTL_I915_GETPARAM, &request, &value,
                             sizeof value, "i915 parameter %d", id);
    return result < 0 || value < 0 ? 0 : (uint32_t)value;
}

static bool bit_at(const uint8_t *bytes, size_t size, size_t offset, size_t bit)
{
    return offset + bit / 8 < size && (bytes[offset + bit / 8] >> bit % 8 & 1);
}

/* From Alchemist on the kernel shows one slice, whose mask is already laid out as we need it. */
bool gg_i915_parse_topology(struct gg_oa_hardware *hardware, const uint8_t *result, size_t size)
{
    struct drm_i915_query_topology_info info;
    if (size < sizeof info)
        return false;
    memcpy(&info, result, sizeof info);
    const uint8_t *masks = result + sizeof info;
    size -= sizeof info;
    hardware->subslice_mask = 0;
    hardware->eus = 0;
    for (size_t slice = 0; slice < GG_MIN(info.max_slices, 64U); slice++) {
        for (size_t subslice = 0; subslice < GG_MIN(info.max_subslices, 64U); subslice++) {
            size_t bit = slice * hardware->platform->slice_stride + subslice;
            if (bit >= 64 || !bit_at(masks, size, 0, slice) ||
                !bit_at(masks, size, info.subslice_offset + slice * info.subslice_stride, subslice))
                continue;
            hardware->subslice_mask |= UINT64_C(1) << bit;
            size_t eus = info.eu_offset + (slice * info.max_subslices + subslice) * info.eu_stride;
            for (size_t eu = 0; eu < info.max_eus_per_subslice; eu++)
                hardware->eus += bit_at(masks, size, eus, eu);
        }
    }
    return hardware->eus > 0;
}

static bool describe(struct gg_oa_device *device)
{
    uint8_t result[1024] = {0};
    ssize_t size = gg_i915_query(device->io, device->node, DRM_I915_QUERY_TOPOLOGY_INFO, "topology",
                                 result, sizeof result);
    if (size < 0)
        return false;
    uint32_t engine_hz = get_parameter(device, I915_PARAM_CS_TIMESTAMP_FREQUENCY);
    uint32_t unit_hz = get_parameter(device, PARAM_OA_TIMESTAMP_FREQUENCY);
    struct gg_oa_unit_info unit = {
        .exists = true,
        .timestamp_hz = unit_hz ? unit_hz : engine_hz,
        .engine_hz = engine_hz,
    };
    device->units[GG_OA_RENDER_UNIT] = unit;
    if (device->hardware.platform->version >= 1270 &&
        get_parameter(device, I915_PARAM_PERF_REVISION) >= REVISION_WITH_MEDIA)
        device->units[GG_OA_FIRST_MEDIA_UNIT] = unit;
    device->hardware.revision = (uint8_t)get_parameter(device, I915_PARAM_REVISION);
    errno = EINVAL;
    return engine_hz && gg_i915_parse_topology(&device->hardware, result, (size_t)size);
}

static int add_config(struct gg_oa_device *device, const struct gg_oa_program *program)
{
    const uint32_t *counts = program->counts;
    struct drm_i915_perf_oa_config config = {
        .n_mux_regs = counts[GG_OA_MUX],
        .n_boolean_regs = counts[GG_OA_BOOLEAN],
        .n_flex_regs = counts[GG_OA_FLEX],
        .mux_regs_ptr = (uintptr_t)program->writes,
        .boolean_regs_ptr = (uintptr_t)&program->writes[counts[GG_OA_MUX]],
        .flex_regs_ptr = (uintptr_t)&program->writes[counts[GG_OA_MUX] + counts[GG_OA_BOOLEAN]],
    };
    memcpy(config.uuid, program->uuid, sizeof config.uuid);
    return gg_io_ioctl(device->io, device->node, DRM_IOCTL_I915_PERF_ADD_CONFIG, &config, NULL, 0,
                       "i915 add config");
}

static bool remove_config(struct gg_oa_device *device, uint64_t id)
{
    return gg_io_ioctl(device->io, device->node, DRM_IOCTL_I915_PERF_REMOVE_CONFIG, &id, NULL, 0,
                       "i915 remove config %s", id == UINT64_MAX ? "none" : "ours") == 0;
}

/* On Ice Lake, opening a stream powers off half of the EUs for every program, unless it is given a
 * context's default slice, subslice and EU (SSEU) configuration. */
static bool get_default_sseu(struct gg_oa_device *device,
                             struct drm_i915_gem_context_param_sseu *sseu)
{
    struct drm_i915_gem_context_param request = {
        .size = sizeof *sseu,
        .param = I915_CONTEXT_PARAM_SSEU,
        .value = (uintptr_t)sseu,
    };
    if (get_parameter(device, I915_PARAM_PERF_REVISION) < REVISION_WITH_GLOBAL_SSEU) {
        errno = EOPNOTSUPP;
        return false;
    }
    return gg_io_ioctl(device->io, device->node, DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM, &request,
                       sseu, sizeof *sseu, "i915 default sseu") == 0;
}

static int open_stream(struct gg_oa_device *device, unsigned unit, uint64_t config_id,
                       const struct gg_oa_layout *layout, unsigned exponent)
{
    struct property {
        uint64_t id, value;
    } properties[7] = {
        {DRM_I915_PERF_PROP_SAMPLE_OA, 1},
        {DRM_I915_PERF_PROP_OA_METRICS_SET, config_id},
        {DRM_I915_PERF_PROP_OA_FORMAT, layout->i915_format},
        {DRM_I915_PERF_PROP_OA_EXPONENT, exponent},
    };
    uint32_t count = 4;
    struct drm_i915_gem_context_param_sseu sseu = {0};
    if (device->hardware.platform->version == 1100) {
        if (!get_default_sseu(device, &sseu))
            return -1;
        properties[count++] = (struct property){DRM_I915_PERF_PROP_GLOBAL_SSEU, (uintptr_t)&sseu};
    }
    if (unit != GG_OA_RENDER_UNIT) {
        properties[count++] = (struct property){PROPERTY_ENGINE_CLASS, I915_ENGINE_CLASS_VIDEO};
        properties[count++] = (struct property){PROPERTY_ENGINE_INSTANCE, 0};
    }
    struct drm_i915_perf_open_param request = {
        .flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK,
        .num_properties = count,
        .properties_ptr = (uintptr_t)properties,
    };
    return gg_io_ioctl(device->io, device->node, DRM_IOCTL_I915_PERF_OPEN, &request, NULL, 0,
                       "i915 open stream");
}

static ssize_t read_stream(struct gg_oa_device *device, int stream,
                           const struct gg_oa_layout *layout, uint8_t *buffer, size_t size,
                           const struct gg_oa_callbacks *callbacks)
{
    ssize_t length = gg_oa_read_bytes(device->io, stream, buffer, size);
    struct drm_i915_perf_record_header header;
    for (ssize_t at = 0; at < length; at += header.size) {
        header.size = 0;
        memcpy(&header, buffer + at, GG_MIN(sizeof header, (size_t)(length - at)));
        if (header.size < sizeof header || header.size > length - at ||
            (header.type == DRM_I915_PERF_RECORD_SAMPLE &&
             header.size != sizeof header + layout->size)) {
            errno = EBADMSG;
            return -1;
        }
        if (header.type == DRM_I915_PERF_RECORD_SAMPLE)
            callbacks->report(callbacks->context, buffer + at + sizeof header);
        else if (header.type == DRM_I915_PERF_RECORD_OA_REPORT_LOST)
            callbacks->reports_lost(callbacks->context);
        else if (header.type == DRM_I915_PERF_RECORD_OA_BUFFER_LOST)
            callbacks->overflowed(callbacks->context);
    }
    return length;
}

static ssize_t query_clock(void *context, void *reply, size_t size)
{
    const struct gg_oa_device *device = context;
    struct drm_i915_reg_read request = {.offset = RENDER_TIMESTAMP_REGISTER | I915_REG_READ_8B_WA};
    uint64_t before = gpugauge_now_ns();
    if (gg_oa_ioctl(device->node, DRM_IOCTL_I915_REG_READ, &request) < 0)
        return -1;
    uint64_t half = (gpugauge_now_ns() - before) / 2;
    *(struct gg_oa_clock_pair *)reply = (struct gg_oa_clock_pair){request.val, before + half, half};
    return (ssize_t)size;
}

static bool read_clock(struct gg_oa_device *device, unsigned unit, struct gg_oa_clock_pair *pair)
{
    (void)unit;
    return gg_io_query(device->io, query_clock, device, pair, sizeof *pair, "i915 clock") ==
           (ssize_t)sizeof *pair;
}

const struct gg_oa_driver gg_oa_i915 = {
    .name = "i915",
    .paranoid_sysctl = "perf_stream_paranoid",
    .describe = describe,
    .add_config = add_config,
    .remove_config = remove_config,
    .open_stream = open_stream,
    .read_stream = read_stream,
    .read_clock = read_clock,
};

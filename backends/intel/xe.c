/* OA through xe's observation interface. */
#include "backends/intel/oa-driver.h"
#include "backends/intel/query.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>

#define READ_ATTEMPTS 4

struct query_result {
    size_t size;
    _Alignas(uint64_t) uint8_t bytes[4096];
};

static bool query(struct gg_oa_device *device, enum gg_xe_query_id id, struct query_result *result)
{
    *result = (struct query_result){0};
    ssize_t size = gg_xe_query(device->io, device->node, id, result->bytes, sizeof result->bytes);
    result->size = size < 0 ? 0 : (size_t)size;
    return size >= 0;
}

/* Copies the item at *at and steps past it. False at the end of the result. */
static bool read_item(const struct query_result *result, size_t *at, void *item, size_t size)
{
    if (*at > result->size || size > result->size - *at)
        return false;
    memcpy(item, result->bytes + *at, size);
    *at += size;
    return true;
}

static void read_topology(struct gg_oa_hardware *hardware, const struct query_result *result)
{
    uint64_t masks[GG_XE_TOPOLOGY_SIMD16_EUS_PER_DSS + 1] = {0};
    struct gg_xe_topology record;
    for (size_t at = 0; read_item(result, &at, &record, sizeof record); at += record.mask_size) {
        size_t mask_at = at;
        if (record.gt == 0 && record.type < GG_COUNT(masks))
            read_item(result, &mask_at, &masks[record.type],
                      GG_MIN(record.mask_size, sizeof masks[0]));
    }
    uint64_t eus = masks[GG_XE_TOPOLOGY_EUS_PER_DSS] | masks[GG_XE_TOPOLOGY_SIMD16_EUS_PER_DSS];
    hardware->subslice_mask =
        masks[GG_XE_TOPOLOGY_GEOMETRY_DSS] | masks[GG_XE_TOPOLOGY_COMPUTE_DSS];
    hardware->eus =
        (uint32_t)(__builtin_popcountll(hardware->subslice_mask) * __builtin_popcountll(eus));
    hardware->l3_bank_mask = masks[GG_XE_TOPOLOGY_L3_BANKS];
}

static void read_units(struct gg_oa_device *device, const struct query_result *result)
{
    unsigned next_media = GG_OA_FIRST_MEDIA_UNIT;
    struct gg_xe_oa_unit unit;
    for (size_t at = GG_XE_UNITS_START; read_item(result, &at, &unit, sizeof unit);) {
        struct gg_xe_engine_id engine = {0};
        for (uint64_t i = 0; i < unit.engine_count; i++) {
            struct gg_xe_engine_id next;
            if (!read_item(result, &at, &next, sizeof next))
                return;
            engine = i == 0 ? next : engine;
        }
        bool media = unit.type == GG_XE_UNIT_OAM || unit.type == GG_XE_UNIT_OAM_SAG;
        unsigned index = media ? next_media++ : GG_OA_RENDER_UNIT;
        if ((!media && unit.type != GG_XE_UNIT_OAG) || index >= GG_OA_UNITS ||
            device->units[index].exists)
            continue;
        device->units[index] = (struct gg_oa_unit_info){
            true, unit.id, unit.timestamp_hz, 0, engine.engine_class, engine.instance, engine.gt};
        /* The first media unit may have no engine, and then borrows the clock of the second. */
        struct gg_oa_unit_info *first = &device->units[GG_OA_FIRST_MEDIA_UNIT];
        if (media && first->gt == 0) {
            first->engine_class = engine.engine_class;
            first->engine_instance = engine.instance;
            first->gt = engine.gt;
        }
    }
}

static void read_gts(struct gg_oa_device *device, const struct query_result *result)
{
    struct gg_xe_gt gt;
    for (size_t at = GG_XE_LIST_START; read_item(result, &at, &gt, sizeof gt);) {
        for (size_t i = 0; i < GG_OA_UNITS; i++) {
            if (device->units[i].gt == gt.id)
                device->units[i].engine_hz = gt.reference_hz;
        }
    }
}

static void read_engines(struct gg_oa_hardware *hardware, const struct query_result *result)
{
    struct gg_xe_engine engine;
    for (size_t at = GG_XE_LIST_START; read_item(result, &at, &engine, sizeof engine);)
        hardware->compute_engines +=
            engine.id.engine_class == GG_XE_ENGINE_CLASS_COMPUTE && engine.id.gt == 0;
}

static bool describe(struct gg_oa_device *device)
{
    struct query_result result;
    if (!query(device, GG_XE_QUERY_OA_UNITS, &result))
        return false;
    read_units(device, &result);
    if (!query(device, GG_XE_QUERY_GT_LIST, &result))
        return false;
    read_gts(device, &result);
    if (!query(device, GG_XE_QUERY_TOPOLOGY, &result))
        return false;
    read_topology(&device->hardware, &result);
    if (!query(device, GG_XE_QUERY_ENGINES, &result))
        return false;
    read_engines(&device->hardware, &result);
    if (!query(device, GG_XE_QUERY_CONFIG, &result))
        return false;
    device->hardware.revision = result.bytes[GG_XE_LIST_START + 2];
    return true;
}

static int observe(struct gg_oa_device *device, enum gg_xe_operation operation,
                   const void *parameter, const char *what)
{
    struct gg_xe_observation request = {.operation = operation, .parameter = (uintptr_t)parameter};
    return gg_io_ioctl(device->io, device->node, GG_XE_IOCTL_OBSERVATION, &request, NULL, 0,
                       "xe %s", what);
}

static int add_config(struct gg_oa_device *device, const struct gg_oa_program *program)
{
    struct gg_xe_oa_config config = {
        .write_count = program->write_count,
        .writes = (uintptr_t)program->writes,
    };
    memcpy(config.uuid, program->uuid, sizeof config.uuid);
    return observe(device, GG_XE_ADD_CONFIG, &config, "add config");
}

static bool remove_config(struct gg_oa_device *device, uint64_t id)
{
    return observe(device, GG_XE_REMOVE_CONFIG, &id,
                   id == UINT64_MAX ? "remove config none" : "remove config ours") == 0;
}

/* xe has no flags for a new stream, so a child that is started before this call inherits it. */
static ssize_t set_nonblocking(void *context, void *reply, size_t size)
{
    (void)reply, (void)size;
    int stream = *(const int *)context;
    return fcntl(stream, F_SETFD, FD_CLOEXEC) < 0 ? -1 : fcntl(stream, F_SETFL, O_NONBLOCK);
}

static int open_stream(struct gg_oa_device *device, unsigned unit, uint64_t config_id,
                       const struct gg_oa_layout *layout, unsigned exponent)
{
    struct gg_xe_property chain[] = {
        {.id = GG_XE_PROPERTY_UNIT, .value = device->units[unit].id},
        {.id = GG_XE_PROPERTY_SAMPLE, .value = 1},
        {.id = GG_XE_PROPERTY_CONFIG, .value = config_id},
        {.id = GG_XE_PROPERTY_FORMAT, .value = layout->xe_format},
        {.id = GG_XE_PROPERTY_EXPONENT, .value = exponent},
    };
    for (size_t i = 1; i < GG_COUNT(chain); i++)
        chain[i - 1].next = (uintptr_t)&chain[i];
    int stream = observe(device, GG_XE_OPEN_STREAM, chain, "open stream");
    if (stream >= 0 && gg_io_query(device->io, set_nonblocking, &stream, NULL, 0, "xe fcntl") < 0) {
        gg_io_close(device->io, stream);
        return -1;
    }
    return stream;
}

/* After an overflow the ring holds old and new reports mixed. Unlike i915, xe leaves it to us to
 * empty it by a restart. */
static bool handle_status(struct gg_oa_device *device, int stream,
                          const struct gg_oa_callbacks *callbacks)
{
    struct gg_xe_stream_status status = {0};
    if (gg_io_ioctl(device->io, stream, GG_XE_STREAM_STATUS, &status, &status, sizeof status,
                    "xe stream status") < 0)
        return false;
    if (status.bits & GG_XE_REPORT_LOST)
        callbacks->reports_lost(callbacks->context);
    if (!(status.bits & GG_XE_BUFFER_OVERFLOW))
        return true;
    callbacks->overflowed(callbacks->context);
    return gg_io_ioctl(device->io, stream, GG_XE_STREAM_DISABLE, NULL, NULL, 0, "xe disable") ==
               0 &&
           gg_io_ioctl(device->io, stream, GG_XE_STREAM_ENABLE, NULL, NULL, 0, "xe enable") == 0;
}

/* While any status bit is set, even that of a wrapped counter, read() fails with EIO and returns no
 * reports. The bit may be set again by the next period, so retry at once. */
static ssize_t read_past_status(struct gg_oa_device *device, int stream, uint8_t *buffer,
                                size_t size, const struct gg_oa_callbacks *callbacks)
{
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        ssize_t length = gg_oa_read_bytes(device->io, stream, buffer, size);
        if (length >= 0 || errno != EIO || !handle_status(device, stream, callbacks))
            return length;
    }
    return 0;
}

static ssize_t read_stream(struct gg_oa_device *device, int stream,
                           const struct gg_oa_layout *layout, uint8_t *buffer, size_t size,
                           const struct gg_oa_callbacks *callbacks)
{
    ssize_t length = read_past_status(device, stream, buffer, size, callbacks);
    if (length < 0)
        return -1;
    if ((size_t)length % layout->size) {
        errno = EBADMSG;
        return -1;
    }
    for (size_t at = 0; at < (size_t)length; at += layout->size)
        callbacks->report(callbacks->context, buffer + at);
    return length;
}

static bool read_clock(struct gg_oa_device *device, unsigned unit, struct gg_oa_clock_pair *pair)
{
    const struct gg_oa_unit_info *info = &device->units[unit];
    struct gg_xe_engine_cycles cycles = {
        .engine = {info->engine_class, info->engine_instance, info->gt, 0},
        .clock_id = CLOCK_MONOTONIC,
    };
    struct gg_xe_query request = {
        .id = GG_XE_QUERY_ENGINE_CYCLES,
        .size = sizeof cycles,
        .data = (uintptr_t)&cycles,
    };
    if (gg_io_ioctl(device->io, device->node, GG_XE_IOCTL_QUERY, &request, &cycles, sizeof cycles,
                    "xe clock") < 0)
        return false;
    uint64_t half = cycles.took_ns / 2;
    *pair = (struct gg_oa_clock_pair){cycles.cycles, cycles.began_ns + half, half};
    return true;
}

const struct gg_oa_driver gg_oa_xe = {
    .name = "xe",
    .paranoid_sysctl = "observation_paranoid",
    .describe = describe,
    .add_config = add_config,
    .remove_config = remove_config,
    .open_stream = open_stream,
    .read_stream = read_stream,
    .read_clock = read_clock,
};

/* Starts and stops an OA stream, and leaves nothing behind in the kernel. */
#include "backends/intel/oa-stream.h"

#include <errno.h>

static int64_t find_loaded_config(const struct gg_oa_stream *stream)
{
    int64_t id;
    return gg_io_read_integer(stream->source->io, &id, "/sys/class/drm/%s/metrics/%s/id",
                              stream->source->gpu->card, stream->program->uuid)
               ? id
               : -1;
}

static unsigned choose_exponent(uint64_t timestamp_hz)
{
    unsigned exponent = 1;
    while (exponent < 30 && (UINT64_C(4) << exponent) <= timestamp_hz * GG_OA_REPORT_NS / GG_SECOND)
        exponent++;
    return exponent;
}

bool gg_oa_stream_open(struct gg_oa_stream *stream, enum gg_oa_step *step)
{
    struct gg_oa_device *device = stream->device;
    const struct gg_oa_driver *driver = device->driver;
    uint64_t timestamp_hz = device->units[stream->program->unit].timestamp_hz;
    unsigned exponent = choose_exponent(timestamp_hz);

    *step = GG_OA_STEP_CONFIG;
    int64_t id = driver->add_config(device, stream->program);
    bool is_ours = id >= 0;
    if (!is_ours && errno != EADDRINUSE)
        return false;
    if (!is_ours && (id = find_loaded_config(stream)) < 0) {
        errno = EAGAIN;
        return false;
    }

    *step = GG_OA_STEP_OPEN;
    stream->file =
        driver->open_stream(device, stream->program->unit, (uint64_t)id, stream->layout, exponent);
    int error = errno;
    if (stream->file >= 0)
        gg_forcewake_hold(&stream->forcewake, stream->source->gpu,
                          stream->program->unit == GG_OA_RENDER_UNIT ? GG_INTEL_GRAPHICS_GT
                                                                     : GG_INTEL_MEDIA_GT);
    if (is_ours) {
        /* The stream has its own reference, so remove the config now: a crash cannot leak it. */
        driver->remove_config(device, (uint64_t)id);
    } else if (find_loaded_config(stream) != id) {
        /* The config's owner has removed it, and the id may now belong to a different config. */
        gg_oa_stream_close(stream);
        error = EAGAIN;
    }

    stream->period_ticks = UINT32_C(2) << exponent;
    gg_oa_clock_init(&stream->clock, timestamp_hz);
    errno = error;
    return stream->file >= 0;
}

void gg_oa_stream_close(struct gg_oa_stream *stream)
{
    gg_io_close(stream->source->io, stream->file);
    gg_forcewake_release(&stream->forcewake);
    stream->file = -1;
    stream->has_previous = false;
    stream->gap = NULL;
    stream->fault = NULL;
    stream->behind_since_ns = 0;
}

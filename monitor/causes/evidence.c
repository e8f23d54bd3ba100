#include "monitor/causes/evidence.h"

#include "common/base/number.h"
#include "common/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct gg_figure gg_figure(double number)
{
    struct gg_figure figure;
    gg_format_number(number < 10 ? round(number * 10) / 10 : round(number), figure.text,
                     sizeof figure.text);
    return figure;
}

void gg_evidence_add(struct gg_stutter *stutter, const char *format, ...)
{
    const size_t length = strlen(stutter->evidence);
    va_list arguments;
    va_start(arguments, format);
    if (!gg_vappend(stutter->evidence, sizeof stutter->evidence, format, arguments))
        stutter->evidence[length] = '\0';
    va_end(arguments);
}

void gg_evidence_add_calls(struct gg_stutter *stutter, const struct gg_call_total *calls,
                           const char *thread)
{
    static const struct {
        const char *object;   /* what the calls count */
        const char *activity; /* for calls that made nothing */
    } words[GG_CALL_KINDS] = {
        [GG_CALL_PIPELINE] = {"pipeline", "making pipelines"},
        [GG_CALL_SHADER] = {"shader", "waiting for shaders"},
        [GG_CALL_PROGRAM] = {"program", "waiting for programs"},
        [GG_CALL_FIRST_DRAW] = {NULL, "first draws with new programs"},
        [GG_CALL_MEMORY] = {"allocation", "freeing or binding memory"},
        [GG_CALL_BUFFER] = {"buffer", "making buffers"},
        [GG_CALL_TEXTURE] = {"texture", "making textures"},
        [GG_CALL_GPU_WAIT] = {NULL, "waiting for the GPU"},
    };
    const char *object = words[calls->longest_kind].object;
    if (object && calls->count)
        gg_evidence_add(stutter, "%" PRIu64 " %s%s", calls->count, object, gg_plural(calls->count));
    else
        gg_evidence_add(stutter, "%s", words[calls->longest_kind].activity);
    const double mib = (double)calls->bytes / 1048576;
    if (mib >= 0.1)
        gg_evidence_add(stutter, " of %s MiB", gg_figure(mib).text);
    gg_evidence_add(stutter, " took %s ms on %s", gg_figure(calls->ms).text, thread);
}

void gg_evidence_add_gpu(struct gg_stutter *stutter, const struct gg_gpu_work *gpu)
{
    gg_evidence_add(stutter, "%s ms of GPU work (usually %s)", gg_figure(gpu->ms).text,
                    gg_figure(gpu->usual_ms).text);
    if (gpu->frames_earlier)
        gg_evidence_add(stutter, " submitted %" PRIu32 " frame%s earlier", gpu->frames_earlier,
                        gg_plural(gpu->frames_earlier));
}

void gg_evidence_add_faults(struct gg_stutter *stutter, const struct gg_own_thread *thread,
                            double ms)
{
    const uint64_t major = (uint64_t)thread->used[GG_MAJOR_FAULTS];
    const uint64_t minor = (uint64_t)thread->used[GG_MINOR_FAULTS];
    if (major)
        gg_evidence_add(stutter, "%" PRIu64 " major fault%s and ", major, gg_plural(major));
    if (major && thread->used[GG_READ_MIB] >= 0.1)
        gg_evidence_add(stutter, "%s MiB read", gg_figure(thread->used[GG_READ_MIB]).text);
    else
        gg_evidence_add(stutter, "%" PRIu64 " minor fault%s", minor, gg_plural(minor));
    gg_evidence_add(stutter, " took %s ms on %s", gg_figure(ms).text, thread->name);
}

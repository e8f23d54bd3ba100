/* What drivers and firmware answer: directly, and through every backend by way of a recording. */
#include "backends/amd/table.h"
#include "backends/core/io-intercept.h"
#include "backends/drm/usage.h"
#include "backends/intel/oa-driver.h"
#include "backends/intel/oa-report.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <stdlib.h>

FUZZ(gpu_metrics)
{
    /* Navi 21, Van Gogh, Renoir, Phoenix, Strix Point and MI300 each have rules of their own. */
    static const uint16_t chips[] = {0x73bf, 0x163f, 0x1636, 0x15bf, 0x150e, 0x74a1};
    struct gg_amd_table table, previous = {0};
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        if (gg_amd_decode_table(input.bytes, input.size, chips[i], 0, &table) != GG_AMD_DECODED)
            continue;
        gg_amd_decode_throttling(&table, i % 2 ? &previous : NULL, 110);
        for (size_t quantity = 0; quantity < GG_AMD_QUANTITY_COUNT; quantity++)
            EXPECT(!isinf(table.values[quantity]));
        EXPECT(!(table.values[GG_AMD_GPU_POWER] < 0 || table.values[GG_AMD_CLOCK] < 0));
        EXPECT(!(table.values[GG_AMD_LOAD] < 0 || table.values[GG_AMD_LOAD] > 100));
        previous = table;
    }
}

FUZZ(fdinfo)
{
    char *text = fuzz_text(input);
    struct gg_drm_usage usage;
    gg_drm_usage_parse(text, &usage);
    free(text);
    EXPECT(usage.engine_count <= GG_MAX_ENGINES);
    for (size_t i = 0; i < usage.engine_count; i++)
        EXPECT(usage.engines[i].capacity >= 1 &&
               gg_drm_usage_engine(&usage, usage.engines[i].name) == &usage.engines[i]);
}

struct stream {
    struct gg_io_interceptor interceptor; /* first */
    struct fuzz_input input;
    const struct gg_oa_layout *layout;
    const uint8_t *previous;
    uint64_t totals[GG_OA_SLOTS];
};

static void answer(struct gg_io_interceptor *interceptor, struct gg_io *io,
                   struct gg_io_reply *reply)
{
    (void)io;
    const struct stream *stream = (struct stream *)interceptor;
    reply->bytes = stream->input.bytes;
    reply->length = stream->input.size;
}

static void on_report(void *context, const uint8_t *report)
{
    struct stream *stream = context;
    const struct gg_oa_layout *layout = stream->layout;
    memset(stream->totals, 0, sizeof stream->totals);
    layout->accumulate(stream->totals, stream->previous ? stream->previous : report, report);
    for (size_t slot = 0; slot < GG_OA_SLOTS; slot++)
        EXPECT(!stream->totals[slot] || (stream->previous && gg_oa_layout_has(layout, slot)));
    if (stream->previous)
        EXPECT((uint32_t)stream->totals[GG_OA_TICKS] ==
               gg_oa_timestamp(layout, report) - gg_oa_timestamp(layout, stream->previous));
    stream->previous = report;
}

static void on_loss(void *context)
{
    ((struct stream *)context)->previous = NULL;
}

FUZZ(oa_reports)
{
    static const uint16_t versions[] = {750, 800, 1255, 2000};
    const uint64_t choice = fuzz_take(&input, 1);
    const struct gg_intel_platform platform = {.version = versions[choice % 4]};
    struct stream stream = {.interceptor.replay = answer,
                            .input = input,
                            .layout = gg_oa_layout_of(&platform, choice & 4)};
    const struct gg_oa_callbacks callbacks = {on_report, on_loss, on_loss, &stream};
    struct gg_oa_device device = {.io = &(struct gg_io){0}};
    device.hardware.platform = gg_intel_find_platform(choice & 16 ? 0x1616 : 0x9a49);
    /* No larger than the reply, so that a read past its end is seen. */
    uint8_t *buffer = malloc(GG_MAX(input.size, 1));
    gg_io_set_interceptor(&stream.interceptor);
    (choice & 8 ? &gg_oa_xe : &gg_oa_i915)
        ->read_stream(&device, -1, stream.layout, buffer, input.size, &callbacks);
    gg_io_set_interceptor(NULL);
    free(buffer);
    gg_i915_parse_topology(&device.hardware, input.bytes, input.size);
}

FUZZ(recording)
{
    fuzz_write("own.recording", input);
    if (input.size % 2 == 0)
        fuzz_command(&gg_command_sample, "sample --replay own.recording");
    else if (input.size % 4 == 1)
        fuzz_command(&gg_command_probe, "probe --all --replay own.recording");
    else if (fuzz_command(&gg_command_probe, "probe --json --replay own.recording") == 0)
        EXPECT(fuzz_output_is_json());
    EXPECT(fuzz_output_is_plain());
}

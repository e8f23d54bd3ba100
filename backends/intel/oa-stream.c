#include "backends/intel/oa-stream.h"

/* Unless the driver announced a loss, reports may be this many periods apart. No counter wraps
 * twice in that time. */
#define MAX_PERIODS_APART 16
#define REPORT_TIMEOUT_NS (250 * GG_MILLISECOND)
#define CLOCK_SLACK_NS (5 * GG_MILLISECOND)
#define MAX_CLOCKS_PER_NS 10
#define CLOCK_ATTEMPTS 3
/* Enough to empty the kernel's 16 MiB ring. */
#define MAX_READS 512
/* After this many busy clocks, a counter group that has not moved is taken to be broken. */
#define MIN_BUSY_CLOCKS UINT64_C(100000000)

static const char LOST[] = "the GPU lost some OA reports";
static const char OVERFLOWED[] = "the kernel's OA buffer overflowed";
static const char CLOCK_JUMPED[] = "the GPU's clock jumped, as after a system suspend";
static const char RESET[] = "the OA counters were reset";
static const char BAD_TIMESTAMPS[] = "the times in the OA reports do not match the GPU's clock";
static const char NO_REPORTS[] = "the OA unit sends no reports";

void gg_oa_stream_commit(struct gg_oa_stream *stream, uint64_t end_ns)
{
    stream->committed_ns = GG_MAX(end_ns, stream->committed_ns + 1);
    gg_source_commit(stream->source, stream->committed_ns);
}

static void commit_gap(struct gg_oa_stream *stream, uint64_t end_ns)
{
    gg_source_absent(stream->source, GG_ALL_COUNTERS, GPUGAUGE_GAP, NULL, "%s", stream->gap);
    gg_oa_stream_commit(stream, end_ns);
}

/* A counter that the config failed to start stays at zero. So a zero is trusted only once some
 * counter of the same group has moved. */
static void set_counters(struct gg_oa_stream *stream)
{
    const struct gg_oa_program *program = stream->program;
    for (size_t slot = GG_OA_A; slot < GG_OA_SLOTS; slot++)
        stream->group_has_moved[program->group_of[slot]] |= stream->totals[slot] != 0;
    if (program->busy_slot < GG_OA_SLOTS)
        stream->busy_clocks += stream->totals[program->busy_slot];

    for (size_t slot = 0; slot < GG_OA_SLOTS; slot++) {
        if (!gg_source_wants(stream->source, slot) || !gg_oa_layout_has(stream->layout, slot))
            continue;
        if (slot < GG_OA_A || stream->group_has_moved[program->group_of[slot]])
            gg_source_set(stream->source, slot, (double)stream->totals[slot]);
        else if (stream->busy_clocks >= MIN_BUSY_CLOCKS)
            gg_source_absent(stream->source, slot, GPUGAUGE_FAILED,
                             "use one of Intel's own sets: gpugauge metrics import --help",
                             "this OA counter has not moved although the GPU has been busy");
        else
            gg_source_absent(stream->source, slot, GPUGAUGE_NOT_SAMPLED, NULL,
                             "this OA counter has not moved yet: the GPU is idle, or it does not "
                             "count under this config");
    }
}

/* Returns why the growth from the previous report cannot be trusted, or NULL. */
static const char *add_report(struct gg_oa_stream *stream, const uint8_t *report)
{
    uint64_t *totals = stream->totals;
    uint64_t ticks_before = totals[GG_OA_TICKS];
    stream->layout->accumulate(totals, stream->previous, report);
    uint64_t period = stream->period_ticks;
    if (totals[GG_OA_TICKS] - ticks_before >
        (stream->loses_reports ? period + period / 2 : period * MAX_PERIODS_APART))
        return LOST;
    double max_ns = (double)(totals[GG_OA_TICKS] + period) * stream->clock.nominal_tick_ns;
    return (double)totals[GG_OA_CLOCKS] > max_ns * MAX_CLOCKS_PER_NS ? RESET : NULL;
}

static void end_sample(struct gg_oa_stream *stream, uint32_t timestamp, bool is_first)
{
    uint64_t end_ns = gg_oa_clock_to_ns(&stream->clock, timestamp);
    if (end_ns > stream->now_ns)
        stream->now_ns = gg_io_now_ns(stream->source->io);
    if (end_ns > stream->now_ns + CLOCK_SLACK_NS ||
        end_ns + CLOCK_SLACK_NS < stream->committed_ns) {
        stream->gap = BAD_TIMESTAMPS;
        return;
    }
    end_ns = GG_MIN(end_ns, stream->now_ns);
    if (stream->gap) {
        commit_gap(stream, end_ns);
        stream->gap = NULL;
        return;
    }
    if (is_first)
        gg_source_absent(stream->source, GG_ALL_COUNTERS, GPUGAUGE_NOT_SAMPLED, NULL,
                         "the OA stream was starting");
    else
        set_counters(stream);
    gg_oa_stream_commit(stream, end_ns);
}

static void on_report(void *context, const uint8_t *report)
{
    struct gg_oa_stream *stream = context;
    const struct gg_oa_layout *layout = stream->layout;
    /* On Xe2, reports of different causes disagree slightly about the clock. */
    if (layout->has_pec && !gg_oa_is_periodic(report))
        return;
    bool is_first = !stream->has_previous;
    const char *problem = is_first ? NULL : add_report(stream, report);
    if (problem && !stream->gap)
        stream->gap = problem;
    memcpy(stream->previous, report, layout->size);
    stream->has_previous = true;

    /* Context switches add reports, up to thousands a second. Merge those into one sample. */
    if (!is_first && !stream->gap && stream->totals[GG_OA_TICKS] < stream->period_ticks * 3 / 4)
        return;
    end_sample(stream, gg_oa_timestamp(layout, report), is_first);
    memset(stream->totals, 0, sizeof stream->totals);
}

/* From now on, add_report finds losses by the timestamps. The flag stays set, since Haswell
 * announces only its first loss. */
static void on_reports_lost(void *context)
{
    ((struct gg_oa_stream *)context)->loses_reports = true;
}

static void on_overflow(void *context)
{
    struct gg_oa_stream *stream = context;
    stream->has_previous = false;
    stream->gap = OVERFLOWED;
}

static bool update_clock(struct gg_oa_stream *stream)
{
    struct gg_oa_device *device = stream->device;
    unsigned unit = stream->program->unit;
    struct gg_oa_clock_pair best = {.uncertainty_ns = UINT64_MAX};
    for (int attempt = 0; attempt < CLOCK_ATTEMPTS; attempt++) {
        struct gg_oa_clock_pair pair;
        if (!device->driver->read_clock(device, unit, &pair))
            return false;
        if (pair.uncertainty_ns < best.uncertainty_ns)
            best = pair;
    }
    /* The engine's clock is the unit's, divided by a power of two. */
    const struct gg_oa_unit_info *info = &device->units[unit];
    best.ticks *= (info->timestamp_hz + info->engine_hz / 2) / info->engine_hz;
    if (!gg_oa_clock_add_pair(&stream->clock, best))
        stream->fault = CLOCK_JUMPED;
    return !stream->fault;
}

/* Neither driver restores the unit after a system suspend or a GPU reset, and reports just stop.
 * One empty read is not enough evidence, since it may follow an overflow. */
static void check_report_timeout(struct gg_oa_stream *stream, uint64_t now_ns)
{
    if (now_ns <= stream->committed_ns + REPORT_TIMEOUT_NS) {
        stream->behind_since_ns = 0;
    } else if (!stream->behind_since_ns) {
        stream->behind_since_ns = now_ns;
    } else if (now_ns > stream->behind_since_ns + REPORT_TIMEOUT_NS / 2) {
        stream->fault = stream->gap ? stream->gap : NO_REPORTS;
    }
}

bool gg_oa_stream_drain(struct gg_oa_stream *stream)
{
    uint64_t began_ns = gg_io_now_ns(stream->source->io);
    stream->now_ns = began_ns;
    if (gg_oa_clock_wants_pair(&stream->clock, began_ns) && !update_clock(stream))
        return false;

    const struct gg_oa_callbacks callbacks = {on_report, on_reports_lost, on_overflow, stream};
    ssize_t length = sizeof stream->buffer;
    for (int i = 0; i < MAX_READS && length > (ssize_t)sizeof stream->buffer / 2; i++) {
        length =
            stream->device->driver->read_stream(stream->device, stream->file, stream->layout,
                                                stream->buffer, sizeof stream->buffer, &callbacks);
    }
    if (length < 0)
        return false;
    check_report_timeout(stream, began_ns);
    return !stream->fault;
}

/* The OA unit: counters that follow the script and the config, written in the chip's layout. */
#include "tests/fake-kernel/intel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define RING_SIZE (16 << 20)
#define REASON_TIMER (1U << 19)
#define REASON_CONTEXT_SWITCH (1U << 22)

/* What has happened since the stream was opened. */
struct work {
    const struct fake_intel_chip *chip;
    const struct fake_oa_config *config;
    double seconds, clocks, busy_clocks, pixels;
    double eu_active, eu_stall, eu_occupancy; /* clocks, summed over the EUs and their threads */
    bool is_dead, eus_are_dead;
};

static struct work work_until(const struct fake_gpu *gpu, const struct fake_oa_stream *stream,
                              uint64_t ns)
{
    const struct fake_intel_chip *chip = fake_intel_chip(gpu);
    uint64_t from = stream->opened_ns;
    double hz = 1e6 * fake_value_at(gpu, "clock_mhz", from, 1000);
    double eu_hz = hz * chip->slices * chip->subslices * chip->eus / (stream->halves_eus ? 2 : 1);
    double seconds = (double)(ns - from) / 1e9;
    const char *dead = fake_text(gpu, "dead", "none");
    return (struct work){
        .chip = chip,
        .config = &stream->config,
        .seconds = seconds,
        .clocks = hz * seconds,
        .busy_clocks = hz * fake_integral(gpu, "busy", from, ns, 0.5),
        .pixels = fake_integral(gpu, "pixels_hz", from, ns, 4e8),
        .eu_active = eu_hz * fake_integral(gpu, "eu_active", from, ns, 0.4),
        .eu_stall = eu_hz * fake_integral(gpu, "eu_stall", from, ns, 0.2),
        .eu_occupancy = eu_hz * chip->threads * fake_integral(gpu, "eu_occupancy", from, ns, 0.6),
        .is_dead = strcmp(dead, "all") == 0,
        .eus_are_dead = strcmp(dead, "eu") == 0,
    };
}

static double any_counter(const struct work *work, size_t index)
{
    return (double)(index + 1) * 1e6 * work->seconds;
}

/* A selector's three hex digits are a filter, a stage and an event. Filters 7 to 10 count a quarter
 * of the EUs. */
static double flexible_counter(const struct work *work, size_t index)
{
    uint32_t selector = work->config->flex[(index - 7) / 2] >> (index - 7) % 2 * 12 & 0xfff;
    double part = selector >> 8 >= 7 ? 0.25 : work->chip->version == 1200 ? 0 : 1;
    switch (work->eus_are_dead ? 0 : selector & 0xff) {
    case 0:
        return 0;
    case 4:
        return part * work->eu_active;
    case 5:
        return part * work->eu_stall;
    case 8:
        return part * work->eu_occupancy / 8;
    default:
        return any_counter(work, index);
    }
}

static double a_counter(const struct work *work, size_t index)
{
    bool is_haswell = work->chip->version < 800;
    /* Intel never reads them without a mux program on these chips, so assume the worst. */
    if (work->chip->version >= 1200 && work->chip->version < 1250 && !work->config->has_mux_program)
        return 0;
    if (index == (is_haswell ? 41 : 0))
        return work->busy_clocks;
    if (index == (is_haswell ? 40 : 26))
        return work->pixels / (is_haswell ? 1 : 4);
    if (!is_haswell && index >= 7 && index <= 20)
        return flexible_counter(work, index);
    return any_counter(work, index);
}

static double pec_counter(const struct work *work, size_t index)
{
    switch (work->eus_are_dead && index < 32 ? 0 : work->config->pec_events[index]) {
    case 0:
        return 0;
    case 0x5a00:
        return work->busy_clocks;
    case 0x4000:
        return work->pixels;
    case 0x604:
        return work->eu_occupancy / (work->chip->version < 3000 ? 8 : 1);
    case 0x605:
        return work->eu_active;
    case 0x606:
        return work->eu_stall;
    default:
        return any_counter(work, index);
    }
}

/* Every counter starts just short of wrapping, whatever its width. */
static uint64_t raw(const struct work *work, double count)
{
    return (work->is_dead ? 0 : (uint64_t)count) - 50000;
}

static void put(uint8_t *report, size_t offset, uint64_t value, size_t size)
{
    memcpy(report + offset, &value, size);
}

static void put_b_and_c(const struct work *work, uint8_t *report, size_t offset)
{
    for (size_t i = 0; i < 16; i++)
        put(report, offset + 4 * i, raw(work, any_counter(work, i)), 4);
}

static void put_a_counters(const struct work *work, uint8_t *report)
{
    bool has_a36 = work->chip->version >= 1255;
    for (size_t i = 0; i < 36; i++) {
        uint64_t value = raw(work, a_counter(work, i));
        put(report, 16 + 4 * i, value, 4);
        if (i < 32 && !(has_a36 && (i < 4 || (i >= 24 && i < 28))))
            put(report, 160 + i, value >> 32, 1);
    }
    if (has_a36) {
        put(report, 160, raw(work, a_counter(work, 36)), 4);
        put(report, 184, raw(work, a_counter(work, 37)), 4);
    }
}

static void write_report(const struct fake_gpu *gpu, const struct fake_oa_stream *stream,
                         uint64_t ticks, uint32_t reason, uint8_t *report)
{
    struct work work = work_until(gpu, stream, fake_intel_oa_ticks_to_ns(gpu, ticks));
    unsigned version = work.chip->version;
    size_t word = stream->is_media || version >= 2000 ? 8 : 4;
    memset(report, 0, fake_oa_report_size(gpu, stream));
    put(report, 0, version < 800 ? 1 : reason | (version == 800 ? 1U << 25 : 1U << 16), word);
    put(report, word, ticks + (uint64_t)(fake_value(gpu, "skew_s", 0) * work.chip->oa_hz), word);
    put(report, 2 * word, 0x20, word);
    put(report, 3 * word, (uint64_t)work.clocks - 50000, word);
    if (stream->is_media) {
        for (size_t i = 0; i < 8; i++)
            put(report, 32 + 4 * i, raw(&work, any_counter(&work, i)), 4);
        put_b_and_c(&work, report, 64);
    } else if (version >= 2000) {
        for (size_t i = 0; i < 64; i++)
            put(report, 32 + 8 * i, raw(&work, pec_counter(&work, i)), 8);
    } else {
        for (size_t i = 0; version < 800 && i < 45; i++)
            put(report, 12 + 4 * i, raw(&work, a_counter(&work, i)), 4);
        if (version >= 800)
            put_a_counters(&work, report);
        put_b_and_c(&work, report, 192);
    }
}

size_t fake_oa_report_size(const struct fake_gpu *gpu, const struct fake_oa_stream *stream)
{
    return stream->is_media ? 128 : fake_intel_chip(gpu)->version >= 2000 ? 576 : 256;
}

void fake_oa_enable(struct fake_gpu *gpu, struct fake_oa_stream *stream)
{
    uint64_t period = stream->period_ticks;
    stream->is_enabled = true;
    stream->next_ticks = (fake_intel_oa_ticks(gpu, fake_now_ns()) / period + 2) * period;
    stream->overflows = fake_value(gpu, "overflow", 0);
}

long fake_oa_open(struct fake_gpu *gpu, const struct fake_stream_type *type,
                  const struct fake_oa_stream *wanted, bool enabled, int flags)
{
    struct fake_oa_stream *stream = malloc(sizeof *stream);
    if (!stream)
        return -ENOMEM;
    *stream = *wanted;
    stream->opened_ns = fake_now_ns();
    stream->resets = fake_value(gpu, "resets", 0);
    if (enabled)
        fake_oa_enable(gpu, stream);
    long file = fake_stream_open(gpu, type, stream, flags, stream->is_media ? "oam" : "oag");
    fake_note(file < 0 ? "no-stream" : "oa-stream");
    if (file < 0)
        free(stream);
    return file;
}

unsigned fake_oa_take_status(struct fake_gpu *gpu, struct fake_oa_stream *stream)
{
    uint64_t now_ns = fake_now_ns();
    uint64_t next_ns = fake_intel_oa_ticks_to_ns(gpu, stream->next_ticks);
    uint64_t room_ticks = RING_SIZE / fake_oa_report_size(gpu, stream) * stream->period_ticks;
    bool was_losing = stream->was_losing;
    stream->was_losing =
        fake_integral(gpu, "lose_reports", GG_MIN(next_ns, now_ns), now_ns, 0) > 0 ||
        fake_value(gpu, "lose_reports", 0);
    unsigned status = stream->was_losing && !was_losing ? FAKE_OA_REPORT_LOST : 0;
    if (fake_value(gpu, "overflow", 0) != stream->overflows ||
        fake_intel_oa_ticks(gpu, now_ns) > stream->next_ticks + room_ticks)
        status |= FAKE_OA_OVERFLOW;
    uint64_t ticks = fake_intel_oa_ticks(gpu, now_ns);
    if (fake_value(gpu, "counters_wrap", 0) &&
        ticks / stream->period_ticks != stream->status_read_ticks / stream->period_ticks)
        status |= FAKE_OA_COUNTER_WRAPPED;
    stream->status_read_ticks = ticks;
    return status;
}

bool fake_oa_take_report(struct fake_gpu *gpu, struct fake_oa_stream *stream, uint64_t until_ns,
                         uint8_t *report)
{
    if (fake_value(gpu, "resets", 0) != stream->resets)
        return false;
    for (uint64_t ns; (ns = fake_intel_oa_ticks_to_ns(gpu, stream->next_ticks)) <= until_ns;) {
        uint64_t ticks = stream->next_ticks;
        uint64_t period = stream->period_ticks;
        bool is_periodic = ticks % period == 0;
        if (is_periodic && period > 4 && fake_value(gpu, "context_switches", 0))
            stream->next_ticks += 1 + ticks / period * 7919 % (period - 1);
        else
            stream->next_ticks += period - ticks % period;
        if (!fake_value_at(gpu, "lose_reports", ns, 0)) {
            write_report(gpu, stream, ticks, is_periodic ? REASON_TIMER : REASON_CONTEXT_SWITCH,
                         report);
            return true;
        }
    }
    return false;
}

uint64_t fake_oa_ready_ns(struct fake_gpu *gpu, void *state)
{
    const struct fake_oa_stream *stream = state;
    if (!stream->is_enabled)
        return 0;
    return (fake_intel_oa_ticks_to_ns(gpu, stream->next_ticks) / stream->poll_ns + 1) *
           stream->poll_ns;
}

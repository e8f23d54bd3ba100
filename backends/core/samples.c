#include "backends/core/samples.h"

#include <stdlib.h>
#include <string.h>

const struct gg_absence gg_not_sampled = {.status = GPUGAUGE_NOT_SAMPLED,
                                          .reason = "no sample covers this time"};
static const struct gg_absence evicted = {
    .status = GPUGAUGE_GAP, .reason = "this time lies further back than samples are kept"};
static const struct gg_absence lost = {.status = GPUGAUGE_GAP,
                                       .reason = "samples of this time were lost"};
static const struct gg_absence stale = {.status = GPUGAUGE_GAP,
                                        .reason = "the source has not answered for a while"};

static size_t sample_size(const struct gg_samples *history)
{
    return sizeof(struct gg_sample) + history->width * sizeof(struct gg_counter_value);
}

static struct gg_sample *sample_at(const struct gg_samples *history, size_t index)
{
    size_t slot = (history->oldest + index) & (history->capacity - 1);
    return (struct gg_sample *)(history->samples + slot * sample_size(history));
}

void gg_samples_finish(struct gg_samples *history)
{
    free(history->samples);
}

static bool grow(struct gg_samples *history)
{
    size_t size = sample_size(history);
    size_t capacity = history->capacity ? history->capacity * 2 : 16;
    if (capacity * size > GG_SAMPLES_MAX_BYTES ||
        (history->max_count && capacity > history->max_count))
        return false;
    char *samples = realloc(history->samples, capacity * size);
    if (!samples)
        return false;
    /* Unwrap the ring: move the samples before `oldest` to just after the old end. */
    memcpy(samples + history->capacity * size, samples, history->oldest * size);
    history->samples = samples;
    history->capacity = capacity;
    return true;
}

struct gg_sample *gg_samples_add(struct gg_samples *history, uint64_t begin_ns, uint64_t end_ns)
{
    if (history->count == history->capacity) {
        /* Ages count from the new sample's start, so that one long frame evicts no others. */
        bool needed =
            !history->count || sample_at(history, 1)->end_ns + history->keep_ns > begin_ns;
        if (!needed || !grow(history)) {
            if (!history->count)
                return NULL;
            history->oldest = (history->oldest + 1) & (history->capacity - 1);
            history->count--;
            history->has_evicted = true;
        }
    }
    struct gg_sample *sample = sample_at(history, history->count++);
    sample->begin_ns = begin_ns;
    sample->end_ns = end_ns;
    return sample;
}

/* The index of the first sample that ends after `time_ns`, which may be the count. */
static size_t first_after(const struct gg_samples *history, uint64_t time_ns)
{
    /* Each of a frame's counters is looked up in turn, so the last answer is a good guess. */
    static _Thread_local size_t guess;
    if (guess && guess < history->count && sample_at(history, guess)->end_ns > time_ns &&
        sample_at(history, guess - 1)->end_ns <= time_ns)
        return guess;
    size_t low = 0;
    for (size_t high = history->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sample_at(history, middle)->end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return guess = low;
}

static struct gg_aggregate absent(const struct gg_absence *absence)
{
    return (struct gg_aggregate){.value.absence = absence};
}

struct gg_aggregate gg_samples_prorate(const struct gg_samples *history, size_t column,
                                       struct gg_span span)
{
    size_t index = first_after(history, span.begin_ns);
    if (span.begin_ns == span.end_ns) {
        /* The first frame has zero length, but its sample still holds the work done before it. */
        const struct gg_sample *sample = index ? sample_at(history, index - 1) : NULL;
        if (sample && sample->begin_ns == span.end_ns)
            return (struct gg_aggregate){.value = sample->values[column], .samples = 1};
        return absent(&gg_not_sampled);
    }

    struct gg_aggregate aggregate = {0};
    uint64_t reached_ns = span.begin_ns;
    for (; index < history->count; index++) {
        const struct gg_sample *sample = sample_at(history, index);
        if (reached_ns == span.end_ns && sample->end_ns > span.end_ns)
            break;
        if (sample->begin_ns > reached_ns && index > 0)
            return absent(&lost);
        if (sample->begin_ns > reached_ns)
            return absent(history->has_evicted ? &evicted : &gg_not_sampled);
        if (sample->values[column].absence)
            return absent(sample->values[column].absence);
        uint64_t length_ns = sample->end_ns - sample->begin_ns;
        uint64_t inside_ns = GG_MIN(sample->end_ns, span.end_ns) - reached_ns;
        double share = inside_ns == length_ns ? 1 : (double)inside_ns / (double)length_ns;
        aggregate.value.number += sample->values[column].number * share;
        aggregate.covered_ns += length_ns;
        aggregate.samples++;
        reached_ns += inside_ns;
    }
    return reached_ns == span.end_ns ? aggregate : absent(&gg_not_sampled);
}

struct gg_aggregate gg_samples_merge(const struct gg_samples *history, size_t column,
                                     struct gg_span span, bool as_flags, uint64_t hold_ns)
{
    size_t first = first_after(history, span.begin_ns);
    size_t end = first_after(history, span.end_ns);
    if (first == 0 && history->has_evicted)
        return absent(&evicted);
    if (end == 0)
        return absent(&gg_not_sampled);
    if (first == end && span.end_ns - sample_at(history, --first)->end_ns > hold_ns)
        return absent(hold_ns ? &stale : &gg_not_sampled);

    struct gg_aggregate aggregate = {0};
    uint64_t flags = 0;
    for (size_t i = first; i < end; i++) {
        const struct gg_counter_value *value = &sample_at(history, i)->values[column];
        if (value->absence)
            continue;
        if (as_flags && value->number >= 0 && value->number < 0x1p64)
            flags |= (uint64_t)value->number;
        aggregate.value.number += value->number;
        aggregate.samples++;
    }
    if (aggregate.samples == 0)
        return absent(sample_at(history, end - 1)->values[column].absence);
    aggregate.value.number = as_flags ? (double)flags : aggregate.value.number / aggregate.samples;
    return aggregate;
}

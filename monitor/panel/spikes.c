#include "monitor/panel/spikes.h"

#include "common/base/macros.h"

#include <math.h>

/* The graph's span covers this many slots. The spare ones are for its partly covered ends. */
#define SHOWN_SLOTS (GG_SPIKE_SLOTS - 2)

static uint64_t length_of(const struct gg_spike *spike)
{
    return spike->end_ns - spike->begin_ns;
}

void gg_spikes_add(struct gg_spikes *spikes, const struct gg_frame *frame)
{
    if (frame->stutter.cause == GG_CAUSE_NONE)
        return;
    const struct gg_spike spike = {frame->begin_ns, frame->end_ns, frame->stutter.cause};
    const uint64_t slot_ns = spikes->span_ns / SHOWN_SLOTS, slot = spike.end_ns / slot_ns;
    struct gg_spike *kept = &spikes->slots[slot % GG_SPIKE_SLOTS];
    if (kept->end_ns / slot_ns != slot || length_of(&spike) > length_of(kept))
        *kept = spike;
}

/* Lists the spikes whose end the curve shows, worst first. */
static size_t find_shown(const struct gg_spikes *spikes, const struct gg_series *series,
                         const struct gg_curve *curve, const struct gg_spike **shown)
{
    size_t count = 0;
    for (size_t i = 0; i < GG_SPIKE_SLOTS; i++) {
        const struct gg_spike *spike = &spikes->slots[i];
        const int64_t last = spike->end_ns ? gg_curve_column_at(curve, series, spike->end_ns) : -1;
        if (last < 0 || last >= curve->width || isnan(curve->columns[last]))
            continue;
        size_t place = count++;
        for (; place && length_of(shown[place - 1]) < length_of(spike); place--)
            shown[place] = shown[place - 1];
        shown[place] = spike;
    }
    return count;
}

/* A label must also keep off the worse spikes themselves, or it would seem to name them. */
static bool is_crowded(const struct gg_spike_label *label, const struct gg_spike_label *others,
                       size_t count, int gap)
{
    const int end = GG_MAX(label->x + label->width, label->last + 1);
    for (const struct gg_spike_label *other = others; other < others + count; other++) {
        const int other_end = GG_MAX(other->x + other->width, other->last + 1);
        if (label->x < other_end + gap && other->x < end + gap)
            return true;
    }
    return false;
}

size_t gg_spikes_place(const struct gg_spikes *spikes, const struct gg_series *series,
                       const struct gg_curve *curve, struct gg_spike_ruler ruler,
                       struct gg_spike_label labels[GG_SPIKE_SLOTS])
{
    const struct gg_spike *shown[GG_SPIKE_SLOTS];
    const size_t shown_count = find_shown(spikes, series, curve, shown);
    struct gg_spike_label worse[GG_SPIKE_SLOTS];
    size_t count = 0;
    for (size_t i = 0; i < shown_count; i++) {
        const int64_t first = gg_curve_column_at(curve, series, shown[i]->begin_ns);
        struct gg_spike_label label = {
            .cause = shown[i]->cause,
            .width = ruler.width_of(ruler.context, shown[i]->cause),
            .first = (int)GG_MAX(first, 0),
            .last = (int)gg_curve_column_at(curve, series, shown[i]->end_ns),
        };
        /* A spike enters at the right edge, so its label goes on its left, until the left edge. */
        label.x = GG_MAX(label.first - label.width, 0);
        if (label.width <= curve->width && !is_crowded(&label, worse, i, ruler.gap))
            labels[count++] = label;
        else
            label = (struct gg_spike_label){.x = label.first, .last = label.last};
        worse[i] = label;
    }
    return count;
}

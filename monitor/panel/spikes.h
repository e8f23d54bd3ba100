/* The recent stutters, and where the frame graph labels them with their causes. */
#pragma once

#include "common/frame/frame.h"
#include "monitor/panel/series.h"

#define GG_SPIKE_SLOTS 32

struct gg_spike {
    uint64_t begin_ns, end_ns;
    enum gg_cause cause;
};

/* Each time slot keeps its worst stutter, since a slot is narrower than any label. Initialise with
 * zeros, then set `span_ns` to the time that the graph shows. */
struct gg_spikes {
    uint64_t span_ns;
    struct gg_spike slots[GG_SPIKE_SLOTS];
};

/* In columns of the curve. */
struct gg_spike_label {
    enum gg_cause cause;
    int x, width;
    int first, last; /* of the spike */
};

/* Ignores a frame that is no stutter. */
void gg_spikes_add(struct gg_spikes *spikes, const struct gg_frame *frame);

struct gg_spike_ruler {
    int (*width_of)(const void *context, enum gg_cause cause);
    const void *context;
    int gap; /* between labels */
};

/* Places labels for the spikes in the curve, worst first, and leaves out those that have no room.
 * Returns their number. */
size_t gg_spikes_place(const struct gg_spikes *spikes, const struct gg_series *series,
                       const struct gg_curve *curve, struct gg_spike_ruler ruler,
                       struct gg_spike_label labels[GG_SPIKE_SLOTS]);

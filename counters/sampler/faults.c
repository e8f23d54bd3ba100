/* Keeps a sampler off the counters that known driver faults spoil. */
#include "counters/sampler/sampler.h"

/* Of two faults that name a counter, the later one counts. */
static void unbind_counters(struct gpugauge_sampler *sampler, const struct gg_fault *fault)
{
    for (size_t i = 0; i < fault->counter_count; i++) {
        struct gg_binding *binding = &sampler->bindings[fault->counters[i]];
        if (binding->absence && !binding->fault)
            continue;
        binding->absence = &fault->absence;
        binding->fault = fault;
    }
}

static void bind_stand_in(struct gpugauge_sampler *sampler, const struct gg_fault *fault)
{
    for (size_t i = 0; fault->stand_in && i < fault->counter_count; i++) {
        struct gg_binding *binding = &sampler->bindings[fault->counters[i]];
        if (binding->fault != fault)
            continue;
        *binding = sampler->bindings[fault->stand_in->index];
        binding->fault = fault;
    }
}

void gg_sampler_apply_faults(struct gpugauge_sampler *sampler)
{
    const struct gg_index *faults = &sampler->catalog->faults;
    for (size_t i = 0; sampler->gpu && i < faults->count; i++) {
        if (gg_fault_matches(faults->items[i], sampler->gpu))
            unbind_counters(sampler, faults->items[i]);
    }
    /* Stand-ins come last, since one may have a fault of its own. */
    for (size_t i = 0; i < faults->count; i++)
        bind_stand_in(sampler, faults->items[i]);
}

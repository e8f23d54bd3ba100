#include "hud/itt/counters.h"

#include "hud/itt/recorder.h"

#include <math.h>

#define MAX_COUNTERS 4096u
#define MAX_PROBES 64u

union counter_identity {
    struct {
        uint16_t domain, name, type, used;
    };
    uint64_t key;
};

static struct counter_entry {
    _Atomic uint64_t key;
    _Atomic double value;
    struct itt_counter handle;
} counters[MAX_COUNTERS];

static struct itt_counter overflow_counter = {.our_index = -1};

struct itt_counter *gg_counter_get(uint32_t domain, uint32_t name, int type)
{
    const union counter_identity wanted = {
        {(uint16_t)domain, (uint16_t)name, (uint16_t)type, true}};
    const uint64_t start = gg_hash_step(gg_hash_step(0, wanted.key), 0);
    for (uint64_t step = 0; step < MAX_PROBES; step++) {
        struct counter_entry *counter = &counters[(start + step) % MAX_COUNTERS];
        uint64_t key = counter->key;
        if (!key && atomic_compare_exchange_strong(&counter->key, &key, wanted.key))
            key = wanted.key;
        if (key != wanted.key)
            continue;
        if (!counter->handle.our_index)
            counter->handle.our_index = counter - counters + 1;
        return &counter->handle;
    }
    return &overflow_counter;
}

static struct counter_entry *resolve(struct itt_counter *handle)
{
    struct gg_markers *markers = gg_recorder_markers();
    if (!markers || !handle)
        return NULL;
    if (!handle->our_index)
        handle->our_index = gg_counter_get(gg_name_intern(handle->domain_text),
                                           gg_name_intern(handle->text), handle->type)
                                ->our_index;
    const unsigned long index = (unsigned long)handle->our_index - 1;
    if (index < MAX_COUNTERS)
        return &counters[index];
    markers->dropped++;
    return NULL;
}

static double read_value(const void *value, int type)
{
    switch (type) {
    case ITT_U64:
        return (double)*(const uint64_t *)value;
    case ITT_S64:
        return (double)*(const int64_t *)value;
    case ITT_U32:
        return *(const uint32_t *)value;
    case ITT_S32:
        return *(const int32_t *)value;
    case ITT_U16:
        return *(const uint16_t *)value;
    case ITT_S16:
        return *(const int16_t *)value;
    case ITT_FLOAT:
        return *(const float *)value;
    case ITT_DOUBLE:
        return *(const double *)value;
    default:
        return NAN;
    }
}

void gg_counter_set(struct itt_counter *handle, const void *value)
{
    struct counter_entry *counter = value ? resolve(handle) : NULL;
    if (!counter)
        return;
    const union counter_identity identity = {.key = counter->key};
    const double number = read_value(value, identity.type);
    atomic_store_explicit(&counter->value, number, memory_order_relaxed);
    gg_record_counter(identity.domain, identity.name, number);
}

void gg_counter_add(struct itt_counter *handle, double change)
{
    struct counter_entry *counter = resolve(handle);
    if (!counter)
        return;
    const union counter_identity identity = {.key = counter->key};
    double before = counter->value;
    while (!atomic_compare_exchange_weak(&counter->value, &before, before + change))
        continue;
    gg_record_counter(identity.domain, identity.name, before + change);
}

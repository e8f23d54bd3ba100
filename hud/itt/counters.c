#include "hud/itt/counters.h"

#include "hud/itt/recorder.h"

#include <math.h>

#define COUNTER_LIMIT 4096u
#define MAX_PROBES 64u

union identity {
    struct {
        uint16_t domain, name, type, used;
    };
    uint64_t key;
};

static struct counter {
    _Atomic uint64_t key;
    _Atomic double value;
    struct itt_counter handle;
} counters[COUNTER_LIMIT];

static struct itt_counter no_room = {.our_place = -1};

struct itt_counter *gg_counter_of(uint32_t domain, uint32_t name, int type)
{
    const union identity wanted = {{(uint16_t)domain, (uint16_t)name, (uint16_t)type, true}};
    const uint64_t start = gg_hash_step(gg_hash_step(0, wanted.key), 0);
    for (uint64_t step = 0; step < MAX_PROBES; step++) {
        struct counter *counter = &counters[(start + step) % COUNTER_LIMIT];
        uint64_t key = counter->key;
        if (!key && atomic_compare_exchange_strong(&counter->key, &key, wanted.key))
            key = wanted.key;
        if (key != wanted.key)
            continue;
        if (!counter->handle.our_place)
            counter->handle.our_place = counter - counters + 1;
        return &counter->handle;
    }
    return &no_room;
}

static struct counter *resolve(struct itt_counter *handle)
{
    struct gg_markers *area = gg_recorder_area();
    if (!area || !handle)
        return NULL;
    if (!handle->our_place)
        handle->our_place =
            gg_counter_of(gg_name_of(handle->domain_text), gg_name_of(handle->text), handle->type)
                ->our_place;
    const unsigned long index = (unsigned long)handle->our_place - 1;
    if (index < COUNTER_LIMIT)
        return &counters[index];
    area->dropped++;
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
    struct counter *counter = value ? resolve(handle) : NULL;
    if (!counter)
        return;
    const union identity identity = {.key = counter->key};
    const double number = read_value(value, identity.type);
    atomic_store_explicit(&counter->value, number, memory_order_relaxed);
    gg_record_counter(identity.domain, identity.name, number);
}

void gg_counter_add(struct itt_counter *handle, double change)
{
    struct counter *counter = resolve(handle);
    if (!counter)
        return;
    const union identity identity = {.key = counter->key};
    double before = counter->value;
    while (!atomic_compare_exchange_weak(&counter->value, &before, before + change))
        continue;
    gg_record_counter(identity.domain, identity.name, before + change);
}

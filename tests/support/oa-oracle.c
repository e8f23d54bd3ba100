#include "tests/support/oa-oracle.h"

#include <dlfcn.h>
#include <string.h>

/* The library never frees its lists of registers. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libi915_perf.so\n";
}

size_t oracle_write_topology(uint8_t topology[256], unsigned slices, unsigned subslices,
                             uint32_t fused)
{
    unsigned stride = (subslices + 7) / 8;
    unsigned eu_offset = 1 + slices * stride;
    const uint16_t header[8] = {0, (uint16_t)slices, (uint16_t)subslices, 8,
                                1, (uint16_t)stride, (uint16_t)eu_offset, 1};
    memset(topology, 0, 256);
    uint8_t *masks = mempcpy(topology, header, sizeof header);
    for (unsigned i = 0; i < slices * subslices; i++) {
        if (fused >> i & 1)
            continue;
        masks[0] |= (uint8_t)(1 << i / subslices);
        masks[1 + i / subslices * stride + i % subslices / 8] |= (uint8_t)(1 << i % subslices % 8);
        masks[eu_offset + i] = 0xff;
    }
    return sizeof header + eu_offset + slices * subslices;
}

static const struct oracle_set *set_of(const struct oracle_link *link)
{
    return (const void *)((const char *)link - offsetof(struct oracle_set, link));
}

const char *oracle_open(struct oracle *oracle, uint16_t device_id, uint8_t revision,
                        uint64_t timestamp_hz, const uint8_t *topology)
{
    *oracle = (struct oracle){0};
    void *library = dlopen("libi915_perf.so.1.5", RTLD_NOW | RTLD_NODELETE);
    if (!library)
        return "libi915_perf 1.5, from intel-gpu-tools, is not installed";
    struct oracle_device *(*create)(uint32_t, uint32_t, uint64_t, uint64_t, uint64_t,
                                    const void *) = dlsym(library, "intel_perf_for_devinfo");
    oracle->accumulate = dlsym(library, "intel_perf_accumulate_reports");
    oracle->destroy = dlsym(library, "intel_perf_free");
    dlclose(library);
    if (!create || !oracle->accumulate || !oracle->destroy)
        return "libi915_perf is not that of intel-gpu-tools 1.27";
    oracle->device = create(device_id, revision, timestamp_hz, 300000000, 1300000000, topology);
    if (!oracle->device)
        return "libi915_perf does not know the device";
    const struct oracle_set *first = set_of(oracle->device->sets.next);
    return first->counters[1].set == first ? NULL
                                           : "libi915_perf is not that of intel-gpu-tools 1.27";
}

void oracle_close(struct oracle *oracle)
{
    if (oracle->device)
        oracle->destroy(oracle->device);
    oracle->device = NULL;
}

const struct oracle_set *oracle_find_set(const struct oracle *oracle, const char *symbol)
{
    const struct oracle_link *head = &oracle->device->sets;
    for (const struct oracle_link *link = head->next; link != head; link = link->next) {
        if (strcmp(set_of(link)->symbol, symbol) == 0)
            return set_of(link);
    }
    return NULL;
}

const struct oracle_counter *oracle_find_counter(const struct oracle_set *set, const char *symbol)
{
    for (int i = 0; i < set->counter_count; i++) {
        if (strcmp(set->counters[i].symbol, symbol) == 0)
            return &set->counters[i];
    }
    return NULL;
}

double oracle_read(const struct oracle *oracle, const struct oracle_counter *counter,
                   uint64_t totals[ORACLE_TOTALS])
{
    if (counter->storage == 2 || counter->storage == 3)
        return counter->read.real(oracle->device, counter->set, totals);
    return (double)counter->read.whole(oracle->device, counter->set, totals);
}

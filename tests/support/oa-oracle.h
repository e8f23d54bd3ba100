/* Intel's own decoder, libi915_perf from intel-gpu-tools 1.27. Debian ships no header for it, and
 * later versions lay these structures out differently. */
#pragma once

#include "common/base/macros.h"

struct oracle_link {
    struct oracle_link *previous, *next;
};

struct oracle_device {
    void *unused[2];
    struct oracle_link sets;
};

struct oracle_set {
    const char *name, *symbol, *uuid;
    const struct oracle_counter *counters;
    int counter_count;
    uint64_t id;
    int unused[8];
    struct oracle_writes {
        const uint32_t *pairs;
        uint32_t count;
    } boolean, mux, flex;
    struct oracle_link link;
};

struct oracle_counter {
    const struct oracle_set *set;
    const char *name, *symbol, *description;
    int storage, type, unit;
    void *maximum;
    union {
        uint64_t (*whole)(const struct oracle_device *, const struct oracle_set *, uint64_t *);
        double (*real)(const struct oracle_device *, const struct oracle_set *, uint64_t *);
    } read;
    struct oracle_link link;
};

#define ORACLE_TOTALS 64
#define ORACLE_RECORD_HEADER 8

struct oracle {
    struct oracle_device *device;
    /* Takes i915's records, with their headers, and overwrites `growth`. */
    void (*accumulate)(uint64_t growth[ORACLE_TOTALS], const struct oracle_device *device,
                       const struct oracle_set *set, const void *before, const void *after);
    void (*destroy)(struct oracle_device *device);
};

/* Writes what i915's topology query gives for slices of `subslices`, with 8 EUs in each. Bit N of
 * `fused` removes the Nth subslice. Returns the size. */
size_t oracle_write_topology(uint8_t topology[256], unsigned slices, unsigned subslices,
                             uint32_t fused);

/* Returns why Intel's decoder cannot be used, or NULL. */
const char *oracle_open(struct oracle *oracle, uint16_t device_id, uint8_t revision,
                        uint64_t timestamp_hz, const uint8_t *topology);
void oracle_close(struct oracle *oracle);
/* These give NULL for what it does not know, or what the GPU lacks. */
const struct oracle_set *oracle_find_set(const struct oracle *oracle, const char *symbol);
const struct oracle_counter *oracle_find_counter(const struct oracle_set *set, const char *symbol);
double oracle_read(const struct oracle *oracle, const struct oracle_counter *counter,
                   uint64_t totals[ORACLE_TOTALS]);

/* One DRM client's usage, as /proc/PID/fdinfo/N gives it (the kernel's drm-usage-stats). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GG_MAX_ENGINES 16

struct gg_engine_usage {
    char name[24];
    uint64_t busy_ns;
    uint64_t cycles;
    uint64_t total_cycles; /* where it is given, the engine is timed in cycles */
    uint64_t capacity;     /* how many such engines share the name; at least 1 */
    bool is_timed;
};

enum gg_memory_region {
    GG_REGION_VRAM,
    GG_REGION_SYSTEM,
    GG_REGION_COUNT
};

struct gg_drm_usage {
    char driver[32];
    char pci_address[16]; /* or empty */
    uint64_t client_id;
    struct gg_engine_usage engines[GG_MAX_ENGINES];
    size_t engine_count;
    uint64_t resident_bytes[GG_REGION_COUNT];
    bool has_region[GG_REGION_COUNT];
};

/* Modifies `text`. False if it has no client id. Malformed lines are skipped. */
bool gg_drm_usage_parse(char *text, struct gg_drm_usage *usage);
/* NULL if there is none of that name. */
const struct gg_engine_usage *gg_drm_usage_engine(const struct gg_drm_usage *usage,
                                                  const char *name);

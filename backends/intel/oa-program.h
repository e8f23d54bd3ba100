/* A [config] section, resolved for one GPU: the register writes that choose what OA counts. */
#pragma once

#include "backends/intel/oa-counters.h"

#define GG_OA_MAX_WRITES 4096
#define GG_OA_UUID_LENGTH 36

/* In the order that the drivers write them. */
enum gg_oa_list {
    GG_OA_MUX,
    GG_OA_BOOLEAN,
    GG_OA_FLEX,
    GG_OA_LISTS
};

/* The media engines have up to three units of their own. */
enum gg_oa_unit {
    GG_OA_RENDER_UNIT,
    GG_OA_FIRST_MEDIA_UNIT,
    GG_OA_UNITS = 4
};

struct gg_oa_program {
    struct gg_oa_write {
        uint32_t address;
        uint32_t value;
    } writes[GG_OA_MAX_WRITES];
    uint32_t counts[GG_OA_LISTS];
    uint32_t write_count;
    unsigned unit;
    char uuid[GG_OA_UUID_LENGTH + 1]; /* a hash of the writes */

    /* Counters that work or fail together share a group number. Group 0 holds all the others. */
    uint8_t group_of[GG_OA_SLOTS];
    size_t busy_slot; /* counts the clocks in which the GPU works; GG_OA_SLOTS if none does */
};

/* Whether this GPU meets the config's `chipset` and `require` lines. An unknown result passes. */
bool gg_oa_config_matches(const struct gg_config *config, const struct gg_oa_hardware *hardware);
/* False for a faulty config, with the cause in gpugauge_last_error(). */
bool gg_oa_program_build(struct gg_oa_program *program, const struct gg_config *config,
                         const struct gg_oa_hardware *hardware);

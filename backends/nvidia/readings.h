/* Sources whose counters each take one NVML call, described by a table. */
#pragma once

#include "backends/nvidia/nvml.h"

#define GG_NVML_MAX_READINGS 4

enum gg_nvml_signature {
    GG_NVML_REPLY,     /* (device, reply) */
    GG_NVML_NUMBER,    /* (device, number, reply) */
    GG_NVML_STRUCTURE, /* (device, reply), where the reply's first word is set to the number */
    GG_NVML_PAIR,      /* (device, reply, unused) */
    GG_NVML_FIELD,     /* the field with this number */
};

struct gg_nvml_variant {
    const char *symbol;
    enum gg_nvml_signature signature;
    uint32_t number;
    size_t offset; /* in the reply */
    bool is_wide;  /* 64 bits, not 32 */
};

struct gg_nvml_reading {
    const char *what;                   /* for messages */
    double per_unit;                    /* NVML's value for one unit of the counter */
    double max;                         /* a larger value means "no value" */
    struct gg_nvml_variant variants[2]; /* the newer first */
    bool is_never_zero;
};

struct gg_nvml_readings {
    struct gg_nvml nvml; /* must be first: see nvml.h */
    const struct gg_nvml_reading *table;
    size_t chosen_variant[GG_NVML_MAX_READINGS];
};

/* `table` has a row for each counter. */
void gg_nvml_open_readings(struct gg_source *source, const struct gg_nvml_reading *table);
void gg_nvml_read_readings(struct gg_source *source);

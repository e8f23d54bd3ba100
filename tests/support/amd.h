/* For the tests of the AMD backend. */
#pragma once

#include "tests/support/fake-kernel.h"
#include "tests/support/table.h"

#define AMD_NAVI21 0x73bf

struct amd_table {
    json_t *fields;
    size_t size;
    uint8_t bytes[4096];
};

/* A gpu_metrics table of ones, laid out as the kernel's own header has it. */
struct amd_table *amd_table_create(unsigned format, unsigned revision);
/* Sets a field, or an array's first element. False if this revision lacks it. */
bool amd_table_set(struct amd_table *table, const char *field, uint64_t value);
/* Returns the setting that makes a fake GPU give this table. */
char *amd_table_setting(const struct amd_table *table);

/* Starts the fake kernel with one amdgpu GPU. */
int amd_start(uint16_t device_id, const char *settings);
/* The settings that make the fake GPU describe itself as a real one did: "navi21". */
char *amd_real_chip(const char *name);
/* One row of `gpugauge sample`. */
struct table *amd_sample(const char *arguments, ...) GG_PRINTF(1, 2);
/* A member of what `gpugauge probe` says of the first GPU's metric, or "". */
const char *amd_probe(const char *metric, const char *member);

/* For the tests of the Intel backend. */
#pragma once

#include "tests/support/fake-kernel.h"
#include "tests/support/table.h"

#define INTEL_TIGER_LAKE 0x9a49
#define INTEL_B580 0xe20b

/* Starts the fake kernel with one GPU, whose OA unit is open to all unless `settings` say more. */
int intel_start(const char *driver, uint16_t device_id, const char *settings);
/* The first row of `gpugauge sample` in which the last metric has a value. */
struct table *intel_sample(const char *arguments);
/* A member of what `gpugauge probe` says of the first GPU's metric, or "". */
const char *intel_probe(const char *metric, const char *member);

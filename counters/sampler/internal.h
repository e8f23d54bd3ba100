/* The calls beyond the public API that recording and replaying a sampler need. */
#pragma once

#include "backends/core/runner.h"

/* What the sampler was set up with, apart from its metrics. */
struct gg_sampler_setup {
    const struct gpugauge_gpu *gpu; /* may be NULL */
    int32_t pid;
    uint64_t history_ns;
};

struct gg_sampler_setup gg_sampler_get_setup(const struct gpugauge_sampler *sampler);
/* Iterates over the runners of a prepared sampler. NULL past the end. */
struct gg_runner *gg_sampler_runner_at(const struct gpugauge_sampler *sampler, size_t index);
/* Like gpugauge_sampler_start, but starts no thread: the caller steps the runners itself. */
int gg_sampler_start_without_threads(struct gpugauge_sampler *sampler);

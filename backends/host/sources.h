/* The host's CPUs and memory, and the game's use of them. */
#pragma once

#include "backends/core/source.h"

#define GG_HOST_VERIFIED "a live kernel"

extern const struct gg_source_type gg_cpu_source;
extern const struct gg_source_type gg_cpufreq_source;
extern const struct gg_source_type gg_cputemp_source;
extern const struct gg_source_type gg_ram_source;
extern const struct gg_source_type gg_process_source;

/* The number of CPUs that are online, or 0 if it is not known. */
size_t gg_count_cpus(struct gg_io *io);
/* A "Key: 123 kB" line of /proc, in bytes, or NaN. */
double gg_find_bytes(const char *text, const char *key);

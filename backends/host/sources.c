#include "backends/host/sources.h"

const struct gg_source_type *const gg_host_sources[] = {
    &gg_cpu_source, &gg_cpufreq_source, &gg_cputemp_source,
    &gg_ram_source, &gg_process_source, NULL,
};

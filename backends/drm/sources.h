/* Sources that work with any kernel driver. */
#pragma once

#include "backends/core/source.h"

extern const struct gg_source_type gg_hwmon_source;
extern const struct gg_source_type gg_hwmon_power_source;
extern const struct gg_source_type gg_hwmon_ceiling_source;
extern const struct gg_source_type gg_devfreq_source;
extern const struct gg_source_type gg_pcie_source;
extern const struct gg_source_type gg_fdinfo_source;
extern const struct gg_source_type gg_clients_source;

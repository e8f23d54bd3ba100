#include "backends/drm/sources.h"

const struct gg_source_type *const gg_drm_sources[] = {
    &gg_hwmon_source, &gg_hwmon_power_source, &gg_hwmon_ceiling_source, &gg_devfreq_source,
    &gg_pcie_source,  &gg_fdinfo_source,      &gg_clients_source,       NULL,
};

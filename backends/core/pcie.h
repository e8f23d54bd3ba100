/* A GPU's PCIe link. Arc and newer Radeon cards hold a switch of their own, and their chip reports
 * only its link to that switch; the link that matters is the one to the slot. */
#pragma once

#include "backends/core/gpu.h"

struct gg_pcie_port {
    const char *path; /* appended to the GPU's folder */
    bool is_certain;  /* false in a snapshot that lacks the devices above the GPU */
};

struct gg_pcie_link {
    double speed_gt_s;
    double lanes;
};

struct gg_pcie_port gg_pcie_find_port(const struct gpugauge_gpu *gpu, struct gg_io *io);
/* `which` is "current" or "max". This wakes a sleeping GPU. False if there is no link. */
bool gg_pcie_read_link(const struct gpugauge_gpu *gpu, struct gg_io *io, struct gg_pcie_port port,
                       const char *which, struct gg_pcie_link *link);

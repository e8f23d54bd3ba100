/* The state of the link between a graphics card and its slot. */
#include "backends/core/pcie.h"
#include "backends/drm/sources.h"

enum {
    SPEED,
    LANES,
    COUNTER_COUNT
};

static const struct gg_counter counters[COUNTER_COUNT] = {
    [SPEED] = {.name = "pcie.speed_gt_s"},
    [LANES] = {.name = "pcie.lanes"},
};

static bool applies(const struct gpugauge_gpu *gpu)
{
    return gpu->device_path[0] && gpu->pci_address[0];
}

static void read_link(struct gg_source *source)
{
    const struct gg_pcie_port *port = source->state;
    struct gg_pcie_link link;
    if (gg_pcie_read_link(source->gpu, source->io, *port, "current", &link)) {
        gg_source_set(source, SPEED, link.speed_gt_s);
        gg_source_set(source, LANES, link.lanes);
    } else {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
                         "this GPU reports no PCIe link");
    }
}

static void open_link(struct gg_source *source)
{
    struct gg_pcie_port *port = source->state;
    *port = gg_pcie_find_port(source->gpu, source->io);
    if (port->is_certain)
        read_link(source);
    else
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
                         "the snapshot lacks the PCIe ports above the GPU");
}

const struct gg_source_type gg_pcie_source = {
    .name = "pcie",
    .verified = "a real sysfs capture; cards with a switch only on made-up files",
    .counters = counters,
    .counter_count = COUNTER_COUNT,
    .method = GPUGAUGE_HELD,
    .period_ns = 500 * GG_MILLISECOND,
    .min_period_ns = 50 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = applies,
    .state_size = sizeof(struct gg_pcie_port),
    .open = open_link,
    .read = read_link,
};

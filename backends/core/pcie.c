#include "backends/core/pcie.h"

#include "common/base/number.h"

/* The card's upstream port: two levels above the GPU, past the switch's downstream port. */
#define UPSTREAM_PORT "/../.."

static int64_t vendor_at(const struct gpugauge_gpu *gpu, struct gg_io *io, const char *path)
{
    int64_t id;
    return gg_io_read_integer(io, &id, "%s%s/vendor", gpu->device_path, path) ? id : -1;
}

struct gg_pcie_port gg_pcie_find_port(const struct gpugauge_gpu *gpu, struct gg_io *io)
{
    if (gpu->vendor_id != GG_VENDOR_AMD && gpu->vendor_id != GG_VENDOR_INTEL)
        return (struct gg_pcie_port){"", true};
    int64_t parent = vendor_at(gpu, io, "/..");
    bool has_switch = parent == gpu->vendor_id && vendor_at(gpu, io, UPSTREAM_PORT) == parent &&
                      vendor_at(gpu, io, UPSTREAM_PORT "/..") >= 0;
    return (struct gg_pcie_port){has_switch ? UPSTREAM_PORT : "", parent >= 0 || !io->root};
}

static double read_number(const struct gpugauge_gpu *gpu, struct gg_io *io, const char *path,
                          const char *which, const char *what)
{
    char text[64] = "";
    gg_io_read_line(io, text, sizeof text, "%s%s/%s_link_%s", gpu->device_path, path, which, what);
    return gg_parse_number(text, NULL);
}

bool gg_pcie_read_link(const struct gpugauge_gpu *gpu, struct gg_io *io, struct gg_pcie_port port,
                       const char *which, struct gg_pcie_link *link)
{
    if (!gpu->device_path[0])
        return false;
    link->speed_gt_s = read_number(gpu, io, port.path, which, "speed");
    link->lanes = read_number(gpu, io, port.path, which, "width");
    /* Built-in graphics gives "Unknown", and a width of 0 or 255. */
    return link->speed_gt_s > 0 && link->lanes > 0 && link->lanes <= 32;
}

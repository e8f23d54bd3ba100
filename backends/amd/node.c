#include "backends/amd/node.h"

#include <errno.h>
#include <radeon_drm.h>

/* After an unplug, another GPU may be given the node's name. */
static bool node_matches_gpu(struct gg_source *source)
{
    char uevent[1024];
    char address[32];
    return gg_io_read(source->io, uevent, sizeof uevent, "/sys/class/drm/%s/device/uevent",
                      source->gpu->render_node) > 0 &&
           gg_find_field(uevent, "PCI_SLOT_NAME", address, sizeof address) &&
           strcmp(address, source->gpu->pci_address) == 0;
}

bool gg_amd_node_open(struct gg_source *source)
{
    struct gg_amd_node *node = source->state;
    const char *name = source->gpu->render_node;
    if (node->is_open)
        return true;
    if (source->io->root || !name[0]) {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
                         source->io->root ? "no device is opened under another root"
                                          : "the GPU has no render node");
        return false;
    }
    errno = ENODEV;
    node->file = node_matches_gpu(source) ? gg_io_open_device(source->io, "/dev/dri/%s", name) : -1;
    node->is_open = node->file >= 0;
    if (node->is_open)
        return true;
    if (errno == EACCES)
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_PERMISSION,
                         "sudo usermod -aG render $USER, then log in again",
                         "this user may not open /dev/dri/%s", name);
    else
        gg_source_absent_errno(source, GG_ALL_COUNTERS, name);
    return false;
}

void gg_amd_node_close(struct gg_source *source)
{
    struct gg_amd_node *node = source->state;
    if (node->is_open)
        gg_io_close(source->io, node->file);
    node->is_open = false;
}

void gg_amd_node_suspend(struct gg_source *source)
{
    if (!gg_gpu_is_asleep(source->gpu, source->io))
        gg_amd_node_close(source);
}

/* After an unplug the descriptor fails for good, so close it; the next sample opens a new one. */
static bool check_result(struct gg_source *source, int result)
{
    if (result < 0 && errno == ENODEV) {
        gg_amd_node_close(source);
        errno = ENODEV;
    }
    return result >= 0;
}

static bool is_open(const struct gg_amd_node *node)
{
    errno = ENODEV;
    return node->is_open;
}

bool gg_amd_query(struct gg_source *source, struct drm_amdgpu_info query, void *reply, size_t size)
{
    const struct gg_amd_node *node = source->state;
    memset(reply, 0, size);
    query.return_pointer = (uintptr_t)reply;
    query.return_size = (uint32_t)size;
    /* The recording's key includes the first word of the arguments (a register, a sensor or an IP
     * block), which tells queries of one kind apart. */
    return is_open(node) &&
           check_result(source, gg_io_ioctl(source->io, node->file, DRM_IOCTL_AMDGPU_INFO, &query,
                                            reply, size, "amdgpu info %#x %#x", query.query,
                                            query.read_mmr_reg.dword_offset));
}

bool gg_amd_radeon_query(struct gg_source *source, uint32_t request, uint32_t argument, void *reply,
                         size_t size)
{
    const struct gg_amd_node *node = source->state;
    memset(reply, 0, size);
    memcpy(reply, &argument, sizeof argument);
    struct drm_radeon_info query = {.request = request, .value = (uintptr_t)reply};
    return is_open(node) &&
           check_result(source, gg_io_ioctl(source->io, node->file, DRM_IOCTL_RADEON_INFO, &query,
                                            reply, size, "radeon info %#x %#x", request, argument));
}

void gg_amd_query_failed(struct gg_source *source, size_t counter)
{
    if (errno == EINVAL || errno == EFAULT || errno == ENOENT)
        gg_source_absent(source, counter, GPUGAUGE_UNSUPPORTED, NULL,
                         "%s does not answer this query on this chip", source->gpu->driver);
    else
        gg_source_absent_errno(source, counter, source->gpu->render_node);
}

#include "monitor/game/gpu-match.h"

#include "common/base/text.h"

#include <stdio.h>
#include <string.h>

static bool has_pci_id(const struct gpugauge_gpu *gpu, const struct gg_device *device)
{
    char id[24];
    /* NVIDIA's GLX gives only the vendor. */
    snprintf(id, sizeof id, device->device_id ? "%04x:%04x" : "%04x:", device->vendor_id,
             device->device_id);
    struct gpugauge_facts *facts = gpugauge_gpu_read_facts(gpu);
    bool same = false;
    for (size_t i = 0; facts && i < gpugauge_facts_count(facts); i++) {
        const char *text = gpugauge_facts_text(facts, i);
        if (strcmp(gpugauge_facts_key(facts, i), "pci_id") == 0)
            same = text && gg_starts_with(text, id);
    }
    gpugauge_facts_destroy(facts);
    return same;
}

const struct gpugauge_gpu *gg_match_gpu(const struct gpugauge_machine *machine,
                                        const struct gg_device *device)
{
    if (device->flags & GG_DEVICE_SOFTWARE)
        return NULL;
    if (*device->pci_address)
        return gpugauge_machine_find_gpu(machine, device->pci_address);
    if (*device->drm_node)
        return gpugauge_machine_find_gpu(machine, device->drm_node);
    const struct gpugauge_gpu *match = NULL;
    for (size_t i = 0; i < gpugauge_machine_gpu_count(machine); i++) {
        const struct gpugauge_gpu *gpu = gpugauge_machine_gpu_at(machine, i);
        if (!has_pci_id(gpu, device))
            continue;
        if (match)
            return NULL;
        match = gpu;
    }
    return match;
}

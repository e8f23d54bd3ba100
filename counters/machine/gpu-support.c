#include "backends/core/gpu.h"

const char *gpugauge_gpu_unsupported_reason(const struct gpugauge_gpu *gpu)
{
    static const struct {
        const char *driver;
        const char *reason;
    } drivers[] = {
        {"amdgpu", NULL},
        {"radeon", NULL},
        {"i915", NULL},
        {"xe", NULL},
        {"nvidia", NULL},
        {"", "no kernel driver is bound to this device"},
        {"nouveau", "the nouveau driver offers no hardware counters; NVIDIA's own driver does"},
        {"vfio-pci", "the device is set aside for a virtual machine (vfio-pci)"},
    };
    for (size_t i = 0; i < GG_COUNT(drivers); i++) {
        if (strcmp(gpu->driver, drivers[i].driver) != 0)
            continue;
        if (!drivers[i].reason &&
            gg_gpu_is_asleep(gpu, &(struct gg_io){.root = gpu->machine->root}))
            return "the GPU is asleep, and is not woken to be measured";
        return drivers[i].reason;
    }
    return "unknown vendor or driver: counters are read on amdgpu, radeon, i915, xe and nvidia";
}

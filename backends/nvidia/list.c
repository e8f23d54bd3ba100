#include "backends/nvidia/list.h"

#include "backends/nvidia/nvml.h"

#define MAX_GPUS 64

static int invoke_count(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    (void)device;
    return ((gg_nvml_one *)function)(call->reply);
}

static int invoke_handle(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    (void)device;
    return ((gg_nvml_get_handle *)function)((uint32_t)call->number, call->context);
}

static int invoke_text(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    return ((gg_nvml_get_text *)function)(device, call->reply, (uint32_t)call->size);
}

static bool describe(struct gg_nvml *nvml, uint32_t index, struct gpugauge_gpu *gpu)
{
    struct gg_nvml_pci_info pci = {0};
    struct gg_nvml_call handle = {"nvmlDeviceGetHandleByIndex_v2", invoke_handle, index,
                                  .context = &nvml->device};
    struct gg_nvml_call pci_info = {"nvmlDeviceGetPciInfo_v3", gg_nvml_invoke_reply, index,
                                    .reply = &pci, .size = sizeof pci};
    struct gg_nvml_call name = {"nvmlDeviceGetName", invoke_text, index, .reply = gpu->name,
                                .size = GG_NVML_NAME_SIZE};
    nvml->fatal_status = 0;
    if (gg_nvml_call(nvml, &handle) != GG_NVML_SUCCESS ||
        gg_nvml_call(nvml, &pci_info) != GG_NVML_SUCCESS)
        return false;
    gg_nvml_call(nvml, &name);
    gpu->device_id = (uint16_t)(pci.ids >> 16);
    pci.bus_id[sizeof pci.bus_id - 1] = '\0';
    return gg_normalize_pci_address(pci.bus_id, gpu->pci_address);
}

void gg_nvml_list_gpus(struct gg_io *io,
                       void (*found)(void *context, const struct gpugauge_gpu *gpu), void *context)
{
    struct gg_nvml nvml = {.io = io};
    uint32_t count = 0;
    if (gg_nvml_start(&nvml) == GG_NVML_SUCCESS)
        gg_nvml_call(&nvml, &(struct gg_nvml_call){"nvmlDeviceGetCount_v2", invoke_count,
                                                   .reply = &count, .size = sizeof count});
    for (uint32_t i = 0; i < GG_MIN(count, MAX_GPUS); i++) {
        struct gpugauge_gpu gpu = {.driver = "nvidia", .vendor_id = GG_VENDOR_NVIDIA};
        if (describe(&nvml, i, &gpu))
            found(context, &gpu);
    }
    gg_nvml_stop(&nvml);
}

/* Names GPUs from pci.ids and amdgpu.ids. These are not part of a machine's state, so the local
 * files are used even under another root. */
#include "common/base/text.h"
#include "counters/machine/discover.h"

#include <pci/pci.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define AMD_NAMES GG_LIBDRM_PREFIX "/share/libdrm/amdgpu.ids"

/* libdrm's list includes the revision, so it names the product; pci.ids names only the family. */
static bool name_from_libdrm(struct gpugauge_gpu *gpu)
{
    if (gpu->vendor_id != GG_VENDOR_AMD || !gpu->has_revision)
        return false;
    FILE *file = fopen(AMD_NAMES, "re");
    if (!file)
        return false;
    char key[16];
    char line[sizeof gpu->name];
    snprintf(key, sizeof key, "%04X,\t%02X,", gpu->device_id, gpu->revision);
    while (!gpu->name[0] && fgets(line, sizeof line, file)) {
        if (gg_starts_with(line, key) && !strstr(line, "Radeon Graphics"))
            snprintf(gpu->name, sizeof gpu->name, "%s", gg_trim(line + strlen(key)));
    }
    fclose(file);
    return gpu->name[0];
}

static const char *short_vendor_name(uint16_t id)
{
    static const struct {
        uint16_t id;
        const char *name;
    } vendors[] = {
        {GG_VENDOR_AMD, "AMD"}, {GG_VENDOR_INTEL, "Intel"}, {GG_VENDOR_NVIDIA, "NVIDIA"}};

    for (size_t i = 0; i < GG_COUNT(vendors); i++) {
        if (vendors[i].id == id)
            return vendors[i].name;
    }
    return NULL;
}

static void name_from_ids(struct gpugauge_gpu *gpu, const char *vendor)
{
    if (gpu->vendor_id)
        snprintf(gpu->name, sizeof gpu->name, "%s GPU %04x:%04x", vendor ? vendor : "Unknown",
                 gpu->vendor_id, gpu->device_id);
    else
        snprintf(gpu->name, sizeof gpu->name, "%s GPU", gpu->driver[0] ? gpu->driver : "Unknown");
}

static void name_from_libpci(struct pci_access *pci, struct gpugauge_gpu *gpu)
{
    char vendor_text[60];
    char device_text[96];
    const char *vendor = short_vendor_name(gpu->vendor_id);
    if (!vendor)
        vendor = pci_lookup_name(pci, vendor_text, sizeof vendor_text,
                                 PCI_LOOKUP_VENDOR | PCI_LOOKUP_NO_NUMBERS, gpu->vendor_id);
    const char *device =
        pci_lookup_name(pci, device_text, sizeof device_text,
                        PCI_LOOKUP_DEVICE | PCI_LOOKUP_NO_NUMBERS, gpu->vendor_id, gpu->device_id);
    if (!vendor || !device) {
        name_from_ids(gpu, vendor);
        return;
    }
    /* In "AD103 [GeForce RTX 4080]" the brackets hold the marketing name. */
    const char *bracket = strchr(device, '[');
    if (bracket)
        device = bracket + 1;
    if (gg_starts_with(device, vendor) && device[strlen(vendor)] == ' ')
        device += strlen(vendor) + 1;
    snprintf(gpu->name, sizeof gpu->name, "%s %.*s", vendor, (int)strcspn(device, "]"), device);
}

/* libpci's default error handler prints and exits if pci.ids is damaged, so ours jumps out. */
static _Thread_local jmp_buf libpci_failed;

__attribute__((noreturn)) static void on_libpci_error(char *format, ...)
{
    (void)format;
    longjmp(libpci_failed, 1);
}

static void ignore_message(char *format, ...)
{
    (void)format;
}

static void look_up_names(struct pci_access *pci, struct gpugauge_machine *machine)
{
    if (setjmp(libpci_failed) != 0)
        return;
    for (size_t i = 0; i < machine->gpu_count; i++) {
        struct gpugauge_gpu *gpu = &machine->gpus[i];
        if (!gpu->name[0] && gpu->vendor_id && !name_from_libdrm(gpu))
            name_from_libpci(pci, gpu);
    }
}

void gg_name_gpus(struct gpugauge_machine *machine)
{
    /* Skip pci_init, which would access the PCI bus. */
    struct pci_access *pci = pci_alloc();
    pci->error = on_libpci_error;
    pci->warning = ignore_message;
    pci->debug = ignore_message;
    look_up_names(pci, machine);
    pci_cleanup(pci);

    for (size_t i = 0; i < machine->gpu_count; i++) {
        struct gpugauge_gpu *gpu = &machine->gpus[i];
        if (!gpu->name[0])
            name_from_ids(gpu, short_vendor_name(gpu->vendor_id));
    }
}

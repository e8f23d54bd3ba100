#include "backends/core/pcie.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "counters/machine/facts.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define FIELD_SIZE 128

/* Returns `text`, which is empty if the device has no such file. */
static char *read_attribute(const struct gpugauge_gpu *gpu, struct gg_io *io, const char *name,
                            char text[FIELD_SIZE])
{
    if (!gpu->device_path[0] ||
        !gg_io_read_line(io, text, FIELD_SIZE, "%s/%s", gpu->device_path, name))
        text[0] = '\0';
    return text;
}

static void add_ids(struct gpugauge_facts *facts, const struct gpugauge_gpu *gpu, struct gg_io *io)
{
    gg_facts_add_text(facts, "pci_address", "PCI address", gpu->pci_address);
    char text[FIELD_SIZE];
    snprintf(text, sizeof text, "%04x:%04x", gpu->vendor_id, gpu->device_id);
    gg_facts_add_text(facts, "pci_id", "PCI id", gpu->device_id ? text : NULL);

    char uevent[4096];
    if (!gpu->device_path[0] ||
        gg_io_read(io, uevent, sizeof uevent, "%s/uevent", gpu->device_path) < 0 ||
        !gg_find_field(uevent, "PCI_SUBSYS_ID", text, sizeof text))
        text[0] = '\0';
    gg_facts_add_text(facts, "pci_subsystem_id", "PCI subsystem", gg_lower(text));

    snprintf(text, sizeof text, "0x%02x", gpu->revision);
    gg_facts_add_text(facts, "pci_revision", "PCI revision", gpu->has_revision ? text : NULL);
}

/* Uses access(), since opening the node would wake the GPU. */
static ssize_t query_access(void *path, void *reply, size_t size)
{
    (void)reply, (void)size;
    return access(path, R_OK | W_OK);
}

static void add_driver(struct gpugauge_facts *facts, const struct gpugauge_gpu *gpu,
                       struct gg_io *io)
{
    gg_facts_add_text(facts, "driver", "Driver", gpu->driver);
    char text[FIELD_SIZE] = "";
    /* Only out-of-tree drivers have a version file. */
    if (gpu->driver[0])
        gg_io_read_line(io, text, sizeof text, "/sys/module/%s/version", gpu->driver);
    gg_facts_add_text(facts, "driver_version", "Driver version", text);
    gg_facts_add_text(facts, "card", "DRM card", gpu->card);
    gg_facts_add_text(facts, "render_node", "Render node", gpu->render_node);

    const char *allowed = NULL;
    snprintf(text, sizeof text, "/dev/dri/%s", gpu->render_node);
    if (gpu->render_node[0] && !io->root)
        allowed = gg_io_query(io, query_access, text, NULL, 0, "access %s", text) == 0 ? "allowed"
                  : errno == ENOENT ? "not in /dev/dri"
                                    : "denied";
    gg_facts_add_text(facts, "render_node_access", "Render access", allowed);
}

static void add_links(struct gpugauge_facts *facts, const struct gpugauge_gpu *gpu,
                      struct gg_io *io)
{
    static const struct {
        const char *which;
        const char *key;
        const char *label;
    } links[] = {{"current", "pcie_link", "PCIe link"}, {"max", "pcie_link_max", "PCIe at best"}};

    bool asleep = gg_gpu_is_asleep(gpu, io);
    const char *note = asleep ? "not read, since that would wake the GPU" : NULL;
    struct gg_pcie_port port = gg_pcie_find_port(gpu, io);
    for (size_t i = 0; i < GG_COUNT(links); i++) {
        char text[FIELD_SIZE] = "";
        char speed[GG_NUMBER_SIZE];
        struct gg_pcie_link link;
        if (!asleep && gg_pcie_read_link(gpu, io, port, links[i].which, &link)) {
            snprintf(text, sizeof text, "%s GT/s x%d",
                     gg_format_number(link.speed_gt_s, speed, sizeof speed), (int)link.lanes);
            if (!port.is_certain)
                note = "the chip's own link; on a card with a PCIe switch the slot's differs";
        }
        gg_facts_add_text(facts, links[i].key, links[i].label, text);
    }
    gg_facts_add_text(facts, "pcie_note", "PCIe note", note);
}

struct gpugauge_facts *gpugauge_gpu_read_facts(const struct gpugauge_gpu *gpu)
{
    struct gpugauge_facts *facts = gg_facts_create();
    if (!facts)
        return NULL;
    struct gg_io io = {.root = gpu->machine->root};
    gg_facts_add_text(facts, "id", "Id", gpu->id);
    gg_facts_add_text(facts, "name", "Name", gpu->name);
    add_ids(facts, gpu, &io);
    add_driver(facts, gpu, &io);

    char text[FIELD_SIZE];
    bool has_node = isdigit((unsigned char)*read_attribute(gpu, &io, "numa_node", text));
    gg_facts_add_number(facts, "numa_node", "NUMA node",
                        has_node ? gg_parse_number(text, NULL) : NAN);
    gg_facts_add_text(facts, "local_cpus", "Local CPUs",
                      read_attribute(gpu, &io, "local_cpulist", text));
    add_links(facts, gpu, &io);
    gg_facts_add_text(facts, "power_state", "Power state",
                      read_attribute(gpu, &io, "power_state", text));
    gg_facts_add_text(facts, "runtime_status", "Runtime power",
                      read_attribute(gpu, &io, "power/runtime_status", text));
    return facts;
}

#include "counters/machine/discover.h"

#include "backends/amd/generation.h"
#include "backends/nvidia/list.h"
#include "common/base/array.h"
#include "common/base/text.h"

#include <stdio.h>
#include <stdlib.h>

#define DRM_FOLDER "/sys/class/drm"
#define PCI_FOLDER "/sys/bus/pci/devices"
#define NVIDIA_FOLDER "/proc/driver/nvidia/gpus"
#define PCI_BASE_CLASS_DISPLAY 3
#define TEXT_SIZE 4096

struct gpu_candidate {
    struct gpugauge_gpu gpu;
    char key[128]; /* identifies the device, however it was found */
    bool boot_display;
    bool is_inaccessible; /* this container has no device file for it */
    int rank;
};

struct gpu_search {
    struct gg_io *io;
    struct gpu_candidate *found;
    size_t count;
    bool out_of_memory;
};

/* Returns the device's entry, which is a copy of `candidate` unless it was found before. */
static struct gpu_candidate *add_candidate(struct gpu_search *search,
                                           const struct gpu_candidate *candidate)
{
    for (size_t i = 0; i < search->count; i++) {
        if (strcmp(search->found[i].key, candidate->key) == 0)
            return &search->found[i];
    }
    struct gpu_candidate *found = gg_grow(search->found, search->count, sizeof *found);
    if (!found) {
        search->out_of_memory = true;
        return NULL;
    }
    search->found = found;
    found[search->count] = *candidate;
    return &found[search->count++];
}

static int64_t read_attribute(struct gg_io *io, const struct gpugauge_gpu *gpu, const char *name,
                              int64_t fallback)
{
    int64_t number;
    return gg_io_read_integer(io, &number, "%s/%s", gpu->device_path, name) ? number : fallback;
}

/* The ids come from uevent: reading the configuration space, as libpci does, wakes the GPU. */
static void read_pci_identity(struct gg_io *io, struct gpu_candidate *candidate, const char *uevent)
{
    struct gpugauge_gpu *gpu = &candidate->gpu;
    char field[32];
    if (gg_find_field(uevent, "PCI_SLOT_NAME", field, sizeof field))
        gg_normalize_pci_address(field, gpu->pci_address);
    if (gg_find_field(uevent, "PCI_ID", field, sizeof field)) {
        char *end;
        gpu->vendor_id = (uint16_t)strtoul(field, &end, 16);
        gpu->device_id = *end == ':' ? (uint16_t)strtoul(end + 1, NULL, 16) : 0;
    } else {
        gpu->vendor_id = (uint16_t)read_attribute(io, gpu, "vendor", 0);
        gpu->device_id = (uint16_t)read_attribute(io, gpu, "device", 0);
    }
    int64_t revision = read_attribute(io, gpu, "revision", -1);
    gpu->has_revision = revision >= 0;
    gpu->revision = (uint8_t)GG_MAX(revision, 0);
    candidate->boot_display = read_attribute(io, gpu, "boot_vga", 0) == 1;
}

/* Reads the driver, name and ids from the sysfs folder at gpu.device_path. */
static void identify(struct gg_io *io, struct gpu_candidate *candidate)
{
    struct gpugauge_gpu *gpu = &candidate->gpu;
    char uevent[TEXT_SIZE] = "";
    char link[GG_PATH_SIZE];
    gg_io_read(io, uevent, sizeof uevent, "%s/uevent", gpu->device_path);
    if (!gg_find_field(uevent, "DRIVER", gpu->driver, sizeof gpu->driver) &&
        gg_io_read_link(io, link, sizeof link, "%s/driver", gpu->device_path))
        snprintf(gpu->driver, sizeof gpu->driver, "%s", basename(link));
    /* A snapshot from a bug report may hold only gpu_metrics, which only amdgpu has. */
    if (!*uevent && !gpu->driver[0] && gg_io_exists(io, "%s/gpu_metrics", gpu->device_path))
        snprintf(gpu->driver, sizeof gpu->driver, "amdgpu");

    char model[96];
    if (gg_find_field(uevent, "OF_COMPATIBLE_0", model, sizeof model))
        snprintf(gpu->name, sizeof gpu->name, "%s", model);
    /* A virtio GPU's PCI ids may be on its parent device. */
    if (strcmp(gpu->driver, "virtio_gpu") == 0)
        gg_io_read(io, uevent, sizeof uevent, "%s/../uevent", gpu->device_path);
    read_pci_identity(io, candidate, uevent);

    const char *key = gpu->pci_address;
    if (!*key)
        key = gg_io_read_link(io, link, sizeof link, "%s", gpu->device_path) ? basename(link)
                                                                             : gpu->device_path;
    snprintf(candidate->key, sizeof candidate->key, "%.127s", key);
}

/* "card1" is a node; "card1-DP-2" is a connector. */
static bool is_node(const char *name, const char *prefix)
{
    if (!gg_starts_with(name, prefix))
        return false;
    const char *number = name + strlen(prefix);
    size_t digits = strspn(number, "0123456789");
    return digits > 0 && digits < 8 && number[digits] == '\0';
}

/* After a replug cardN may name another GPU, but an address keeps its meaning. */
static void prefer_bus_path(struct gg_io *io, struct gpugauge_gpu *gpu)
{
    char link[GG_PATH_SIZE];
    if (gpu->pci_address[0] &&
        gg_io_read_link(io, link, sizeof link, PCI_FOLDER "/%s", gpu->pci_address))
        snprintf(gpu->device_path, GG_PATH_SIZE, PCI_FOLDER "/%s", gpu->pci_address);
}

static void find_drm_devices(struct gpu_search *search)
{
    char *names = gg_io_list(search->io, DRM_FOLDER);
    GG_FOR_EACH (name, names) {
        bool is_card = is_node(name, "card");
        if ((!is_card && !is_node(name, "renderD")) ||
            !gg_io_exists(search->io, DRM_FOLDER "/%s/device", name))
            continue;
        struct gpu_candidate candidate = {0};
        snprintf(candidate.gpu.device_path, GG_PATH_SIZE, DRM_FOLDER "/%s/device", name);
        identify(search->io, &candidate);
        prefer_bus_path(search->io, &candidate.gpu);
        struct gpu_candidate *entry = add_candidate(search, &candidate);
        if (entry)
            snprintf(is_card ? entry->gpu.card : entry->gpu.render_node, sizeof entry->gpu.card,
                     "%s", name);
    }
    free(names);
}

static bool is_display_class(struct gg_io *io, const struct gpugauge_gpu *gpu)
{
    int64_t class = read_attribute(io, gpu, "class", -1);
    char uevent[TEXT_SIZE];
    char field[16];
    if (class < 0 && gg_io_read(io, uevent, sizeof uevent, "%s/uevent", gpu->device_path) > 0 &&
        gg_find_field(uevent, "PCI_CLASS", field, sizeof field))
        class = strtol(field, NULL, 16);
    return class / 0x10000 == PCI_BASE_CLASS_DISPLAY;
}

/* A PCI GPU has no DRM node when no driver is bound, under vfio, or without nvidia-drm. */
static void find_pci_devices(struct gpu_search *search)
{
    char *names = gg_io_list(search->io, PCI_FOLDER);
    GG_FOR_EACH (name, names) {
        struct gpu_candidate candidate = {0};
        snprintf(candidate.gpu.device_path, GG_PATH_SIZE, PCI_FOLDER "/%s", name);
        if (gg_normalize_pci_address(name, candidate.gpu.pci_address) &&
            is_display_class(search->io, &candidate.gpu)) {
            identify(search->io, &candidate);
            add_candidate(search, &candidate);
        }
    }
    free(names);
}

/* A container may see NVIDIA's driver and nothing of PCI. */
static void find_nvidia_devices(struct gpu_search *search)
{
    char *names = gg_io_list(search->io, NVIDIA_FOLDER);
    GG_FOR_EACH (name, names) {
        struct gpu_candidate candidate = {
            .gpu = {.driver = "nvidia", .vendor_id = GG_VENDOR_NVIDIA}};
        if (!gg_normalize_pci_address(name, candidate.gpu.pci_address))
            continue;
        snprintf(candidate.key, sizeof candidate.key, "%s", candidate.gpu.pci_address);
        struct gpu_candidate *entry = add_candidate(search, &candidate);
        /* Reading this file wakes the GPU, so read it only if sysfs lacks the device. */
        char text[TEXT_SIZE];
        if (entry && !entry->gpu.device_path[0] &&
            gg_io_read(search->io, text, sizeof text, NVIDIA_FOLDER "/%s/information", name) > 0)
            gg_find_field(text, "Model", entry->gpu.name, sizeof entry->gpu.name);
    }
    free(names);
}

static bool is_on_nvidia_driver(const struct gpugauge_gpu *gpu)
{
    return strcmp(gpu->driver, "nvidia") == 0;
}

static void add_nvml_gpu(void *search, const struct gpugauge_gpu *gpu)
{
    struct gpu_candidate candidate = {.gpu = *gpu};
    snprintf(candidate.key, sizeof candidate.key, "%s", gpu->pci_address);
    struct gpu_candidate *entry = add_candidate(search, &candidate);
    if (entry)
        entry->is_inaccessible = false;
}

/* A sandbox may show NVIDIA's device files and nothing else. Without those files, do not start
 * NVML: it would try to load the kernel module. */
static void find_nvml_devices(struct gpu_search *search)
{
    for (size_t i = 0; i < search->count; i++) {
        if (search->found[i].gpu.vendor_id == GG_VENDOR_NVIDIA)
            return;
    }
    bool has_driver = gg_io_exists(search->io, "/dev/nvidiactl");
    if (has_driver || gg_io_exists(search->io, "/dev/dxg")) /* WSL's */
        gg_nvml_list_gpus(search->io, add_nvml_gpu, search);
    /* NVML listed nothing. Add a placeholder GPU, whose metrics will report why NVML fails. */
    if (has_driver && search->count == 0)
        add_candidate(search, &(struct gpu_candidate){.gpu = {.name = "NVIDIA GPU",
                                                              .driver = "nvidia",
                                                              .vendor_id = GG_VENDOR_NVIDIA}});
}

/* A container sees all of the host's GPUs in sysfs, but has device files only for its own. NVML can
 * tell which those are. Starting NVML wakes every GPU, so skip this if any is asleep. */
static void mark_inaccessible_devices(struct gpu_search *search)
{
    size_t count = 0;
    size_t files = 0;
    for (size_t i = 0; i < search->count; i++) {
        const struct gpugauge_gpu *gpu = &search->found[i].gpu;
        if (!is_on_nvidia_driver(gpu))
            continue;
        if (gg_gpu_is_asleep(gpu, search->io))
            return;
        files += gg_io_exists(search->io, "/dev/nvidia%zu", count++);
    }
    if (files == 0 || files == count)
        return;
    for (size_t i = 0; i < search->count; i++)
        search->found[i].is_inaccessible = is_on_nvidia_driver(&search->found[i].gpu);
    gg_nvml_list_gpus(search->io, add_nvml_gpu, search);
}

/* Firmware framebuffers, virtual devices and a board's display controller have DRM nodes too. */
static bool is_gpu(const struct gpu_candidate *candidate, bool render_nodes_are_listed)
{
    static const char *const others[] = {
        "simple-framebuffer", "efi-framebuffer", "vesa-framebuffer", "vgem", "vkms", "evdi", "udl",
    };
    const struct gpugauge_gpu *gpu = &candidate->gpu;
    if (gpu->pci_address[0] || is_on_nvidia_driver(gpu))
        return true;
    for (size_t i = 0; i < GG_COUNT(others); i++) {
        if (gg_starts_with(candidate->key, others[i]) || strcmp(gpu->driver, others[i]) == 0)
            return false;
    }
    return gpu->render_node[0] || !render_nodes_are_listed;
}

/* The highest rank becomes the primary GPU. A GPU that can render outranks a server's console chip,
 * and the boot display breaks ties. */
static int rank_of(const struct gpu_candidate *candidate, bool render_nodes_are_listed)
{
    const struct gpugauge_gpu *gpu = &candidate->gpu;
    if (candidate->is_inaccessible)
        return -1;
    bool is_console = strcmp(gpu->driver, "ast") == 0 || strcmp(gpu->driver, "mgag200") == 0;
    bool renders = gpu->render_node[0] || is_on_nvidia_driver(gpu) ||
                   (gpu->card[0] && !render_nodes_are_listed && !is_console);
    return 4 * renders + 2 * (renders || gpu->card[0]) + candidate->boot_display;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct gpu_candidate *a = left;
    const struct gpu_candidate *b = right;
    return a->rank != b->rank ? b->rank - a->rank : strcmp(a->key, b->key);
}

static void list_gpus(struct gpu_search *search, struct gpugauge_machine *machine)
{
    bool render_nodes_are_listed = false;
    for (size_t i = 0; i < search->count; i++)
        render_nodes_are_listed |= search->found[i].gpu.render_node[0] != '\0';
    for (size_t i = 0; i < search->count; i++)
        search->found[i].rank = rank_of(&search->found[i], render_nodes_are_listed);
    qsort(search->found, search->count, sizeof *search->found, compare_candidates);

    for (size_t i = 0; i < search->count; i++) {
        struct gpugauge_gpu gpu = search->found[i].gpu;
        if (!is_gpu(&search->found[i], render_nodes_are_listed))
            continue;
        const char *node = gpu.card[0]          ? gpu.card
                           : gpu.render_node[0] ? gpu.render_node
                                                : gpu.driver;
        snprintf(gpu.id, sizeof gpu.id, "%s", gpu.pci_address[0] ? gpu.pci_address : node);
        gpu.amd_generation = gg_amd_read_generation(&gpu, search->io);
        gpu.machine = machine;
        gpu.primary = machine->gpu_count == 0;
        machine->gpus[machine->gpu_count++] = gpu;
    }
}

bool gg_discover_gpus(struct gpugauge_machine *machine, struct gg_io *io)
{
    struct gpu_search search = {.io = io};
    find_drm_devices(&search);
    find_pci_devices(&search);
    find_nvidia_devices(&search);
    mark_inaccessible_devices(&search);
    find_nvml_devices(&search);
    if (search.count > 0) {
        machine->gpus = calloc(search.count, sizeof *machine->gpus);
        if (machine->gpus)
            list_gpus(&search, machine);
        else
            search.out_of_memory = true;
    }
    free(search.found);
    return !search.out_of_memory;
}

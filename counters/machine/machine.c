#include "common/base/error.h"
#include "common/base/text.h"
#include "counters/machine/discover.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bool check_root(struct gg_io *io)
{
    if (!io->root[0])
        gg_fail(ENOENT, "the root folder's name is empty");
    else if (!gg_io_exists(io, "/"))
        gg_fail(errno, "cannot read %s: %s", io->root, strerror(errno));
    else if (!gg_io_exists(io, "/sys") && !gg_io_exists(io, "/proc"))
        gg_fail(ENOENT, "%s has no folder sys or proc: name the folder that holds them", io->root);
    else
        return true;
    return false;
}

struct gpugauge_machine *gpugauge_machine_create(const char *root)
{
    struct gg_io io = {.root = root};
    if (root && !check_root(&io))
        return NULL;
    struct gpugauge_machine *machine = calloc(1, sizeof *machine);
    if (machine && root)
        machine->root = strdup(root);
    if (!machine || (root && !machine->root) || !gg_discover_gpus(machine, &io)) {
        gpugauge_machine_destroy(machine);
        gg_fail_memory();
        return NULL;
    }
    gg_name_gpus(machine);
    return machine;
}

void gpugauge_machine_destroy(struct gpugauge_machine *machine)
{
    if (!machine)
        return;
    free(machine->gpus);
    free(machine->root);
    free(machine);
}

size_t gpugauge_machine_gpu_count(const struct gpugauge_machine *machine)
{
    return machine->gpu_count;
}

const struct gpugauge_gpu *gpugauge_machine_gpu_at(const struct gpugauge_machine *machine,
                                                   size_t index)
{
    return index < machine->gpu_count ? &machine->gpus[index] : NULL;
}

const struct gpugauge_gpu *gpugauge_machine_find_gpu(const struct gpugauge_machine *machine,
                                                     const char *name)
{
    char address[16];
    const char *key = gg_starts_with(name, "/dev/dri/") ? basename(name) : name;
    if (gg_normalize_pci_address(name, address))
        key = address;

    char known[256] = "";
    for (size_t i = 0; i < machine->gpu_count; i++) {
        const struct gpugauge_gpu *gpu = &machine->gpus[i];
        if (*key && (strcmp(key, gpu->id) == 0 || strcmp(key, gpu->card) == 0 ||
                     strcmp(key, gpu->render_node) == 0))
            return gpu;
        gg_append(known, sizeof known, "%s%s", i ? ", " : "", gpu->id);
    }
    gg_fail(ENODEV, "no GPU is called '%s'; this machine has %s", name, *known ? known : "none");
    return NULL;
}

/* A machine and its GPUs, as backends see them. Neither changes once it is created. */
#pragma once

#include "backends/core/io.h"

#include <gpugauge.h>

struct gpugauge_gpu {
    const struct gpugauge_machine *machine;
    char id[32];          /* the PCI address, or the card's name */
    char pci_address[16]; /* "0000:03:00.0", or empty */
    char name[160];
    char driver[32];                /* empty when none is bound */
    char card[16];                  /* "card1", or empty */
    char render_node[16];           /* "renderD128", or empty */
    char device_path[GG_PATH_SIZE]; /* its folder in sysfs, or empty */
    uint16_t vendor_id;             /* 0 when unknown */
    uint16_t device_id;
    uint8_t revision;
    bool has_revision;
    uint8_t amd_generation; /* see backends/amd/generation.h; 0 when unknown or not on amdgpu */
    bool primary;
};

struct gpugauge_machine {
    char *root; /* NULL for this machine */
    struct gpugauge_gpu *gpus;
    size_t gpu_count;
};

/* Reads the runtime power state, which does not wake the GPU. */
bool gg_gpu_is_asleep(const struct gpugauge_gpu *gpu, struct gg_io *io);

/* Converts "03:00.0" or "00000000:03:00.0" to sysfs's form. False if it is not a PCI address. */
bool gg_normalize_pci_address(const char *text, char address[16]);

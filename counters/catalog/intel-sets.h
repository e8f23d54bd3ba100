/* Where the files of Intel's converted sets are, and which of them a machine needs. There is one
 * for each chipset, and some are several MiB, so only those of the machine's GPUs are loaded. */
#pragma once

#include "backends/core/gpu.h"

#include <limits.h>

/* The first line of such a file, and the file's name for a chipset. */
#define GG_IMPORT_HEADING                                                                          \
    "# Made by `gpugauge metrics import` from Intel's XML, which is under the MIT licence.\n"
#define GG_INTEL_SETS_NAME "intel-%s.ini"

/* Each chipset once. The names are those of the platform table. */
struct gg_chipsets {
    const char *names[64];
    size_t count;
};

bool gg_chipsets_have(const struct gg_chipsets *chipsets, const char *name);
/* Adds nothing for another vendor's GPU, or an unknown one. */
void gg_chipsets_add_gpu(struct gg_chipsets *chipsets, const struct gpugauge_gpu *gpu);
/* With `machine` NULL, this machine's. */
struct gg_chipsets gg_chipsets_of(const struct gpugauge_machine *machine);
struct gg_chipsets gg_chipsets_all(void);

/* Whether the file begins with GG_IMPORT_HEADING. */
bool gg_is_imported(const char *path);
/* The chipset whose sets this file holds, or NULL if it is any other metric file. */
const char *gg_intel_sets_chipset(const char *path);
/* The chipset's file in the user's folder, and the one that a package installed. Both return
 * whether it exists. The user's replaces the installed one. */
bool gg_find_imported_sets(const char *chipset, char path[PATH_MAX]);
bool gg_find_installed_sets(const char *chipset, char path[PATH_MAX]);

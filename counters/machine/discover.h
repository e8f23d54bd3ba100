/* Finds a machine's GPUs, reading only files that do not wake a sleeping GPU. */
#pragma once

#include "backends/core/gpu.h"

/* Fills in machine->gpus, the primary one first. False if memory ran out. */
bool gg_discover_gpus(struct gpugauge_machine *machine, struct gg_io *io);
/* Names the GPUs that have no name yet, from the installed PCI and AMD name lists. */
void gg_name_gpus(struct gpugauge_machine *machine);

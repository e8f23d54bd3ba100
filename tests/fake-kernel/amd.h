/* What the fake amdgpu and radeon share. */
#pragma once

#include "tests/fake-kernel/kernel.h"

#define FAKE_MIB (1024.0 * 1024.0)

/* The script's value for the key, or else that of an idle Radeon RX 6800. */
double fake_amd_value(const struct fake_gpu *gpu, const char *key);
/* Sets bit N in the percentage of reads that the script's key "0xOFFSET:N" gives. */
uint32_t fake_amd_read_register(struct fake_gpu *gpu, uint32_t dword_offset);

void fake_amdgpu_plug(struct fake_gpu *gpu);
int fake_amdgpu_show(struct fake_gpu *gpu, const char *name, FILE *page);

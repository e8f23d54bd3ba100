/* What the fake amdgpu and radeon share. */
#pragma once

#include "tests/fake-kernel/kernel.h"

#define FAKE_MIB (1024.0 * 1024.0)

/* A planted value, or that of a Radeon RX 6800 at rest. */
double fake_amd_value(const struct fake_gpu *gpu, const char *key);
/* Bit N is set for the share of reads that "0xOFFSET:N" gives, in percent. */
uint32_t fake_amd_read_register(struct fake_gpu *gpu, uint32_t dword_offset);

void fake_amdgpu_plug(struct fake_gpu *gpu);
int fake_amdgpu_show(struct fake_gpu *gpu, const char *name, FILE *page);

/* The generation of an amdgpu GPU's graphics core. */
#pragma once

#include "backends/core/gpu.h"

/* Ten times the core's version. GFX10_1 is RDNA 1, GFX10_3 RDNA 2, GFX11 RDNA 3, GFX12 RDNA 4. */
enum gg_amd_generation {
    GG_PRE_GCN = 50,
    GG_GFX6 = 60,
    GG_GFX7 = 70,
    GG_GFX8 = 80,
    GG_GFX9 = 90,
    GG_GFX10 = 100,
    GG_GFX10_1 = 101,
    GG_GFX10_3 = 103,
    GG_GFX11 = 110,
    GG_GFX11_5 = 115,
    GG_GFX12 = 120,
    GG_GFX12_1 = 121,
};

/* Does not wake the GPU. 0 if the generation is unknown. Where only the PCI id tells it, every GCN
 * chip is given as GG_GFX9. */
uint8_t gg_amd_read_generation(const struct gpugauge_gpu *gpu, struct gg_io *io);

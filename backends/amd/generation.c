#include "backends/amd/generation.h"

#include "backends/amd/amd.h"

#define GRAPHICS_CORE "%s/ip_discovery/die/0/11/0/"

/* For chips that have no ip_discovery folder: the oldest, and all on old kernels. The first range
 * that holds the id applies. */
static const struct {
    uint16_t first, last;
    uint8_t generation;
} device_ids[] = {
    {0x1304, 0x131d, GG_GFX9},    /* Kaveri */
    {0x15d8, 0x15dd, GG_GFX9},    /* Picasso, Raven */
    {0x15e7, 0x15e7, GG_GFX9},    /* Barcelo */
    {0x1636, 0x1638, GG_GFX9},    /* Renoir, Cezanne */
    {0x164c, 0x164c, GG_GFX9},    /* Lucienne */
    {0x6600, 0x6fdf, GG_GFX9},    /* GCN cards */
    {0x7300, 0x730f, GG_GFX9},    /* Fiji */
    {0x7388, 0x7390, GG_GFX9},    /* Arcturus */
    {0x7408, 0x7410, GG_GFX9},    /* Aldebaran */
    {0x9830, 0x98e4, GG_GFX9},    /* Kabini to Stoney */
    {0x13f9, 0x13fe, GG_GFX10_1}, /* Cyan Skillfish */
    {0x7310, 0x7362, GG_GFX10_1}, /* Navi 10 to 14 */
    {0x73f0, 0x73f0, GG_GFX11},   /* a Navi 33 among Navi 23's ids */
    {0x73a0, 0x73ff, GG_GFX10_3}, /* Navi 21 to 23 */
    {0x7420, 0x743f, GG_GFX10_3}, /* Navi 24 */
    {0x163f, 0x163f, GG_GFX10_3}, /* Steam Deck LCD */
    {0x1435, 0x1435, GG_GFX10_3}, /* Steam Deck OLED */
    {0x164d, 0x164e, GG_GFX10_3}, /* Rembrandt, Raphael */
    {0x1681, 0x1681, GG_GFX10_3}, /* Rembrandt */
    {0x7440, 0x749f, GG_GFX11},   /* Navi 31 to 33 */
    {0x150e, 0x150e, GG_GFX11_5}, /* Strix Point */
    {0x1586, 0x1586, GG_GFX11_5}, /* Strix Halo */
    {0x1114, 0x1114, GG_GFX11_5}, /* Krackan */
    {0x1902, 0x1902, GG_GFX11_5}, /* Krackan */
    {0x7550, 0x7551, GG_GFX12},   /* Navi 48 */
};

uint8_t gg_amd_read_generation(const struct gpugauge_gpu *gpu, struct gg_io *io)
{
    if (!gg_amd_is_amdgpu(gpu))
        return 0;
    int64_t major, minor;
    if (gg_io_read_integer(io, &major, GRAPHICS_CORE "major", gpu->device_path) &&
        gg_io_read_integer(io, &minor, GRAPHICS_CORE "minor", gpu->device_path) && major > 0 &&
        major < UINT8_MAX / 10 && minor >= 0 && minor < 10)
        return (uint8_t)(10 * major + minor);
    for (size_t i = 0; i < GG_COUNT(device_ids); i++) {
        if (gpu->device_id >= device_ids[i].first && gpu->device_id <= device_ids[i].last)
            return device_ids[i].generation;
    }
    return 0;
}

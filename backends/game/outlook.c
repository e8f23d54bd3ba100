/* The chips are those of radv_perf_query_supported() in Mesa 26.1 and 26.2. */
#include "backends/game/outlook.h"

#include "backends/amd/generation.h"
#include "common/base/text.h"
#include "common/protocol/counter-names.h"

#define RUN "gpugauge run -- GAME"

static const struct gg_absence unknown_chip = {
    .status = GPUGAUGE_NEEDS_GAME,
    .reason = "this GPU may lack it: RADV counts on RDNA 2, and on RDNA 3 from Mesa 26.2",
    .fix = RUN};
static const struct gg_absence needs_new_mesa = {
    .status = GPUGAUGE_NEEDS_GAME, .reason = "on RDNA 3 it needs Mesa 26.2 or later", .fix = RUN};
static const struct gg_absence other_chip = {
    .status = GPUGAUGE_UNSUPPORTED, .reason = "RADV counts only on RDNA 2 and 3, as of Mesa 26.2"};
static const struct gg_absence no_total = {.status = GPUGAUGE_UNSUPPORTED,
                                           .reason = "RADV has no total of instructions on RDNA 3"};
static const struct gg_absence only_bounds = {
    .status = GPUGAUGE_UNSUPPORTED, .reason = "RADV gives only the bounds of what was written"};

const struct gg_absence *gg_game_counter_outlook(const struct gpugauge_gpu *gpu,
                                                 const char *counter)
{
    unsigned generation = gpu ? gpu->amd_generation : 0;
    if (!gg_starts_with(counter, GG_BLOCK_PREFIX))
        return NULL;
    if (strcmp(counter, GG_BLOCK_PREFIX "vram_written_bytes") == 0)
        return &only_bounds;
    if (generation == GG_GFX10_3)
        return NULL;
    if (generation == 0 || generation > GG_GFX12_1)
        return &unknown_chip;
    if (generation < GG_GFX11 || generation >= GG_GFX12)
        return &other_chip;
    return strcmp(counter, GG_BLOCK_PREFIX "instructions") == 0 ? &no_total : &needs_new_mesa;
}

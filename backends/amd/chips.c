#include "backends/amd/chips.h"

#include "common/base/macros.h"

#define CENTI 0.01
#define MILLI 0.001
/* Before this firmware, revision 3.0 counts activity in hundredths. */
#define STRIX_WHOLE_PERCENT 0x5d4601

static const struct {
    uint16_t device_ids[10];
    struct gg_amd_chip chip;
    uint32_t whole_watts_since; /* older firmware counts milliwatts */
} chips[] = {
    /* Renoir, Lucienne */
    {{0x1636, 0x164c}, {CENTI, 1, .has_apu_throttle_word = true}, 0x373200},
    /* Cezanne, Barcelo */
    {{0x1638, 0x15e7}, {CENTI, 1, .has_apu_throttle_word = true}, 0x40000f},
    /* Van Gogh: Steam Deck LCD and OLED */
    {{0x163f, 0x1435}, {1, MILLI, .has_graphics_rail = true, .is_van_gogh = true}, 0},
    /* Rembrandt, Mendocino, Phoenix, Hawk Point */
    {{0x164d, 0x1681, 0x1506, 0x15bf, 0x15c8, 0x164f, 0x1900, 0x1901},
     {CENTI, MILLI, .has_apu_throttle_word = true},
     0},
    /* Raphael, Granite Ridge: watts, although the firmware's header says milliwatts */
    {{0x164e, 0x13c0}, {CENTI, 1, .has_apu_throttle_word = true}, 0},
};

bool gg_amd_is_cyan_skillfish(uint16_t device_id)
{
    return device_id == 0x13db || device_id == 0x143f ||
           (device_id >= 0x13f9 && device_id <= 0x13fe);
}

static bool is_rdna3_or_later(uint16_t device_id)
{
    return device_id >= 0x7440 || device_id == 0x73f0;
}

struct gg_amd_chip gg_amd_chip_of(uint16_t device_id, uint32_t firmware, unsigned format)
{
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        for (size_t j = 0; device_id && j < GG_COUNT(chips[i].device_ids); j++) {
            if (chips[i].device_ids[j] != device_id)
                continue;
            struct gg_amd_chip chip = chips[i].chip;
            if (firmware && firmware < chips[i].whole_watts_since)
                chip.socket_factor = MILLI;
            return chip;
        }
    }
    if (gg_amd_is_cyan_skillfish(device_id))
        return (struct gg_amd_chip){0, MILLI, .has_graphics_rail = true};
    if (format == 1)
        return (struct gg_amd_chip){1, 1, .has_false_hotspot_bit = is_rdna3_or_later(device_id)};
    if (format == 3)
        return (struct gg_amd_chip){firmware && firmware < STRIX_WHOLE_PERCENT ? CENTI : 1, MILLI,
                                    .has_graphics_rail = true};
    return (struct gg_amd_chip){0};
}

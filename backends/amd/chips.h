/* What differs between chips that write the same revision of gpu_metrics. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A factor of 0 means that the field cannot be trusted, so the driver's own files are used. */
struct gg_amd_chip {
    double activity_factor; /* to percent */
    double socket_factor;   /* to watts */
    bool has_graphics_rail; /* false if the graphics rail also powers the CPU cores */
    bool has_apu_throttle_word;
    bool has_false_hotspot_bit;
    bool is_van_gogh;
};

/* `firmware` is the SMU's version, or 0 if unknown, which is taken as recent. */
struct gg_amd_chip gg_amd_chip_of(uint16_t device_id, uint32_t firmware, unsigned format);
/* The BC-250 and related chips report no load, and never power their graphics core down. */
bool gg_amd_is_cyan_skillfish(uint16_t device_id);

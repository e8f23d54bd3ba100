/* The capture module's options. */
#pragma once

#include "monitor/config/settings.h"

enum {
    GG_CAPTURE_OPTION_COUNT = 5
};

extern const struct gg_option gg_capture_options[GG_CAPTURE_OPTION_COUNT];

/* Returns 0 or gg_fail(). */
int gg_parse_frame_number(const char *text, uint64_t *frame);
/* The enum gg_feature bits that the options ask for. */
uint32_t gg_capture_features(const struct gg_settings *settings);
/* Whether to make DXVK and vkd3d-proton pass the game's labels and names on. */
bool gg_capture_wants_labels(const struct gg_settings *settings);

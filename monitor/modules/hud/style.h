/* The HUD's keys in a profile. */
#pragma once

#include "monitor/config/settings.h"
#include "monitor/panel/panel.h"

#define GG_HUD_OPTION_COUNT (11 + GG_COLOR_COUNT)
extern const struct gg_option gg_hud_options[GG_HUD_OPTION_COUNT];

void gg_hud_read_style(const struct gg_settings *settings, struct gg_panel_style *style);
/* GG_HINT_NONE unless the settings force an encoding. */
enum gg_encoding_hint gg_hud_read_encoding(const struct gg_settings *settings);

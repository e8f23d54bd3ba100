/* Asks the hooks for screen times, unless the user has switched them off. */
#include "monitor/game/module.h"

static const struct gg_option options[] = {
    {"display.times", "no-display-times", NULL, "do not ask when frames reach the screen",
     gg_check_switch, .switch_value = "no"},
};

static uint32_t features(const struct gg_game *game, const void *state)
{
    (void)state;
    return gg_settings_switch(&game->settings, "display.times", true) ? GG_FEATURE_DISPLAY : 0;
}

const struct gg_module gg_display_module = {
    .options = options,
    .option_count = GG_COUNT(options),
    .features = features,
};

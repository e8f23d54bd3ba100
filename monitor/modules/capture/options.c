#include "monitor/modules/capture/options.h"

#include "common/base/error.h"
#include "common/protocol/protocol.h"

#include <errno.h>
#include <stdlib.h>

int gg_parse_frame_number(const char *text, uint64_t *frame)
{
    char *end;
    *frame = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || *frame > INT32_MAX)
        return gg_fail(EINVAL, "'%.40s' is not a frame's number", text);
    return 0;
}

static int check_frame(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return gg_parse_frame_number(value, &(uint64_t){0});
}

const struct gg_option gg_capture_options[GG_CAPTURE_OPTION_COUNT] = {
    {"capture.enabled", "capture", NULL, "make the game ready for frame captures",
     .check = gg_check_switch},
    {"capture.counters", "capture-counters", NULL,
     "add hardware counters to each pass and draw of a capture", .check = gg_check_switch},
    {"capture.frame", "capture-frame", "N", "capture this frame", .check = check_frame},
    {"capture.history", "capture-history", NULL,
     "time every frame's passes, so that a trigger saves the frame that fired",
     .check = gg_check_switch},
    {"capture.labels", "no-capture-labels", NULL, "do not ask DXVK and vkd3d-proton for labels",
     .check = gg_check_switch, .switch_value = "no"},
};

uint32_t gg_capture_features(const struct gg_settings *settings)
{
    const uint32_t extras =
        (gg_settings_switch(settings, "capture.counters", false) ? GG_FEATURE_CAPTURE_COUNTERS
                                                                 : 0u) |
        (gg_settings_switch(settings, "capture.history", false) ? GG_FEATURE_PASS_TIMES : 0u);
    const bool is_wanted = extras || gg_settings_switch(settings, "capture.enabled", false) ||
                           gg_settings_text(settings, "capture.frame", NULL);
    return is_wanted ? GG_FEATURE_CAPTURE | extras : 0;
}

bool gg_capture_wants_labels(const struct gg_settings *settings)
{
    return gg_capture_features(settings) && gg_settings_switch(settings, "capture.labels", true);
}

#include "common/frame/frame.h"

#include "common/base/text.h"

#include <math.h>

void gg_frame_clear_fields(struct gg_frame *frame)
{
    for (size_t i = 0; i < GG_FIELD_COUNT; i++)
        frame->fields[i] = NAN;
}

const char *gg_limit_name(enum gg_limit limit)
{
    static const char *const names[] = {[GG_LIMIT_UNKNOWN] = "",
                                        [GG_LIMIT_CPU] = "cpu",
                                        [GG_LIMIT_GPU] = "gpu",
                                        [GG_LIMIT_WAIT] = "wait"};
    return names[limit];
}

const char *gg_override_name(enum gg_override override)
{
#define NAME(id, name) [id] = (name),
    static const char *const names[] = {GG_OVERRIDE_NAMES(NAME)};
    return names[override];
}

char *gg_format_overrides(uint32_t overrides, char text[GG_OVERRIDES_TEXT_SIZE])
{
    *text = '\0';
    for (enum gg_override i = GG_OVERRIDE_NONE + 1; i < GG_OVERRIDES; i++) {
        if (overrides >> i & 1)
            gg_append(text, GG_OVERRIDES_TEXT_SIZE, "%s%s", *text ? "+" : "", gg_override_name(i));
    }
    return text;
}

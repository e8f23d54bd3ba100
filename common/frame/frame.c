#include "common/frame/frame.h"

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

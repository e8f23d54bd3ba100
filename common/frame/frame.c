#include "common/frame/frame.h"

const char *gg_limit_name(enum gg_limit limit)
{
    static const char *const names[] = {[GG_LIMIT_UNKNOWN] = "",
                                        [GG_LIMIT_CPU] = "cpu",
                                        [GG_LIMIT_GPU] = "gpu",
                                        [GG_LIMIT_WAIT] = "wait"};
    return names[limit];
}

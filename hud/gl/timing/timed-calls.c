#include "hud/gl/timing/timed-calls.h"

#include "hud/common/timed-calls.h"

uint32_t gg_gl_timed_call_fields(void)
{
    return GG_FIELD_BIT(GG_FIELD_PRESENT_TIME);
}

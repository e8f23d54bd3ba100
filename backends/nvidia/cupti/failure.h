/* Why CUPTI cannot count, and what to do about it. */
#pragma once

#include "common/base/macros.h"

#include <gpugauge.h>

/* It holds no pointers and no paths, since recordings keep it. */
struct gg_cupti_failure {
    uint32_t status; /* enum gpugauge_status; GPUGAUGE_OK for none */
    int32_t result;  /* CUPTI's, if one of its calls failed */
    char reason[248];
    char fix[256];
};

/* Both return false. `fix` may be empty. */
bool gg_cupti_fail(struct gg_cupti_failure *failure, enum gpugauge_status status, const char *fix,
                   const char *reason, ...) GG_PRINTF(4, 5);
bool gg_cupti_fail_call(struct gg_cupti_failure *failure, const char *call, int result);

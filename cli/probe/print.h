/* The probe as text. Metrics with the same source, or missing for the same reason, are grouped. */
#pragma once

#include "cli/common/target.h"

/* Long lists of metrics are truncated, unless `all`. False, with the last error set, on failure. */
bool gg_probe_print(const struct gg_target *target, bool all);

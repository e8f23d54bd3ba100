#pragma once

#include "common/base/macros.h"

/* Prints "gpugauge: ..." and a newline to standard error, in one write. Control characters in the
 * arguments are printed as '?'. */
void gg_message(const char *format, ...) GG_PRINTF(1, 2);

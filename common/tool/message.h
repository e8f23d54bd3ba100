#pragma once

#include "common/base/macros.h"

/* Prints "gpugauge: ..." and a newline to standard error, in one write. */
void gg_message(const char *format, ...) GG_PRINTF(1, 2);

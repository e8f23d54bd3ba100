/* The calling thread's last error. */
#pragma once

#include "common/base/macros.h"

/* Sets errno and the text of gpugauge_last_error(). Returns -1. */
int gg_fail(int error, const char *format, ...) GG_PRINTF(2, 3);
int gg_fail_memory(void);

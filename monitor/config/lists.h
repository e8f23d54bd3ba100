/* Which programs are served: the allow and skip lists. */
#pragma once

#include "common/protocol/protocol.h"
#include "monitor/config/settings.h"

extern const struct gg_option gg_skip_option, gg_allow_option;

/* `pattern` is a name or a glob. Case does not count, and it may leave out a final ".exe". */
bool gg_program_matches(const char *program, const char *pattern);
/* Why a program is left alone, or NULL if it is served. */
const char *gg_skip_reason(const struct gg_settings *settings, const struct gg_hello *hello);

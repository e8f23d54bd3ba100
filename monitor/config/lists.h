/* The allow and skip lists, which decide which programs are measured. */
#pragma once

#include "common/protocol/protocol.h"
#include "monitor/config/settings.h"

extern const struct gg_option gg_skip_option, gg_allow_option;

/* `pattern` is a name or a glob. Matching ignores case, and the pattern may omit a final ".exe". */
bool gg_program_matches(const char *program, const char *pattern);
/* The reason for skipping a program, or NULL if it is to be measured. */
const char *gg_skip_reason(const struct gg_settings *settings, const struct gg_hello *hello);

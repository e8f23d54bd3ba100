/* The flags that `run` and `monitor` share: those of the parts, and --profile. */
#pragma once

#include "monitor/game/session.h"

/* Reads them and the command's `own` into session->flags, up to the first operand, which optind
 * then points to. False, having said why, if one is wrong. */
bool gg_read_session_flags(struct gg_session *session, int argc, char **argv, const char *synopsis,
                           const struct gg_option *own, size_t own_count);

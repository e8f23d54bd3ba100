#pragma once

#include "monitor/session.h"

/* Runs a command, and serves the games among its descendants until the last has ended. Returns
 * the exit status for `run`. */
int gg_launch(struct gg_session *session, char **command);

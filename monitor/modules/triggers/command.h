/* A trigger's shell command. A thread of its own sees it through, and may outlive the game. */
#pragma once

#include "monitor/modules/trace/file.h"

#define GG_COMMAND_TIMEOUT_NS (30 * GG_SECOND)

/* Runs `command` once `trace`, which may be NULL, is written. `variables`, an object of texts, is
 * added to its environment, and is taken even on failure. Returns a ticket, or gg_fail(). If the
 * command fails later, that is said. */
int gg_command_start(const char *command, json_t *variables, struct gg_trace *trace);
bool gg_command_is_running(int ticket);
/* Waits for all, but leaves those that outlast the patience running. */
void gg_command_await_all(void);

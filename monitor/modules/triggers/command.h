/* Runs triggers' shell commands. Each has a thread that waits for it, and may outlive the game. */
#pragma once

#include "monitor/modules/trace/file.h"

#define GG_COMMAND_TIMEOUT_NS (30 * GG_SECOND)

/* Runs `command` once `trace`, which may be NULL, is written. `variables` is a JSON object of
 * strings to add to the environment; its reference is stolen even on failure. Returns a ticket, or
 * gg_fail(). A later failure of the command is reported to the user. */
int gg_command_start(const char *command, json_t *variables, struct gg_trace *trace);
bool gg_command_is_running(int ticket);
/* Waits up to GG_COMMAND_TIMEOUT_NS for all commands, and leaves the rest running. */
void gg_command_await_all(void);

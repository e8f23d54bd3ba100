/* Reads and prints the monitors' answers to `ctl`. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#define GG_CTL_TIMEOUT_MS 5000

/* "-" if the member is no string. */
const char *gg_ctl_text(const json_t *object, const char *key);
long long gg_ctl_integer(const json_t *object, const char *key);
/* Prints a list of games or an action's outcomes, and all errors. Returns the exit status. */
int gg_ctl_print_answer(json_t *result, const char *selector, bool listing, bool as_json);

/* What the subcommands share. Functions that fail have said why on standard error. */
#pragma once

#include "common/base/macros.h"
#include "common/tool/message.h"

#include <getopt.h>
#include <gpugauge.h>
#include <jansson.h>

#define GG_EXIT_USAGE 2

/* getopt_long that stops at the first operand if `in_order`. It adds --help, which prints `usage`
 * and exits, and exits on a wrong option. Returns -1 after the last option. */
int gg_next_option(int argc, char **argv, const struct option *options, const char *usage,
                   bool in_order);
/* Exits if a word is left after the options. */
void gg_refuse_operands(int argc, char **argv);
/* Both of these. Each option's `val` is its place in `given`, which gets its value, or "". */
void gg_read_options(int argc, char **argv, const struct option *options, const char *usage,
                     const char **given);

/* What --json prints. */
void gg_print_json(const json_t *document);

/* The shipped metrics, the user's, then those of `path` if it is not NULL. Problems in the user's
 * folder are warnings; problems in `path` are failure. */
struct gpugauge_catalog *gg_load_catalog(const char *path);

/* The GPU called `name`, or the primary one for NULL, which is NULL on a machine with none. */
bool gg_choose_gpu(const struct gpugauge_machine *machine, const char *name,
                   const struct gpugauge_gpu **gpu);

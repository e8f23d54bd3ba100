/* Command lines. A command declares a table of flags, from which both parsing and --help follow. */
#pragma once

#include "monitor/config/settings.h"

#include <stdio.h>

#define GG_EXIT_USAGE 2

/* Options that several commands take, besides gg_root_option and gg_metric_file_option. */
extern const struct gg_option gg_gpu_option, gg_set_option, gg_metrics_option, gg_json_option,
    gg_record_option, gg_replay_option;

/* Binds an option to where its value goes: `text`, `given` or `parse`. */
struct gg_flag {
    const struct gg_option *option;
    const char **text; /* receives the last value */
    bool *given;
    /* Called for each value, which is NULL for a switch and otherwise points into argv. A wrong
     * value returns gg_fail() with the words that follow "--NAME " in the message. */
    int (*parse)(const struct gg_flag *flag, char *value);
    void *context;
    bool hidden;    /* not listed by --help */
    bool preferred; /* wins when an abbreviation matches several flags */
};

struct gg_usage {
    const char *synopsis; /* the "usage:" line and a description */
    /* Each table ends with an empty row, or is NULL. */
    const struct gg_flag *flags;
    const struct gg_flag *more_flags;
    const char *notes;     /* printed after the flags, or NULL */
    bool stops_at_operand; /* otherwise flags may follow operands */
};

/* Stores the flags and returns the operands, which end with NULL. argv[0] is the command's name.
 * Exits after --help, and with GG_EXIT_USAGE after a wrong flag or value. */
char **gg_parse_flags(const struct gg_usage *usage, int argc, char **argv);
/* For a command that takes no operands: exits with GG_EXIT_USAGE if there are any. */
void gg_reject_operands(const char *command, char **operands);
void gg_print_usage(const struct gg_usage *usage, FILE *stream);
/* For a `parse` function: fails with "wants WANTED, not 'VALUE'". */
int gg_fail_value(const char *wanted, const char *value);

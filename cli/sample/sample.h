/* Sampling at an interval with no game, which `sample` and `record` share. */
#pragma once

#include "cli/common/target.h"
#include "cli/sample/rows.h"

struct gg_sampling {
    const char *gpu;
    const char *set;
    const char *metrics; /* separated by commas */
    struct gg_target target;
    uint64_t interval_ns;
    uint64_t count; /* of rows; 0 is unlimited */
    int32_t pid;
    enum gg_row_format format;
    bool defaults_to_all; /* if none are named: all metrics, not the default set */
    int signals;          /* from gg_signals_watch(), while it runs */
};

/* Overrides the defaults in `sampling` with the flags, and returns the operands. Exits as
 * gg_parse_flags() does. */
char **gg_sampling_parse(struct gg_sampling *sampling, const char *synopsis, int argc, char **argv);
/* Prints the error if it fails. */
bool gg_sampling_run(struct gg_sampling *sampling);

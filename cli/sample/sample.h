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
    uint64_t count; /* 0 for no end */
    int32_t pid;
    enum gg_row_format format;
    bool prefers_all; /* every metric, not the default set, where none are named */
};

#define GG_SAMPLING_USAGE                                                                          \
    "  --gpu ID            a PCI address or DRM node; by default the primary GPU\n"                \
    "  --set NAME          a set of metrics; `gpugauge metrics list` names them\n"                 \
    "  --metrics A,B       these metrics: alone, or after those of --set\n"                        \
    "  --interval TIME     between rows, from 1ms to 1h (100ms)\n"                                 \
    "  --count N           stop after N rows\n"                                                    \
    "  --pid PID           the process that the game_* metrics describe\n"                         \
    "  --root DIR          read DIR/sys and DIR/proc, and open no device\n"                        \
    "  --metric-file PATH  load these metrics too\n"

/* Changes what the options name, and leaves optind at the first operand. Both say what went
 * wrong.
 */
bool gg_sampling_parse(struct gg_sampling *sampling, int argc, char **argv, const char *usage);
bool gg_sampling_run(struct gg_sampling *sampling);

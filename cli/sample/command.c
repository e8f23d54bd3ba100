#include "cli/common/command.h"
#include "cli/common/common.h"
#include "cli/sample/sample.h"

#include <stdlib.h>

static const char usage[] =
    "usage: gpugauge sample [OPTION...]\n\n"
    "Prints metrics until it is interrupted: the set `default`, unless others are chosen. A "
    "missing\n"
    "value is an empty cell or null, and standard error says why.\n\n" GG_SAMPLING_USAGE
    "  --format csv|json   CSV with a header, or a JSON object on each line (csv)\n"
    "  --record FILE       also save the drivers' raw replies, as `gpugauge record` does\n"
    "  --replay FILE       decode a recording's rows, by default with the recorded metrics\n";

static int run(int argc, char **argv)
{
    struct gg_sampling sampling = {.interval_ns = 100 * GG_MILLISECOND};
    if (!gg_sampling_parse(&sampling, argc, argv, usage))
        return GG_EXIT_USAGE;
    gg_refuse_operands(argc, argv);
    return gg_sampling_run(&sampling) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct gg_command gg_command_sample = {"print metrics, with no game", run};

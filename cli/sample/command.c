#include "cli/common/command.h"
#include "cli/common/common.h"
#include "cli/sample/sample.h"

#include <stdlib.h>

static const char synopsis[] =
    "usage: gpugauge sample [OPTION...]\n\n"
    "Prints metrics until it is interrupted. By default these are the set `default` on the "
    "primary\n"
    "GPU, or with --replay the recorded ones. A missing value is an empty cell or null, and\n"
    "standard error says why.\n";

static int run(int argc, char **argv)
{
    struct gg_sampling sampling = {.interval_ns = 100 * GG_MILLISECOND};
    gg_reject_operands(argv[0], gg_sampling_parse(&sampling, synopsis, argc, argv));
    return gg_sampling_run(&sampling) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct gg_command gg_command_sample = {"sample", "print metrics, with no game", run};

#include "cli/common/command.h"
#include "cli/common/common.h"
#include "cli/sample/sample.h"

#include <stdlib.h>

static const char usage[] =
    "usage: gpugauge record [OPTION...] FILE\n\n"
    "Saves the drivers' raw replies for a bug report, without serial numbers or user names: a "
    "probe\n"
    "of every GPU, then 50 rows of every metric of one, unless others are chosen. `gpugauge "
    "probe`\n"
    "and `gpugauge sample` decode it on any machine with --replay FILE.\n\n" GG_SAMPLING_USAGE;

static int run(int argc, char **argv)
{
    struct gg_sampling sampling = {.interval_ns = 100 * GG_MILLISECOND,
                                   .count = 50,
                                   .format = GG_NO_ROWS,
                                   .prefers_all = true};
    if (!gg_sampling_parse(&sampling, argc, argv, usage))
        return GG_EXIT_USAGE;
    if (optind != argc - 1 || sampling.target.record) {
        gg_message("record: name one file to write; see --help");
        return GG_EXIT_USAGE;
    }
    sampling.target.record = argv[optind];
    if (!gg_sampling_run(&sampling))
        return EXIT_FAILURE;
    gg_message("wrote %s", argv[optind]);
    return EXIT_SUCCESS;
}

const struct gg_command gg_command_record = {"save the drivers' raw replies, for a bug report",
                                             run};

#include "cli/common/command.h"
#include "cli/common/common.h"
#include "cli/sample/sample.h"

#include <stdlib.h>

static const char synopsis[] =
    "usage: gpugauge record [OPTION...] FILE\n\n"
    "Saves the drivers' raw replies for a bug report, without serial numbers or user names: a\n"
    "probe of every GPU, then by default 50 rows of every metric of the primary GPU.\n"
    "`gpugauge probe` and `gpugauge sample` decode it on any machine with --replay FILE.\n";

static int run(int argc, char **argv)
{
    struct gg_sampling sampling = {.interval_ns = 100 * GG_MILLISECOND,
                                   .count = 50,
                                   .format = GG_NO_ROWS,
                                   .defaults_to_all = true};
    char **operands = gg_sampling_parse(&sampling, synopsis, argc, argv);
    if (!operands[0] || operands[1] || sampling.target.record) {
        gg_message("record: name one file to write; see --help");
        return GG_EXIT_USAGE;
    }
    sampling.target.record = operands[0];
    if (!gg_sampling_run(&sampling))
        return EXIT_FAILURE;
    gg_message("wrote %s", operands[0]);
    return EXIT_SUCCESS;
}

const struct gg_command gg_command_record = {
    "record", "save the drivers' raw replies, for a bug report", run};

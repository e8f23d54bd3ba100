#include "cli/common/command.h"
#include "cli/common/common.h"
#include "cli/common/probe.h"
#include "cli/probe/print.h"

#include <stdlib.h>

static const char usage[] =
    "usage: gpugauge probe [--json] [--all] [--root DIR | --replay FILE] [--metric-file PATH]\n\n"
    "Describes this machine and each GPU: what can be measured, and why not the rest.\n"
    "No sleeping GPU is woken.\n\n"
    "  --json              everything, for programs\n"
    "  --all               name every metric, however long the list\n"
    "  --root DIR          read DIR/sys and DIR/proc, and open no device\n"
    "  --replay FILE       describe the machine on which `gpugauge record` wrote FILE\n"
    "  --metric-file PATH  load these metrics too\n";

static bool print_json(const struct gg_target *target)
{
    json_t *report = gg_probe_json(target);
    if (!report)
        return false;
    gg_print_json(report);
    json_decref(report);
    return true;
}

static int run(int argc, char **argv)
{
    enum {
        JSON,
        ALL,
        ROOT,
        REPLAY,
        METRIC_FILE,
        OPTION_COUNT
    };
    static const struct option options[] = {
        {"json", no_argument, NULL, JSON},
        {"all", no_argument, NULL, ALL},
        {"root", required_argument, NULL, ROOT},
        {"replay", required_argument, NULL, REPLAY},
        {"metric-file", required_argument, NULL, METRIC_FILE},
        {0},
    };
    const char *given[OPTION_COUNT] = {0};
    gg_read_options(argc, argv, options, usage, given);
    struct gg_target target = {
        .root = given[ROOT], .replay = given[REPLAY], .metric_file = given[METRIC_FILE]};
    bool is_open = gg_target_open(&target);
    bool printed = is_open && (given[JSON] ? print_json(&target)
                                           : gg_probe_print(&target, given[ALL] != NULL));
    if (is_open && !printed)
        gg_message("%s", gpugauge_last_error());
    gg_target_finish(&target);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct gg_command gg_command_probe = {"say what this machine can measure, and why not", run};

#include "cli/common/command.h"
#include "cli/common/common.h"
#include "cli/common/probe.h"
#include "cli/probe/print.h"

#include <stdlib.h>

static const char synopsis[] =
    "usage: gpugauge probe [OPTION...]\n\n"
    "Describes this machine and each GPU: what can be measured, and why not the rest.\n"
    "No sleeping GPU is woken.\n";

static const struct gg_option all_option = {.flag = "all",
                                            .help = "name every metric, however long the list"};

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
    struct gg_target target = {0};
    bool as_json = false, all = false;
    const struct gg_flag flags[] = {
        {&gg_json_option, .given = &as_json},
        {&all_option, .given = &all},
        {&gg_root_option, .text = &target.root},
        {&gg_replay_option, .text = &target.replay},
        {&gg_metric_file_option, .text = &target.metric_file},
        {0},
    };
    gg_reject_operands(argv[0],
                       gg_parse_flags(&(struct gg_usage){synopsis, .flags = flags}, argc, argv));
    bool is_open = gg_target_open(&target);
    bool printed = is_open && (as_json ? print_json(&target) : gg_probe_print(&target, all));
    if (is_open && !printed)
        gg_message("%s", gpugauge_last_error());
    gg_target_finish(&target);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct gg_command gg_command_probe = {"probe",
                                            "say what this machine can measure, and why not", run};

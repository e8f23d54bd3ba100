#include "cli/common/command.h"
#include "cli/common/common.h"
#include "cli/common/probe.h"
#include "cli/probe/print.h"
#include "cli/probe/summary.h"

#include <stdlib.h>

static const char synopsis[] =
    "usage: gpugauge probe [OPTION...]\n\n"
    "Says what works on the primary GPU, what one step would unlock, and what it lacks.\n"
    "No sleeping GPU is woken.\n";

static const struct gg_option all_option = {.flag = "all",
                                            .help = "list every GPU, fact and metric in full"};

static bool print_json(const struct gg_target *target, const struct gpugauge_gpu *only)
{
    json_t *report = gg_probe_gpu_json(target, only);
    if (!report)
        return false;
    gg_print_json(report);
    json_decref(report);
    return true;
}

static bool print(const struct gg_target *target, const char *gpu_name, bool as_json, bool all)
{
    const struct gpugauge_gpu *only = NULL;
    if (gpu_name && !(only = gpugauge_machine_find_gpu(target->machine, gpu_name)))
        return false;
    if (as_json)
        return print_json(target, only);
    return all ? gg_probe_print_all(target, only) : gg_probe_print_summary(target, only);
}

static int run(int argc, char **argv)
{
    struct gg_target target = {0};
    bool as_json = false, all = false;
    const char *gpu_name = NULL;
    const struct gg_flag flags[] = {
        {&gg_json_option, .given = &as_json},
        {&all_option, .given = &all},
        {&gg_gpu_option, .text = &gpu_name},
        {&gg_root_option, .text = &target.root},
        {&gg_replay_option, .text = &target.replay},
        {&gg_metric_file_option, .text = &target.metric_file},
        {0},
    };
    gg_reject_operands(argv[0],
                       gg_parse_flags(&(struct gg_usage){synopsis, .flags = flags}, argc, argv));
    bool is_open = gg_target_open(&target);
    bool printed = is_open && print(&target, gpu_name, as_json, all);
    if (is_open && !printed)
        gg_message("%s", gpugauge_last_error());
    gg_target_finish(&target);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct gg_command gg_command_probe = {"probe",
                                            "say what this machine can measure, and why not", run};

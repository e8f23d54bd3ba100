#include "cli/common/command.h"
#include "cli/common/common.h"
#include "cli/selftest/bursts.h"
#include "cli/selftest/rules.h"
#include "common/tool/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_VERSION 1
#define EXIT_INCOMPLETE 3

static const char synopsis[] =
    "usage: gpugauge selftest [OPTION...]\n\n"
    "Checks every metric against a known Vulkan load, for ten seconds on each GPU. It needs no\n"
    "display; close games first. It exits with 0 if all pass, 1 if one fails, and 3 if no load\n"
    "could be applied.\n";

struct selftest {
    struct gg_target target;
    size_t metric_count;
    bool as_json;
    json_t *results;
    size_t counts[GG_VERDICT_COUNT];
    bool had_load;
};

static void count_verdicts(struct selftest *test, json_t *result)
{
    const char *name;
    json_t *metric;
    json_object_foreach (json_object_get(result, "metrics"), name, metric) {
        for (size_t i = 0; i < GG_VERDICT_COUNT; i++) {
            if (strcmp(json_string_value(json_object_get(metric, "result")), gg_verdict_names[i]) ==
                0)
                test->counts[i]++;
        }
    }
}

static bool test_gpu(struct selftest *test, const struct gpugauge_gpu *gpu)
{
    struct gg_trial trial = {.metric_count = test->metric_count};
    bool ran = gg_trial_run(&trial, &test->target, gpu);
    if (ran) {
        json_t *result = json_pack("{so so}", "id", gg_json_text(gpu ? gpugauge_gpu_id(gpu) : NULL),
                                   "name", gg_json_text(gpu ? gpugauge_gpu_name(gpu) : NULL));
        json_object_update_new(result, gg_trial_evaluate(&trial));
        count_verdicts(test, result);
        test->had_load |= !*trial.load_error;
        if (!test->as_json)
            gg_selftest_print(result);
        json_array_append_new(test->results, result);
    } else {
        gg_message("%s", gpugauge_last_error());
    }
    gg_trial_finish(&trial);
    return ran;
}

static bool test_gpus(struct selftest *test, const char *name)
{
    const struct gpugauge_machine *machine = test->target.machine;
    const struct gpugauge_gpu *gpu;
    test->metric_count = gg_selftest_add_references(test->target.catalog);
    if (name || gpugauge_machine_gpu_count(machine) == 0)
        return gg_choose_gpu(machine, name, &gpu) && test_gpu(test, gpu);
    for (size_t i = 0; (gpu = gpugauge_machine_gpu_at(machine, i)); i++) {
        if (!test_gpu(test, gpu))
            return false;
    }
    return true;
}

static int print_summary(const struct selftest *test)
{
    const size_t *counts = test->counts;
    const char *outcome = counts[GG_FAIL] ? "fail" : test->had_load ? "pass" : "incomplete";
    if (test->as_json) {
        json_t *report = json_pack("{si ss sO}", "version", FORMAT_VERSION, "result", outcome,
                                   "gpus", test->results);
        gg_print_json(report);
        json_decref(report);
    } else {
        printf("Result: %s (%zu pass, %zu fail, %zu unsupported)\n", outcome, counts[GG_PASS],
               counts[GG_FAIL], counts[GG_UNSUPPORTED]);
    }
    if (counts[GG_FAIL] && !test->target.record)
        gg_message("for a bug report, run it again with --record FILE and attach the file");
    return counts[GG_FAIL] ? EXIT_FAILURE : test->had_load ? EXIT_SUCCESS : EXIT_INCOMPLETE;
}

static int draw_bursts(struct gg_target *target, const char *name)
{
    const struct gpugauge_gpu *gpu;
    bool is_found = gg_target_open(target) && gg_choose_gpu(target->machine, name, &gpu);
    bool has_drawn = is_found && gg_draw_bursts(gpu);
    if (is_found && !has_drawn)
        gg_message("%s", gpugauge_last_error());
    return gg_target_finish(target) && has_drawn ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
    struct selftest test = {0};
    const char *gpu = NULL;
    static const struct gg_option bursts_option = {.flag = GG_DRAW_BURSTS_FLAG};
    bool is_child = false;
    const struct gg_flag flags[] = {
        {&gg_gpu_option, .text = &gpu},
        {&gg_json_option, .given = &test.as_json},
        {&gg_record_option, .text = &test.target.record},
        {&gg_metric_file_option, .text = &test.target.metric_file},
        {&bursts_option, .given = &is_child, .hidden = true},
        {0},
    };
    gg_reject_operands(argv[0],
                       gg_parse_flags(&(struct gg_usage){synopsis, .flags = flags}, argc, argv));
    if (is_child)
        return draw_bursts(&test.target, gpu);
    test.results = json_array();
    bool ran = gg_target_open(&test.target) && test_gpus(&test, gpu);
    int status = ran ? print_summary(&test) : EXIT_FAILURE;
    json_decref(test.results);
    return gg_target_finish(&test.target) ? status : EXIT_FAILURE;
}

const struct gg_command gg_command_selftest = {"selftest",
                                               "check every metric against a known load", run};

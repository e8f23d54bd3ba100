#include "cli/common/command.h"
#include "backends/backends.h"
#include "backends/core/source.h"
#include "cli/common/common.h"
#include "cli/metrics/import/import.h"
#include "common/tool/json.h"
#include "common/tool/terminal.h"

#include <stdio.h>
#include <stdlib.h>

static const char synopsis[] = "usage: gpugauge metrics ACTION [OPTION...]\n\n"
                               "  list      the metrics that a GPU offers, and the sets\n"
                               "  counters  the raw counters that formulas can use\n"
                               "  check     every error in metric files\n"
                               "  import    get Intel's sets of hardware counters for this GPU\n\n"
                               "`gpugauge metrics ACTION --help` lists an action's options.\n";
static const char list_synopsis[] =
    "usage: gpugauge metrics list [OPTION...]\n\n"
    "Lists the metrics that a GPU offers, by default the primary one, and the sets.\n";
static const char counters_synopsis[] =
    "usage: gpugauge metrics counters\n\n"
    "Lists the raw counters that formulas can use, each with its kind and its source.\n";
static const char check_synopsis[] =
    "usage: gpugauge metrics check [PATH...]\n\n"
    "Prints every error in these files or folders, or else in your own metrics folder.\n";

static const struct gg_option all_option = {
    .flag = "all", .help = "also list the unavailable metrics, with the reason"};

struct list_options {
    const char *gpu;
    const char *set;
    const char *root;
    const char *metric_file;
    bool all;
    bool json;
};

static bool is_offered(const struct gpugauge_value *value)
{
    return value->status == GPUGAUGE_OK || value->status == GPUGAUGE_NEEDS_GAME;
}

static void print_metrics(struct gpugauge_sampler *sampler, bool all)
{
    size_t hidden = 0;
    for (size_t i = 0; i < gpugauge_sampler_metric_count(sampler); i++) {
        const struct gpugauge_metric *metric = gpugauge_sampler_metric_at(sampler, i);
        struct gpugauge_value value;
        gpugauge_sampler_describe(sampler, i, &value);
        if (!all && !is_offered(&value)) {
            hidden++;
            continue;
        }
        gg_printf(stdout, "%-28s %-*s %s%s\n", gpugauge_metric_name(metric),
                  gg_field_width(gpugauge_metric_unit(metric), 6), gpugauge_metric_unit(metric),
                  gpugauge_metric_description(metric),
                  value.status == GPUGAUGE_NEEDS_GAME ? " (in a game)" : "");
        if (!is_offered(&value))
            gg_printf(stdout, "%-35s %s: %s%s%s\n", "", gpugauge_status_summary(value.status),
                      value.reason, value.fix ? "; fix: " : "", value.fix ? value.fix : "");
    }
    if (hidden)
        printf("\n%zu more are not available here; --all says why.\n", hidden);
}

static void print_sets(const struct gpugauge_catalog *catalog)
{
    const struct gpugauge_set *set;
    puts("\nSets, for --set:");
    for (size_t i = 0; (set = gpugauge_catalog_set_at(catalog, i)); i++)
        gg_printf(stdout, "%-35s %s\n", gpugauge_set_name(set), gpugauge_set_description(set));
}

static void print_json(struct gpugauge_sampler *sampler, const struct gpugauge_catalog *catalog,
                       bool all)
{
    json_t *metrics = json_object();
    const struct gpugauge_metric *metric;
    for (size_t i = 0; (metric = gpugauge_sampler_metric_at(sampler, i)); i++) {
        struct gpugauge_value value;
        gpugauge_sampler_describe(sampler, i, &value);
        if (all || is_offered(&value))
            json_object_set_new(metrics, gpugauge_metric_name(metric),
                                gg_json_availability(metric, &value));
    }
    json_t *sets = json_object();
    const struct gpugauge_set *set;
    for (size_t i = 0; (set = gpugauge_catalog_set_at(catalog, i)); i++) {
        json_t *names = json_array();
        for (size_t j = 0; (metric = gpugauge_set_metric_at(set, j)); j++)
            json_array_append_new(names, json_string(gpugauge_metric_name(metric)));
        json_object_set_new(sets, gpugauge_set_name(set),
                            json_pack("{so so}", "description",
                                      gg_json_text(gpugauge_set_description(set)), "metrics",
                                      names));
    }
    json_t *root = json_pack("{so so}", "metrics", metrics, "sets", sets);
    gg_print_json(root);
    json_decref(root);
}

static bool prepare(struct gpugauge_sampler *sampler, const struct gpugauge_catalog *catalog,
                    const char *set)
{
    if (!sampler || (set && gpugauge_sampler_add_set(sampler, set) < 0))
        return false;
    const struct gpugauge_metric *metric;
    for (size_t i = 0; !set && (metric = gpugauge_catalog_metric_at(catalog, i)); i++)
        gpugauge_sampler_add_metric(sampler, gpugauge_metric_name(metric));
    return gpugauge_sampler_prepare(sampler) == 0;
}

static bool print_list(const struct list_options *options, const struct gpugauge_catalog *catalog)
{
    struct gpugauge_machine *machine = gpugauge_machine_create(options->root);
    const struct gpugauge_gpu *gpu = NULL;
    if (machine && !gg_choose_gpu(machine, options->gpu, &gpu)) {
        gpugauge_machine_destroy(machine);
        return false;
    }
    struct gpugauge_sampler *sampler = gpugauge_sampler_create(machine, gpu, catalog);
    bool prepared = prepare(sampler, catalog, options->set);
    if (!prepared) {
        gg_message("%s", gpugauge_last_error());
    } else if (options->json) {
        print_json(sampler, catalog, options->all);
    } else {
        print_metrics(sampler, options->all);
        if (!options->set)
            print_sets(catalog);
    }
    gpugauge_sampler_destroy(sampler);
    gpugauge_machine_destroy(machine);
    return prepared;
}

static int list(int argc, char **argv)
{
    struct list_options options = {0};
    const struct gg_flag flags[] = {
        {&gg_gpu_option, .text = &options.gpu},
        {&gg_set_option, .text = &options.set},
        {&all_option, .given = &options.all},
        {&gg_json_option, .given = &options.json},
        {&gg_root_option, .text = &options.root},
        {&gg_metric_file_option, .text = &options.metric_file},
        {0},
    };
    gg_reject_operands(
        argv[0], gg_parse_flags(&(struct gg_usage){list_synopsis, .flags = flags}, argc, argv));
    struct gpugauge_catalog *catalog = gg_load_catalog_under(options.root, options.metric_file);
    bool shown = catalog && print_list(&options, catalog);
    gpugauge_catalog_destroy(catalog);
    return shown ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int list_counters(int argc, char **argv)
{
    static const char *const kinds[] = {[GG_LEVEL] = "level",
                                        [GG_AMOUNT] = "amount",
                                        [GG_FLAGS] = "flags",
                                        [GG_CONSTANT] = "constant"};
    gg_reject_operands(
        argv[0], gg_parse_flags(&(struct gg_usage){.synopsis = counters_synopsis}, argc, argv));
    const struct gg_source_type *type;
    for (size_t i = 0; (type = gg_source_type_at(i)); i++) {
        for (size_t j = 0; j < type->counter_count; j++)
            printf("%-44s %-9s %s\n", type->counters[j].name, kinds[type->counters[j].kind],
                   type->name);
    }
    return EXIT_SUCCESS;
}

static int check(int argc, char **argv)
{
    char **paths = gg_parse_flags(&(struct gg_usage){.synopsis = check_synopsis}, argc, argv);
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    /* The named files may refer to the user's metrics. If those have errors they are left out, so
     * that only errors of the named files are printed. */
    if (catalog && gpugauge_catalog_load_user(catalog) < 0 && *paths) {
        gg_message(
            "your metrics folder has problems, and is left out: see `gpugauge metrics check`");
        gpugauge_catalog_destroy(catalog);
        catalog = gpugauge_catalog_create();
    }
    if (!catalog) {
        gg_message("%s", gpugauge_last_error());
        return EXIT_FAILURE;
    }
    while (*paths)
        gpugauge_catalog_load(catalog, *paths++);
    size_t count = gpugauge_catalog_problem_count(catalog);
    for (size_t i = 0; i < count; i++)
        gg_printf(stderr, "%s\n", gpugauge_catalog_problem_at(catalog, i));
    if (count == 0)
        printf("No problems: %zu metrics and %zu sets, with the shipped ones.\n",
               gpugauge_catalog_metric_count(catalog), gpugauge_catalog_set_count(catalog));
    gpugauge_catalog_destroy(catalog);
    return count ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } actions[] = {
        {"list", list},
        {"counters", list_counters},
        {"check", check},
        {"import", gg_metrics_import},
    };
    for (size_t i = 0; argc > 1 && i < GG_COUNT(actions); i++) {
        if (strcmp(argv[1], actions[i].name) == 0)
            return actions[i].run(argc - 1, argv + 1);
    }
    const struct gg_usage usage = {synopsis, .stops_at_operand = true};
    gg_parse_flags(&usage, argc, argv);
    gg_print_usage(&usage, stderr);
    return GG_EXIT_USAGE;
}

const struct gg_command gg_command_metrics = {"metrics", "list, check and import metrics", run};

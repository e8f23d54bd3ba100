#include "cli/common/common.h"

#include "common/base/text.h"
#include "common/tool/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void refuse(const char *command, const char *fault, const char *word)
{
    gg_message("%s: %s '%s'; see --help", command, fault, word);
    exit(GG_EXIT_USAGE);
}

/* After a mistake, optind may or may not have passed the word that holds it. */
static const char *coming_option(int argc, char **argv)
{
    for (int i = optind; i < argc; i++) {
        if (argv[i][0] == '-' && argv[i][1])
            return argv[i];
    }
    return "";
}

int gg_next_option(int argc, char **argv, const struct option *options, const char *usage,
                   bool in_order)
{
    const char *word = coming_option(argc, argv);
    opterr = 0;
    optarg = NULL;
    int option = getopt_long(argc, argv, in_order ? "+:" : ":", options, NULL);
    /* Otherwise `--log -- GAME` would write a file called "--". */
    if (option == ':' || (optarg && !strchr(word, '=') && gg_starts_with(optarg, "--")))
        refuse(argv[0], "a value must follow", word);
    if (option != '?')
        return option;
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0)
        refuse(argv[0], word[1] == '-' ? "unknown option" : "options have two dashes, unlike",
               word);
    fputs(usage, stdout);
    exit(EXIT_SUCCESS);
}

void gg_refuse_operands(int argc, char **argv)
{
    if (optind < argc)
        refuse(argv[0], "unexpected", argv[optind]);
}

void gg_read_options(int argc, char **argv, const struct option *options, const char *usage,
                     const char **given)
{
    for (int option; (option = gg_next_option(argc, argv, options, usage, false)) >= 0;)
        given[option] = optarg ? optarg : "";
    gg_refuse_operands(argc, argv);
}

void gg_print_json(const json_t *document)
{
    gg_json_print(stdout, document, JSON_INDENT(2));
    putchar('\n');
}

struct gpugauge_catalog *gg_load_catalog(const char *path)
{
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    if (!catalog) {
        gg_message("%s", gpugauge_last_error());
        return NULL;
    }
    gpugauge_catalog_load_user(catalog);
    bool failed = path && gpugauge_catalog_load(catalog, path) < 0;
    for (size_t i = 0; i < gpugauge_catalog_problem_count(catalog); i++)
        gg_message("%s", gpugauge_catalog_problem_at(catalog, i));
    if (failed) {
        gpugauge_catalog_destroy(catalog);
        return NULL;
    }
    return catalog;
}

bool gg_choose_gpu(const struct gpugauge_machine *machine, const char *name,
                   const struct gpugauge_gpu **gpu)
{
    *gpu = name ? gpugauge_machine_find_gpu(machine, name) : gpugauge_machine_gpu_at(machine, 0);
    if (name && !*gpu) {
        gg_message("%s", gpugauge_last_error());
        return false;
    }
    if (!name && gpugauge_machine_gpu_count(machine) > 1)
        gg_message("using %s (%s); --gpu chooses another", gpugauge_gpu_id(*gpu),
                   gpugauge_gpu_name(*gpu));
    return true;
}

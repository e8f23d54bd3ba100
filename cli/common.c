#include "cli/common.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int gg_next_option(int argc, char **argv, const struct option *options, const char *usage,
                   bool in_order)
{
    opterr = 0;
    int option = getopt_long(argc, argv, in_order ? "+:" : ":", options, NULL);
    if (option != '?' && option != ':')
        return option;
    const char *word = argv[optind - 1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    }
    gg_say("%s: %s '%s'; see --help", argv[0],
           option == ':' ? "a value must follow" : "unknown option", word);
    exit(GG_EXIT_USAGE);
}

struct gpugauge_catalog *gg_load_catalog(const char *path)
{
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    if (!catalog) {
        gg_say("%s", gpugauge_last_error());
        return NULL;
    }
    gpugauge_catalog_load_user(catalog);
    bool failed = path && gpugauge_catalog_load(catalog, path) < 0;
    for (size_t i = 0; i < gpugauge_catalog_problem_count(catalog); i++)
        gg_say("%s", gpugauge_catalog_problem_at(catalog, i));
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
        gg_say("%s", gpugauge_last_error());
        return false;
    }
    if (!name && gpugauge_machine_gpu_count(machine) > 1)
        gg_say("using %s (%s); --gpu chooses another", gpugauge_gpu_id(*gpu),
               gpugauge_gpu_name(*gpu));
    return true;
}

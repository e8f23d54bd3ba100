#include "cli/common/common.h"

#include "common/tool/json.h"

#include <stdio.h>

void gg_print_json(const json_t *document)
{
    gg_json_print(stdout, document, JSON_INDENT(2));
    putchar('\n');
}

struct gpugauge_catalog *gg_load_catalog(const char *path)
{
    return gg_load_catalog_for(NULL, path);
}

struct gpugauge_catalog *gg_load_catalog_under(const char *root, const char *path)
{
    /* A faulty root is reported when the caller creates its own machine. */
    struct gpugauge_machine *machine = root ? gpugauge_machine_create(root) : NULL;
    struct gpugauge_catalog *catalog = gg_load_catalog_for(machine, path);
    gpugauge_machine_destroy(machine);
    return catalog;
}

struct gpugauge_catalog *gg_load_catalog_for(const struct gpugauge_machine *machine,
                                             const char *path)
{
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    if (!catalog) {
        gg_message("%s", gpugauge_last_error());
        return NULL;
    }
    gpugauge_catalog_load_user_for(catalog, machine);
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

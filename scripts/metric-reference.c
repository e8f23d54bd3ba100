/* Prints the manual's metric reference, from the shipped catalog. `make docs` runs this. */
#include "backends/backends.h"
#include "counters/catalog/catalog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A set of sources is a mask, whose bit numbers are the indices of gg_source_type_at(). */
#define MAX_SOURCES 64

static const char introduction[] =
    "# Metric reference\n\n"
    "<!-- Generated from metrics/*.ini by `make docs`. Do not edit. -->\n\n"
    "Metrics are grouped by source; where there are several, italics name them. Sources named\n"
    "`amd-*` and `radeon-*` need [AMD](gpus/amd.md), `intel-*` [Intel](gpus/intel.md), and\n"
    "`nvml-*` and `gpm` [NVIDIA](gpus/nvidia.md). `frames` and the [queries](queries.md) need a\n"
    "running game. The others work with [any driver](gpus/generic.md).\n";

static uint64_t source_of_counter(const char *name)
{
    const struct gg_source_type *type;
    for (size_t i = 0; (type = gg_source_type_at(i)); i++) {
        for (size_t j = 0; j < type->counter_count; j++) {
            if (strcmp(type->counters[j].name, name) == 0)
                return UINT64_C(1) << i;
        }
    }
    return 0;
}

static uint64_t sources_of_metric(const struct gpugauge_catalog *catalog,
                                  const struct gpugauge_metric *metric)
{
    uint64_t sources = 0;
    for (size_t i = 0; i < metric->alternative_count; i++) {
        const struct gg_expression *value = &metric->alternatives[i].value;
        for (size_t j = 0; j < gg_formula_input_count(value->formula); j++) {
            struct gg_input input = value->inputs[j];
            if (input.kind == GG_INPUT_METRIC)
                sources |= sources_of_metric(catalog, catalog->metrics.items[input.index]);
            else if (input.kind == GG_INPUT_COUNTER)
                sources |= source_of_counter(gg_formula_input_name(value->formula, j));
        }
    }
    /* A count that is merely divided by the number of frames belongs to the counting source. */
    uint64_t without_frames = sources & ~source_of_counter("frame.count");
    return without_frames ? without_frames : sources;
}

static void print_metric(const struct gpugauge_metric *metric, uint64_t named_sources)
{
    const char *unit = gpugauge_metric_unit(metric);
    printf("- `%s`", metric->name);
    if (*unit)
        printf(" (%s)", unit);
    printf(": %s", gpugauge_metric_description(metric));
    for (size_t i = 0; i < metric->word_count; i++)
        printf("%s`%s`", i ? ", " : " Words: ", metric->words[i]);
    if (metric->word_count)
        putchar('.');
    for (const char *separator = " *"; named_sources; separator = ", ") {
        printf("%s%s", separator, gg_source_type_at((size_t)__builtin_ctzll(named_sources))->name);
        named_sources &= named_sources - 1;
        if (!named_sources)
            putchar('*');
    }
    putchar('\n');
}

/* The metrics that only `source` gives; or if that is 0, those with several sources. */
static void print_section(const struct gpugauge_catalog *catalog, const char *title,
                          uint64_t source)
{
    const struct gpugauge_metric *metric;
    bool has_title = false;
    for (size_t i = 0; (metric = gpugauge_catalog_metric_at(catalog, i)); i++) {
        uint64_t sources = sources_of_metric(catalog, metric);
        if (source ? sources != source : __builtin_popcountll(sources) == 1)
            continue;
        if (!has_title)
            printf("\n## %s\n\n", title);
        has_title = true;
        print_metric(metric, source ? 0 : sources);
    }
}

static void print_sets(const struct gpugauge_catalog *catalog)
{
    const struct gpugauge_set *set;
    puts("\n## Sets\n");
    for (size_t i = 0; (set = gpugauge_catalog_set_at(catalog, i)); i++) {
        printf("- **`%s`**: %s\n ", gpugauge_set_name(set), gpugauge_set_description(set));
        for (size_t j = 0; j < gpugauge_set_metric_count(set); j++)
            printf("%s `%s`", j ? "," : "", gpugauge_set_metric_at(set, j)->name);
        putchar('\n');
    }
}

int main(void)
{
    if (gg_source_type_at(MAX_SOURCES)) {
        fprintf(stderr, "metric-reference: there are over %d sources\n", MAX_SOURCES);
        return EXIT_FAILURE;
    }
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    if (!catalog || gpugauge_catalog_problem_count(catalog)) {
        fprintf(stderr, "metric-reference: %s\n",
                catalog ? gpugauge_catalog_problem_at(catalog, 0) : gpugauge_last_error());
        gpugauge_catalog_destroy(catalog);
        return EXIT_FAILURE;
    }
    fputs(introduction, stdout);
    print_sets(catalog);
    print_section(catalog, "Several sources", 0);
    const struct gg_source_type *type;
    for (size_t i = 0; (type = gg_source_type_at(i)); i++)
        print_section(catalog, type->name, UINT64_C(1) << i);
    gpugauge_catalog_destroy(catalog);
    return EXIT_SUCCESS;
}

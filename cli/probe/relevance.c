#include "cli/probe/relevance.h"

#include "backends/backends.h"
#include "counters/catalog/catalog.h"

#include <glib.h>

struct search {
    const struct gpugauge_catalog *catalog;
    bool *relevant_counters;
    bool *relevant_metrics;
    bool *visited_metrics;
};

static void mark_counters(const struct search *search, const struct gpugauge_gpu *gpu)
{
    const struct gg_source_type *type;
    for (size_t i = 0; (type = gg_source_type_at(i)); i++) {
        if (gpu ? type->applies && !type->applies(gpu) : type->needs_gpu || type->applies)
            continue;
        for (size_t j = 0; j < type->counter_count; j++) {
            const struct gg_counter_name *counter =
                gg_index_find(&search->catalog->counters, type->counters[j].name);
            search->relevant_counters[counter->index] = true;
        }
    }
}

static bool is_metric_relevant(const struct search *search, size_t index);

static bool is_expression_relevant(const struct search *search,
                                   const struct gg_expression *expression)
{
    if (!expression->formula)
        return true;
    size_t count = gg_formula_input_count(expression->formula);
    unsigned *is_foreign = g_new0(unsigned, count + 1);
    for (size_t i = 0; i < count; i++) {
        struct gg_input input = expression->inputs[i];
        if (input.kind == GG_INPUT_COUNTER)
            is_foreign[i] = !search->relevant_counters[input.index];
        else if (input.kind == GG_INPUT_METRIC)
            is_foreign[i] = !is_metric_relevant(search, input.index);
    }
    size_t weakest = gg_formula_weakest_input(expression->formula, is_foreign);
    bool is_relevant = weakest == GG_FORMULA_UNDEFINED || !is_foreign[weakest];
    g_free(is_foreign);
    return is_relevant;
}

static bool is_metric_relevant(const struct search *search, size_t index)
{
    const struct gpugauge_metric *metric = search->catalog->metrics.items[index];
    bool *is_relevant = &search->relevant_metrics[index];
    if (search->visited_metrics[index])
        return *is_relevant;
    search->visited_metrics[index] = true;
    for (size_t i = 0; i < metric->alternative_count && !*is_relevant; i++) {
        /* A broken formula is the user's to hear of, whichever GPU it was meant for. */
        const struct gg_alternative *alternative = &metric->alternatives[i];
        *is_relevant = alternative->problem || !alternative->is_compiled ||
                       (is_expression_relevant(search, &alternative->value) &&
                        is_expression_relevant(search, &alternative->requirement));
    }
    return *is_relevant;
}

bool *gg_find_relevant_metrics(const struct gpugauge_catalog *catalog,
                               const struct gpugauge_gpu *gpu)
{
    struct search search = {
        .catalog = catalog,
        .relevant_counters = g_new0(bool, catalog->counters.count),
        .relevant_metrics = g_new0(bool, catalog->metrics.count),
        .visited_metrics = g_new0(bool, catalog->metrics.count),
    };
    mark_counters(&search, gpu);
    for (size_t i = 0; i < catalog->metrics.count; i++)
        is_metric_relevant(&search, i);
    g_free(search.relevant_counters);
    g_free(search.visited_metrics);
    return search.relevant_metrics;
}

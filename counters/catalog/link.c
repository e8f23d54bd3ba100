#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "counters/catalog/checks.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define UNVISITED UINT_MAX
#define VISITING (UINT_MAX - 1)

struct linker {
    struct gpugauge_catalog *catalog;
    /* The chain of dependencies that leads to the metric being visited. */
    struct {
        const struct gpugauge_metric *metric;
        const struct gg_alternative *alternative;
    } path[GG_METRIC_MAX_NESTING + 1];
};

/* Marks an alternative as unusable, with the last error as the cause. The problem is not reported
 * again if an earlier link already rejected the alternative. */
static void reject(struct gpugauge_catalog *catalog, struct gg_alternative *alternative,
                   struct gg_file_position position, bool was_rejected)
{
    if (!was_rejected)
        gg_catalog_report(catalog, position, "%s", gpugauge_last_error());
    if (!alternative->problem)
        alternative->problem = gg_format_problem(position, gpugauge_last_error());
    alternative->is_compiled &= alternative->problem != NULL;
}

/* Finding a suggestion is slow, so skip it once the list of problems is full. */
static void fail_unknown(const struct gpugauge_catalog *catalog, const struct gg_index *index,
                         const char *kind, const char *name)
{
    bool listed = catalog->problem_count < GG_CATALOG_MAX_PROBLEMS;
    gg_index_fail_unknown(listed ? index : &(struct gg_index){0}, kind, name);
}

static bool resolve(const struct gpugauge_catalog *catalog, const char *name,
                    struct gg_input *input)
{
    bool dotted = strchr(name, '.') != NULL;
    const struct gg_index *index = dotted ? &catalog->counters : &catalog->metrics;
    const void *item = gg_index_find(index, name);
    if (item && dotted)
        *input = (struct gg_input){GG_INPUT_COUNTER, ((const struct gg_counter_name *)item)->index};
    else if (item)
        *input = (struct gg_input){GG_INPUT_METRIC, ((const struct gpugauge_metric *)item)->index};
    else if (strcmp(name, "elapsed_ns") == 0)
        input->kind = GG_INPUT_ELAPSED_NS;
    else if (strcmp(name, "elapsed_s") == 0)
        input->kind = GG_INPUT_ELAPSED_S;
    else {
        fail_unknown(catalog, index, dotted ? "counter" : "metric", name);
        return false;
    }
    return true;
}

static size_t input_count(const struct gg_expression *expression)
{
    return expression->formula ? gg_formula_input_count(expression->formula) : 0;
}

static void resolve_alternative(struct gpugauge_catalog *catalog,
                                struct gg_alternative *alternative, bool is_rule, bool was_rejected)
{
    struct gg_expression *expressions[] = {&alternative->value, &alternative->requirement};
    for (size_t i = 0; i < GG_COUNT(expressions); i++) {
        struct gg_expression *expression = expressions[i];
        size_t count = input_count(expression);
        if (count && !expression->inputs)
            expression->inputs = calloc(count, sizeof *expression->inputs);
        for (size_t j = 0; j < count; j++) {
            const char *name = gg_formula_input_name(expression->formula, j);
            if (!expression->inputs)
                gg_fail_memory();
            if (expression->inputs && is_rule && strcmp(name, "value") == 0)
                expression->inputs[j].kind = GG_INPUT_VALUE;
            else if (!expression->inputs || !resolve(catalog, name, &expression->inputs[j]))
                reject(catalog, alternative, alternative->position, was_rejected);
        }
    }
    if (!alternative->config_name)
        return;
    alternative->config = gg_index_find(&catalog->configs, alternative->config_name);
    if (!alternative->config) {
        fail_unknown(catalog, &catalog->configs, "config", alternative->config_name);
        reject(catalog, alternative, alternative->position, was_rejected);
    }
}

/* Sets the last error. Returns the position of the formula that was loaded last, since that one
 * closed the cycle. */
static struct gg_file_position fail_cycle(const struct linker *linker, size_t level,
                                          const struct gpugauge_metric *repeated)
{
    size_t first = 0;
    while (linker->path[first].metric != repeated)
        first++;
    char names[400] = "";
    struct gg_file_position latest = {0};
    for (size_t i = first; i <= level; i++) {
        struct gg_file_position position = linker->path[i].alternative->position;
        if (position.order > latest.order ||
            (position.order == latest.order && position.line >= latest.line))
            latest = position;
        gg_append(names, sizeof names, "%s -> ", linker->path[i].metric->name);
    }
    gg_fail(ELOOP, "the metrics form a cycle: %s%s", names, repeated->name);
    return latest;
}

static void visit(struct linker *linker, struct gpugauge_metric *metric, size_t level);

/* Returns the depth of the expression's dependencies on other metrics. */
static unsigned visit_expression(struct linker *linker, struct gg_alternative *alternative,
                                 const struct gg_expression *expression, size_t level,
                                 bool was_rejected)
{
    unsigned depth = 0;
    for (size_t i = 0; i < input_count(expression); i++) {
        if (alternative->problem || !alternative->is_compiled)
            return 0;
        if (expression->inputs[i].kind != GG_INPUT_METRIC)
            continue;
        struct gpugauge_metric *used = linker->catalog->metrics.items[expression->inputs[i].index];
        if (used->depth == UNVISITED && level < GG_METRIC_MAX_NESTING)
            visit(linker, used, level + 1);
        if (used->depth == VISITING) {
            reject(linker->catalog, alternative, fail_cycle(linker, level, used), was_rejected);
        } else if (used->depth >= GG_METRIC_MAX_NESTING) {
            gg_fail(ELOOP, "metrics nest deeper than the limit of %d, through '%s'",
                    GG_METRIC_MAX_NESTING, used->name);
            reject(linker->catalog, alternative, alternative->position, was_rejected);
        } else {
            depth = GG_MAX(depth, used->depth + 1);
        }
    }
    return depth;
}

static void visit(struct linker *linker, struct gpugauge_metric *metric, size_t level)
{
    unsigned depth = 0;
    metric->depth = VISITING;
    linker->path[level].metric = metric;
    for (size_t i = 0; i < metric->alternative_count; i++) {
        struct gg_alternative *alternative = &metric->alternatives[i];
        if (!alternative->is_compiled)
            continue;
        bool was_rejected = alternative->problem != NULL;
        free(alternative->problem);
        alternative->problem = NULL;
        linker->path[level].alternative = alternative;
        resolve_alternative(linker->catalog, alternative, false, was_rejected);
        unsigned value =
            visit_expression(linker, alternative, &alternative->value, level, was_rejected);
        unsigned requirement =
            visit_expression(linker, alternative, &alternative->requirement, level, was_rejected);
        if (!alternative->problem)
            depth = GG_MAX(depth, GG_MAX(value, requirement));
    }
    for (size_t i = 0; i < metric->rule_count; i++) {
        struct gg_rule *rule = metric->rules[i];
        linker->path[level].alternative = &rule->test;
        unsigned own =
            visit_expression(linker, &rule->test, &rule->test.value, level, rule->was_rejected);
        depth = GG_MAX(depth, own);
    }
    metric->depth = depth;
}

/* NULL if there is no such metric, which is reported once. */
static struct gpugauge_metric *find_member(struct gpugauge_catalog *catalog,
                                           struct gg_member *member)
{
    struct gpugauge_metric *metric = gg_index_find(&catalog->metrics, member->name);
    if (!metric && !member->reported) {
        fail_unknown(catalog, &catalog->metrics, "metric", member->name);
        gg_catalog_report(catalog, member->position, "%s", gpugauge_last_error());
        member->reported = true;
    }
    return metric;
}

/* Resolves the rule's formula, and gives the rule to the metrics that it judges. */
static void link_rule(struct gpugauge_catalog *catalog, struct gg_rule *rule)
{
    if (!rule->test.is_compiled)
        return;
    rule->was_rejected = rule->test.problem != NULL;
    free(rule->test.problem);
    rule->test.problem = NULL;
    resolve_alternative(catalog, &rule->test, true, rule->was_rejected);
    for (size_t i = 0; i < rule->member_count; i++) {
        struct gpugauge_metric *metric = find_member(catalog, &rule->members[i]);
        if (!metric || metric->replaced_order > rule->test.position.order)
            continue;
        struct gg_rule **rules = gg_grow(metric->rules, metric->rule_count, sizeof *rules);
        if (!rules) {
            gg_catalog_report(catalog, rule->test.position, "out of memory");
            return;
        }
        metric->rules = rules;
        rules[metric->rule_count++] = rule;
    }
}

/* `listed_in` holds the last set that listed each metric, to skip duplicate members. */
static void link_set(struct gpugauge_catalog *catalog, struct gpugauge_set *set,
                     const struct gpugauge_set **listed_in)
{
    free(set->metrics);
    set->metrics = calloc(set->member_count + 1, sizeof *set->metrics);
    set->metric_count = 0;
    for (size_t i = 0; i < set->member_count; i++) {
        struct gg_member *member = &set->members[i];
        const struct gpugauge_metric *metric = find_member(catalog, member);
        if (!set->metrics || !listed_in) {
            gg_catalog_report(catalog, member->position, "out of memory");
        } else if (metric && listed_in[metric->index] != set) {
            listed_in[metric->index] = set;
            set->metrics[set->metric_count++] = metric;
        }
    }
}

void gg_catalog_link(struct gpugauge_catalog *catalog)
{
    struct gpugauge_metric **metrics = (struct gpugauge_metric **)catalog->metrics.items;
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        metrics[i]->depth = UNVISITED;
        metrics[i]->rule_count = 0;
    }
    for (size_t i = 0; i < catalog->rules.count; i++)
        link_rule(catalog, catalog->rules.items[i]);
    struct linker linker = {.catalog = catalog};
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        if (metrics[i]->depth == UNVISITED)
            visit(&linker, metrics[i], 0);
    }

    const struct gpugauge_set **listed_in = calloc(catalog->metrics.count + 1, sizeof *listed_in);
    for (size_t i = 0; i < catalog->sets.count; i++)
        link_set(catalog, catalog->sets.items[i], listed_in);
    free(listed_in);
}

#include "cli/probe/summary.h"

#include "backends/core/runner.h"
#include "backends/intel/platform.h"
#include "cli/common/probe.h"
#include "cli/probe/print.h"
#include "cli/probe/relevance.h"
#include "cli/probe/table.h"
#include "common/tool/terminal.h"
#include "counters/catalog/catalog.h"

/* The tables' share of a screen of 40 lines. The rest is for the heading, the sets and the end. */
#define TABLES_HEIGHT 32
#define SUPPORT_HEIGHT 2
#define SETS_COLUMN 14

enum state {
    WORKS,
    IN_GAME,
    ONE_STEP,
    NOT_NOW,
    LACKS,
    FOREIGN, /* only for other GPUs, and so not shown */
};

struct summary {
    const struct gpugauge_catalog *catalog;
    struct gpugauge_value *values; /* these two by a metric's index */
    enum state *states;
    struct gg_probe_table tables[FOREIGN];
};

/* Prints those of the facts that are known, on one line. Takes ownership of `facts`. */
static void print_facts(const char *start, struct gpugauge_facts *facts, const char *const *keys)
{
    const char *separator = start;
    for (; facts && *keys; keys++) {
        for (size_t i = 0; i < gpugauge_facts_count(facts); i++) {
            const char *text = gpugauge_facts_text(facts, i);
            if (text && strcmp(gpugauge_facts_key(facts, i), *keys) == 0) {
                gg_printf(stdout, "%s%s%s", separator, strcmp(*keys, "kernel") == 0 ? "Linux " : "",
                          text);
                separator = ", ";
            }
        }
    }
    putchar('\n');
    gpugauge_facts_destroy(facts);
}

static void print_gpu(const struct gpugauge_gpu *gpu)
{
    gg_printf(stdout, "GPU %s: %s", gpugauge_gpu_id(gpu), gpugauge_gpu_name(gpu));
    print_facts(", ", gpugauge_gpu_read_facts(gpu),
                (const char *[]){"driver", "driver_version", NULL});
}

static enum state state_of(const struct gpugauge_value *value, bool is_relevant)
{
    if (value->status == GPUGAUGE_OK)
        return WORKS;
    if (!is_relevant)
        return FOREIGN;
    if (value->status == GPUGAUGE_NEEDS_GAME)
        return IN_GAME;
    if (value->fix)
        return ONE_STEP;
    return value->status == GPUGAUGE_UNSUPPORTED ? LACKS : NOT_NOW;
}

static char *text_of(const struct gpugauge_value *value, enum state state)
{
    if (state > IN_GAME)
        return g_strdup(value->reason);
    if (!value->verified)
        return g_strdup(state == WORKS ? "nothing: a formula of constants"
                                       : "(found out once a game runs)");
    if (state == IN_GAME && value->reason != gg_needs_game.reason)
        return g_strdup_printf("%s (%s)", value->verified, value->reason);
    return g_strdup(value->verified);
}

/* Each metric once: the frame rate, those of the default set, those of other sets, then the rest.
 * Rows and names are cut from the end. */
static GPtrArray *list_by_importance(const struct gpugauge_catalog *catalog)
{
    GPtrArray *metrics = g_ptr_array_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    const struct gpugauge_metric *fps = gpugauge_catalog_find_metric(catalog, "fps");
    if (fps && g_hash_table_add(listed, (void *)fps))
        g_ptr_array_add(metrics, (void *)fps);
    const struct gpugauge_set *set = gpugauge_catalog_find_set(catalog, "default");
    for (size_t next = 0; set; set = gpugauge_catalog_set_at(catalog, next++)) {
        for (size_t i = 0; i < set->metric_count; i++) {
            if (g_hash_table_add(listed, (void *)set->metrics[i]))
                g_ptr_array_add(metrics, (void *)set->metrics[i]);
        }
    }
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        if (g_hash_table_add(listed, catalog->metrics.items[i]))
            g_ptr_array_add(metrics, catalog->metrics.items[i]);
    }
    return metrics;
}

static void fill_tables(struct summary *summary)
{
    g_autoptr(GPtrArray) metrics = list_by_importance(summary->catalog);
    for (guint i = 0; i < metrics->len; i++) {
        const struct gpugauge_metric *metric = metrics->pdata[i];
        const struct gpugauge_value *value = &summary->values[metric->index];
        enum state state = summary->states[metric->index];
        if (state == FOREIGN)
            continue;
        g_autofree char *text = text_of(value, state);
        gg_probe_table_add(&summary->tables[state], metric->name,
                           state == ONE_STEP ? value->fix : NULL, text);
    }
}

/* Shortens the tallest table until all fit. What works may be twice as tall as the others, and the
 * steps, which a user acts on, are shortened last. */
static void fit_tables(struct summary *summary, size_t max_height)
{
    bool is_shortest[FOREIGN] = {0};
    for (;;) {
        size_t total = 0, tallest = ONE_STEP, tallest_height = 0;
        for (size_t i = 0; i < FOREIGN; i++) {
            size_t height = gg_probe_table_height(&summary->tables[i]);
            total += height;
            height *= i == WORKS ? 1 : 2;
            if (i != ONE_STEP && !is_shortest[i] && height > tallest_height) {
                tallest = i;
                tallest_height = height;
            }
        }
        if (total <= max_height || is_shortest[tallest])
            return;
        is_shortest[tallest] = !gg_probe_table_shorten(&summary->tables[tallest]);
    }
}

/* A set is worth trying if enough of the members that it requires are in a state up to `worst`. One
 * that names other GPUs' metrics was perhaps made for those, so it needs more, and must add a
 * metric to the sets found before it. A set that a step would at least double waits for it. */
static bool is_worth_trying(const struct summary *summary, const struct gpugauge_set *set,
                            enum state worst, const bool *is_covered)
{
    size_t required = 0, usable = 0, working = 0, unlockable = 0;
    bool has_foreign = false, adds = false;
    for (size_t i = 0; i < set->metric_count; i++) {
        size_t index = set->metrics[i]->index;
        bool is_required = !gpugauge_set_has_optional(set, set->metrics[i]);
        bool is_usable = summary->states[index] <= worst;
        required += is_required;
        usable += is_required && is_usable;
        working += summary->states[index] <= IN_GAME;
        unlockable += summary->states[index] == ONE_STEP;
        has_foreign |= summary->states[index] == FOREIGN;
        adds |= is_usable && !is_covered[index];
    }
    if (worst < ONE_STEP && unlockable >= working)
        return false;
    if (has_foreign || !required)
        return adds && 2 * usable >= required;
    return 3 * usable >= required;
}

static void print_sets(const struct summary *summary)
{
    static const struct {
        const char *start;
        enum state worst;
        size_t height;
    } lines[] = {{"Sets to try:", IN_GAME, 2}, {"After a step:", ONE_STEP, 1}};
    const struct gpugauge_catalog *catalog = summary->catalog;
    bool *is_covered = g_new0(bool, catalog->metrics.count);
    bool *is_listed = g_new0(bool, catalog->sets.count);
    putchar('\n');
    for (size_t line = 0; line < GG_COUNT(lines); line++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        const struct gpugauge_set *set;
        for (size_t i = 0; (set = gpugauge_catalog_set_at(catalog, i)); i++) {
            if (is_listed[i] || !is_worth_trying(summary, set, lines[line].worst, is_covered))
                continue;
            is_listed[i] = true;
            g_ptr_array_add(names, set->name);
            for (size_t j = 0; j < set->metric_count; j++)
                is_covered[set->metrics[j]->index] = true;
        }
        g_auto(GStrv) text =
            gg_probe_fit_names(names, GG_PROBE_WIDTH - SETS_COLUMN, lines[line].height);
        for (size_t i = 0; text[i]; i++)
            gg_printf(stdout, "%-*s%s\n", SETS_COLUMN, i ? "" : lines[line].start, text[i]);
    }
    g_free(is_covered);
    g_free(is_listed);
}

/* Intel's own sets are in no catalog until they are imported, so no metric has this fix. */
static void print_import_step(const struct gpugauge_catalog *catalog,
                              const struct gpugauge_gpu *gpu)
{
    if (!gpu || gpu->vendor_id != GG_VENDOR_INTEL || !gg_intel_find_platform(gpu->device_id))
        return;
    const struct gpugauge_set *set;
    for (size_t i = 0; (set = gpugauge_catalog_set_at(catalog, i)); i++) {
        if (g_str_has_prefix(set->name, "oa-"))
            return;
    }
    printf("%-*s`gpugauge metrics import` adds Intel's own sets for this GPU\n", SETS_COLUMN,
           "More sets:");
}

static bool print_metrics(const struct gg_target *target, const struct gpugauge_gpu *gpu)
{
    struct gpugauge_sampler *sampler = gg_probe_metrics(target, gpu);
    if (!sampler)
        return false;
    size_t count = gpugauge_catalog_metric_count(target->catalog);
    g_autofree bool *is_relevant = gg_find_relevant_metrics(target->catalog, gpu);
    g_autofree struct gpugauge_value *values = g_new0(struct gpugauge_value, count);
    g_autofree enum state *states = g_new0(enum state, count);
    for (size_t i = 0; i < count; i++) {
        gpugauge_sampler_describe(sampler, i, &values[i]);
        states[i] = state_of(&values[i], is_relevant[i]);
    }
    struct summary summary = {
        target->catalog,
        values,
        states,
        {
            [WORKS] = {"Works", "Verified against"},
            [IN_GAME] = {"Works in a game", "Verified against"},
            [ONE_STEP] = {"One step away", "Why"},
            [NOT_NOW] = {"Not readable now", "Why"},
            [LACKS] = {"Lacks", "Why"},
        },
    };
    fill_tables(&summary);
    bool is_supported = gpu && !gpugauge_gpu_unsupported_reason(gpu);
    fit_tables(&summary, TABLES_HEIGHT - (is_supported ? 0 : SUPPORT_HEIGHT));
    for (size_t i = 0; i < FOREIGN; i++) {
        gg_probe_table_print(&summary.tables[i]);
        gg_probe_table_finish(&summary.tables[i]);
    }
    print_sets(&summary);
    print_import_step(target->catalog, gpu);
    puts(
        "Try one with `gpugauge run --set NAME -- GAME`. `gpugauge probe --all` lists everything.");
    gpugauge_sampler_destroy(sampler);
    return true;
}

bool gg_probe_print_summary(const struct gg_target *target, const struct gpugauge_gpu *chosen)
{
    const struct gpugauge_machine *machine = target->machine;
    const struct gpugauge_gpu *gpu = chosen ? chosen : gpugauge_machine_gpu_at(machine, 0);
    print_facts("gpugauge ", gpugauge_machine_read_facts(machine),
                (const char *[]){"gpugauge_version", "kernel", "cpu", NULL});
    if (!gg_target_select_gpu(target, gpu))
        return false;
    if (gpu)
        print_gpu(gpu);
    gg_probe_print_support(gpu);
    if (!print_metrics(target, gpu))
        return false;
    if (!chosen && gpugauge_machine_gpu_count(machine) > 1)
        putchar('\n');
    for (size_t i = 1; !chosen && (gpu = gpugauge_machine_gpu_at(machine, i)); i++)
        gg_printf(stdout, "Also here: %s; see `gpugauge probe --gpu %s`\n", gpugauge_gpu_name(gpu),
                  gpugauge_gpu_id(gpu));
    return true;
}

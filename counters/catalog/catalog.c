#include "counters/catalog/catalog.h"

#include "backends/backends.h"
#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/path.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *gg_format_problem(struct gg_file_position position, const char *cause)
{
    char *text;
    int length = position.line ? asprintf(&text, "%s:%u: %s", position.file, position.line, cause)
                               : asprintf(&text, "%s: %s", position.file, cause);
    return length < 0 ? NULL : text;
}

void gg_catalog_report(struct gpugauge_catalog *catalog, struct gg_file_position position,
                       const char *format, ...)
{
    catalog->total_problems++;
    if (catalog->problem_count > GG_CATALOG_MAX_PROBLEMS)
        return;
    char cause[600] = "too many problems; the rest are not listed";
    if (catalog->problem_count < GG_CATALOG_MAX_PROBLEMS) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(cause, sizeof cause, format, arguments);
        va_end(arguments);
    }
    char **problems = gg_grow(catalog->problems, catalog->problem_count, sizeof *problems);
    if (!problems)
        return;
    catalog->problems = problems;
    problems[catalog->problem_count] =
        position.file ? gg_format_problem(position, cause) : strdup(cause);
    catalog->problem_count += problems[catalog->problem_count] != NULL;
}

static int compare_problems(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Links the catalog. Fails if this load added problems to those of `before`. */
static int finish_loading(struct gpugauge_catalog *catalog, const struct gpugauge_catalog *before)
{
    gg_catalog_link(catalog);
    if (catalog->total_problems == before->total_problems)
        return 0;
    size_t listed = catalog->problem_count - before->problem_count;
    if (listed == 0)
        return gg_fail(EINVAL, "too many problems in metric files");
    char **problems = catalog->problems + before->problem_count;
    qsort(problems, listed - (catalog->problem_count > GG_CATALOG_MAX_PROBLEMS), sizeof *problems,
          compare_problems);
    return gg_fail(EINVAL, "%s", problems[0]);
}

static bool index_counters(struct gg_index *counters)
{
    const struct gg_source_type *type;
    for (size_t i = 0; (type = gg_source_type_at(i)); i++) {
        for (size_t j = 0; j < type->counter_count; j++) {
            size_t count = counters->count;
            struct gg_counter_name *counter =
                gg_index_find_or_add(counters, type->counters[j].name, sizeof *counter);
            if (!counter)
                return false;
            if (counters->count > count)
                counter->index = count;
        }
    }
    return true;
}

struct gpugauge_catalog *gpugauge_catalog_create(void)
{
    struct gpugauge_catalog *catalog = calloc(1, sizeof *catalog);
    if (!catalog || !index_counters(&catalog->counters)) {
        gpugauge_catalog_destroy(catalog);
        gg_fail_memory();
        return NULL;
    }
    gg_catalog_read_shipped(catalog);
    gg_catalog_link(catalog);
    return catalog;
}

static void finish_metric(void *item)
{
    struct gpugauge_metric *metric = item;
    gg_metric_clear_alternatives(metric);
    gg_metric_clear_words(metric);
    free(metric->label);
    free(metric->unit);
    free(metric->description);
}

static void finish_set(void *item)
{
    struct gpugauge_set *set = item;
    gg_set_clear_members(set);
    free(set->metrics);
    free(set->description);
}

static void finish_config(void *item)
{
    gg_config_clear_entries(item);
}

void gpugauge_catalog_destroy(struct gpugauge_catalog *catalog)
{
    if (!catalog)
        return;
    gg_index_finish(&catalog->counters, NULL);
    gg_index_finish(&catalog->metrics, finish_metric);
    gg_index_finish(&catalog->sets, finish_set);
    gg_index_finish(&catalog->configs, finish_config);
    gg_index_finish(&catalog->files, NULL);
    for (size_t i = 0; i < catalog->problem_count; i++)
        free(catalog->problems[i]);
    free(catalog->problems);
    free(catalog);
}

int gpugauge_catalog_load(struct gpugauge_catalog *catalog, const char *path)
{
    struct gpugauge_catalog before = *catalog;
    char *names = gg_io_list(&(struct gg_io){0}, "%s", path);
    if (!names)
        gg_catalog_read_file(catalog, path);
    GG_FOR_EACH (name, names) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%s/%s", path, name);
        if (gg_has_suffix(name, ".ini"))
            gg_catalog_read_file(catalog, file);
    }
    free(names);
    return finish_loading(catalog, &before);
}

int gpugauge_catalog_load_user(struct gpugauge_catalog *catalog)
{
    char path[PATH_MAX];
    if (!gg_config_path("metrics", path, sizeof path) || access(path, F_OK) < 0)
        return 0;
    return gpugauge_catalog_load(catalog, path);
}

int gpugauge_catalog_define(struct gpugauge_catalog *catalog, const char *name, const char *formula)
{
    struct gpugauge_catalog before = *catalog;
    gg_catalog_read_formula(catalog, name, formula);
    return finish_loading(catalog, &before);
}

size_t gpugauge_catalog_problem_count(const struct gpugauge_catalog *catalog)
{
    return catalog->problem_count;
}

const char *gpugauge_catalog_problem_at(const struct gpugauge_catalog *catalog, size_t index)
{
    return index < catalog->problem_count ? catalog->problems[index] : NULL;
}

static const void *find(const struct gg_index *index, const char *kind, const char *name)
{
    char lowered[GG_NAME_MAX_LENGTH + 2];
    snprintf(lowered, sizeof lowered, "%s", name);
    const void *item = gg_index_find(index, gg_lower(lowered));
    if (!item)
        gg_index_fail_unknown(index, kind, lowered);
    return item;
}

size_t gpugauge_catalog_metric_count(const struct gpugauge_catalog *catalog)
{
    return catalog->metrics.count;
}

const struct gpugauge_metric *gpugauge_catalog_metric_at(const struct gpugauge_catalog *catalog,
                                                         size_t index)
{
    return index < catalog->metrics.count ? catalog->metrics.items[index] : NULL;
}

const struct gpugauge_metric *gpugauge_catalog_find_metric(const struct gpugauge_catalog *catalog,
                                                           const char *name)
{
    return find(&catalog->metrics, "metric", name);
}

size_t gpugauge_catalog_set_count(const struct gpugauge_catalog *catalog)
{
    return catalog->sets.count;
}

const struct gpugauge_set *gpugauge_catalog_set_at(const struct gpugauge_catalog *catalog,
                                                   size_t index)
{
    return index < catalog->sets.count ? catalog->sets.items[index] : NULL;
}

const struct gpugauge_set *gpugauge_catalog_find_set(const struct gpugauge_catalog *catalog,
                                                     const char *name)
{
    return find(&catalog->sets, "set", name);
}

#include "counters/catalog/catalog.h"

#include "backends/backends.h"
#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/path.h"
#include "counters/catalog/intel-sets.h"

#include <dirent.h>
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
    gg_catalog_finish_checks(catalog);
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

static int is_metric_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && gg_has_suffix(entry->d_name, ".ini");
}

/* Reads a file, or a folder's files. With `chipsets`, it skips Intel's sets for any others. The
 * folder is not listed through gg_io, because a replay would look for it in the recording. */
static void read_path(struct gpugauge_catalog *catalog, const char *path,
                      const struct gg_chipsets *chipsets)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_metric_file, versionsort);
    if (count < 0) {
        gg_catalog_read_file(catalog, path);
        return;
    }
    for (int i = 0; i < count; i++) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%s/%s", path, entries[i]->d_name);
        const char *chipset = chipsets ? gg_intel_sets_chipset(file) : NULL;
        if (!chipset || gg_chipsets_have(chipsets, chipset))
            gg_catalog_read_file(catalog, file);
        free(entries[i]);
    }
    free(entries);
}

int gpugauge_catalog_load(struct gpugauge_catalog *catalog, const char *path)
{
    struct gpugauge_catalog before = *catalog;
    read_path(catalog, path, NULL);
    return finish_loading(catalog, &before);
}

int gpugauge_catalog_load_user_for(struct gpugauge_catalog *catalog,
                                   const struct gpugauge_machine *machine)
{
    struct gpugauge_catalog before = *catalog;
    const struct gg_chipsets chipsets = gg_chipsets_of(machine);
    char path[PATH_MAX];
    for (size_t i = 0; i < chipsets.count; i++) {
        if (!gg_find_imported_sets(chipsets.names[i], path) &&
            gg_find_installed_sets(chipsets.names[i], path))
            gg_catalog_read_file(catalog, path);
    }
    if (gg_config_path("metrics", path, sizeof path) && access(path, F_OK) == 0)
        read_path(catalog, path, &chipsets);
    return catalog->files_loaded == before.files_loaded ? 0 : finish_loading(catalog, &before);
}

int gpugauge_catalog_load_user(struct gpugauge_catalog *catalog)
{
    return gpugauge_catalog_load_user_for(catalog, NULL);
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
    const struct gpugauge_set *set = find(&catalog->sets, "set", name);
    if (!set && gg_starts_with(name, "oa-") && !gg_index_find(&catalog->sets, "oa-render-basic"))
        gg_fail(ENOENT,
                "unknown set '%.127s'; `gpugauge metrics import` gets Intel's sets for this GPU",
                name);
    return set;
}

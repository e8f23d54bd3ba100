/* Reads metric files into a catalog. Names are resolved afterwards, by gg_catalog_link. */
#include "common/base/array.h"
#include "common/base/ini.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "counters/catalog/reader.h"

#include <stdio.h>
#include <stdlib.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz_"
#define DIGITS "0123456789"

/* Pairs of NUL-terminated strings, a file's name and its text. An empty name ends the list. */
extern const char gg_shipped_metrics[];

void *gg_reader_check_allocation(struct metric_file_reader *reader, void *memory)
{
    if (!memory && !reader->aborted)
        REPORT(reader, "out of memory");
    reader->aborted |= !memory;
    return memory;
}

void gg_reader_replace_text(struct metric_file_reader *reader, char **field, const char *text)
{
    free(*field);
    *field = *text ? gg_reader_check_allocation(reader, strdup(text)) : NULL;
}

static void read_version(struct metric_file_reader *reader, char *value)
{
    char *end;
    double version = gg_parse_number(value, &end);
    if (*end || version != GG_METRIC_FILE_VERSION) {
        REPORT(reader, "format version '%.20s' is not known; this gpugauge reads version %d", value,
               GG_METRIC_FILE_VERSION);
        reader->aborted = true;
    }
}

static void read_label(struct metric_file_reader *reader, char *value)
{
    gg_reader_replace_text(reader, &reader->metric->label, value);
}

static void read_unit(struct metric_file_reader *reader, char *value)
{
    gg_reader_replace_text(reader, &reader->metric->unit, value);
}

static void read_description(struct metric_file_reader *reader, char *value)
{
    bool of_set = reader->section == SECTION_SET;
    gg_reader_replace_text(
        reader, of_set ? &reader->set->description : &reader->metric->description, value);
}

static void read_config_name(struct metric_file_reader *reader, char *value)
{
    gg_reader_replace_text(reader, &reader->config_name, gg_lower(value));
}

static void read_requirement(struct metric_file_reader *reader, char *value)
{
    gg_reader_replace_text(reader, &reader->requirement, value);
}

bool gg_reader_parse_passive(struct metric_file_reader *reader, char *value)
{
    bool is_passive = strcmp(gg_lower(value), "yes") == 0;
    if (!is_passive && strcmp(value, "no") != 0)
        REPORT(reader, "'passive' is yes or no, not '%.20s'", value);
    return is_passive;
}

static void read_passive(struct metric_file_reader *reader, char *value)
{
    reader->is_passive = gg_reader_parse_passive(reader, value);
}

static bool check_name(struct metric_file_reader *reader, const char *name,
                       const char *also_allowed)
{
    size_t length = strlen(name);
    bool is_valid = strspn(name, LETTERS) > 0 && length <= GG_NAME_MAX_LENGTH;
    for (size_t i = 0; i < length; i++)
        is_valid = is_valid && (strchr(LETTERS DIGITS, name[i]) || strchr(also_allowed, name[i]));
    if (!is_valid)
        REPORT(reader, "'%.127s' is no name: begin with a letter, and use at most %d of a-z0-9_%s",
               name, GG_NAME_MAX_LENGTH, also_allowed);
    return is_valid;
}

static void read_words(struct metric_file_reader *reader, char *value)
{
    struct gpugauge_metric *metric = reader->metric;
    gg_metric_clear_words(metric);
    metric->words =
        gg_reader_check_allocation(reader, calloc(GG_METRIC_MAX_WORDS, sizeof *metric->words));
    for (char *word; metric->words && (word = gg_next_item(&value, LIST_SEPARATORS));) {
        bool fits = metric->word_count < GG_METRIC_MAX_WORDS;
        if (!fits)
            REPORT(reader, "more than the limit of %d words", GG_METRIC_MAX_WORDS);
        if (!fits || !check_name(reader, gg_lower(word), "-") ||
            !(metric->words[metric->word_count++] =
                  gg_reader_check_allocation(reader, strdup(word)))) {
            gg_metric_clear_words(metric);
            return;
        }
    }
}

static void insert_alternative(struct metric_file_reader *reader, size_t index, const char *formula)
{
    struct gpugauge_metric *metric = reader->metric;
    struct gg_alternative *all = gg_reader_check_allocation(
        reader, gg_grow(metric->alternatives, metric->alternative_count, sizeof *all));
    if (!all)
        return;
    metric->alternatives = all;
    reader->added = true;
    struct gg_alternative *added = &all[index];
    memmove(added + 1, added, (metric->alternative_count++ - index) * sizeof *all);
    *added =
        (struct gg_alternative){.position = reader->position, .is_passive = reader->is_passive};
    if (reader->config_name)
        gg_reader_replace_text(reader, &added->config_name, reader->config_name);

    added->value.formula = gg_formula_compile(formula);
    if (added->value.formula && reader->requirement)
        added->requirement.formula = gg_formula_compile(reader->requirement);
    added->is_compiled = !reader->aborted && added->value.formula &&
                         (!reader->requirement || added->requirement.formula);
    if (!added->is_compiled) {
        REPORT(reader, "%s%s", added->value.formula ? "in its 'require': " : "",
               gpugauge_last_error());
        added->problem = gg_format_problem(reader->position, gpugauge_last_error());
    }
}

static void read_fallback(struct metric_file_reader *reader, char *value)
{
    insert_alternative(reader, reader->metric->alternative_count, value);
}

static void read_preference(struct metric_file_reader *reader, char *value)
{
    insert_alternative(reader, reader->preferred++, value);
}

static void read_formula(struct metric_file_reader *reader, char *value)
{
    if (!reader->replaced && reader->added)
        REPORT(reader, "'formula' replaces the lines above it: put it before them");
    if (!reader->replaced) {
        gg_metric_clear_alternatives(reader->metric);
        reader->metric->replaced_order = reader->position.order;
        reader->preferred = 0;
    }
    reader->replaced = true;
    read_fallback(reader, value);
}

void gg_reader_add_members(struct metric_file_reader *reader, struct gg_member **members,
                           size_t *count, char *list, bool optional)
{
    for (char *name; (name = gg_next_item(&list, LIST_SEPARATORS));) {
        struct gg_member *all =
            gg_reader_check_allocation(reader, gg_grow(*members, *count, sizeof *all));
        if (!all)
            return;
        *members = all;
        reader->added = true;
        all[*count] = (struct gg_member){.position = reader->position, .optional = optional};
        gg_reader_replace_text(reader, &all[*count].name, gg_lower(name));
        if (reader->drivers && !reader->aborted)
            gg_reader_replace_text(reader, &all[*count].drivers, reader->drivers);
        *count += !reader->aborted;
    }
}

static void read_more_members(struct metric_file_reader *reader, char *value)
{
    gg_reader_add_members(reader, &reader->set->members, &reader->set->member_count, value, false);
}

static void read_optional_members(struct metric_file_reader *reader, char *value)
{
    gg_reader_add_members(reader, &reader->set->members, &reader->set->member_count, value, true);
}

static void read_drivers(struct metric_file_reader *reader, char *value)
{
    gg_reader_replace_text(reader, &reader->drivers, gg_lower(value));
}

static void read_members(struct metric_file_reader *reader, char *value)
{
    if (!reader->replaced && reader->added)
        REPORT(reader, "'metrics' replaces the lines above it: put it before them");
    if (!reader->replaced)
        gg_set_clear_members(reader->set);
    reader->replaced = true;
    read_more_members(reader, value);
}

static void read_config_entry(struct metric_file_reader *reader, const char *key, const char *value)
{
    struct gg_config *config = reader->config;
    struct gg_config_entry *entries = gg_reader_check_allocation(
        reader, gg_grow(config->entries, config->entry_count, sizeof *entries));
    if (!entries)
        return;
    config->entries = entries;
    entries[config->entry_count++] =
        (struct gg_config_entry){gg_reader_check_allocation(reader, strdup(key)),
                                 gg_reader_check_allocation(reader, strdup(value))};
    if (reader->aborted)
        gg_config_clear_entries(config);
}

static const struct metric_file_key keys[] = {
    {SECTION_FILE, "version", read_version},
    {SECTION_METRIC, "label", read_label},
    {SECTION_METRIC, "unit", read_unit},
    {SECTION_METRIC, "description", read_description},
    {SECTION_METRIC, "words", read_words},
    {SECTION_METRIC, "formula", read_formula},
    {SECTION_METRIC, "prefer", read_preference},
    {SECTION_METRIC, "fallback", read_fallback},
    {SECTION_METRIC, "config", read_config_name},
    {SECTION_METRIC, "require", read_requirement},
    {SECTION_METRIC, "passive", read_passive},
    {SECTION_SET, "description", read_description},
    {SECTION_SET, "metrics", read_members},
    {SECTION_SET, "add", read_more_members},
    {SECTION_SET, "optional", read_optional_members},
    {SECTION_SET, "drivers", read_drivers},
    {0},
};

static bool is_in_check(const struct metric_file_reader *reader)
{
    return reader->section == SECTION_RULE || reader->section == SECTION_FAULT;
}

static void on_entry(void *context, const char *key, const char *value, unsigned line)
{
    struct metric_file_reader *reader = context;
    reader->position.line = line;
    if (reader->aborted || reader->section == SECTION_SKIPPED)
        return;
    if (reader->section == SECTION_CONFIG) {
        read_config_entry(reader, key, value);
        return;
    }
    struct gg_suggestion suggestion = {.typed = key};
    reader->has_entries = true;
    for (const struct metric_file_key *known = is_in_check(reader) ? gg_check_keys : keys;
         known->key; known++) {
        if (known->section != reader->section)
            continue;
        if (strcmp(known->key, key) == 0) {
            known->read(reader, strdupa(value));
            return;
        }
        gg_suggest(&suggestion, known->key);
    }
    if (reader->section == SECTION_NONE)
        REPORT(reader, "'%s' stands before any section, such as [metric NAME]", key);
    else if (suggestion.best)
        REPORT(reader, "unknown key '%s'; did you mean '%s'?", key, suggestion.best);
    else
        REPORT(reader, "unknown key '%s'", key);
}

static void close_section(struct metric_file_reader *reader)
{
    /* A shipped file may declare a metric whose formulas come from the vendors' files. */
    if (reader->section == SECTION_METRIC && !reader->metric->alternative_count &&
        !reader->shipped && !reader->aborted)
        gg_catalog_report(reader->catalog, reader->section_position, "metric '%s' has no formula",
                          reader->metric->name);
    if (is_in_check(reader))
        gg_reader_close_check(reader);
    gg_reader_replace_text(reader, &reader->config_name, "");
    gg_reader_replace_text(reader, &reader->requirement, "");
    gg_reader_replace_text(reader, &reader->drivers, "");
    reader->section = SECTION_SKIPPED;
    reader->replaced = false;
    reader->added = false;
    reader->has_entries = false;
    reader->is_passive = false;
    reader->preferred = 0;
}

static bool open_metric(struct metric_file_reader *reader, const char *name)
{
    if (strcmp(name, "elapsed_ns") == 0 || strcmp(name, "elapsed_s") == 0) {
        REPORT(reader, "'%s' is built in, and cannot be defined", name);
        return false;
    }
    struct gg_index *metrics = &reader->catalog->metrics;
    size_t count = metrics->count;
    reader->metric = gg_reader_check_allocation(
        reader, gg_index_find_or_add(metrics, name, sizeof *reader->metric));
    if (reader->metric && metrics->count > count)
        reader->metric->index = count;
    return reader->metric != NULL;
}

static bool open_set(struct metric_file_reader *reader, const char *name)
{
    reader->set = gg_reader_check_allocation(
        reader, gg_index_find_or_add(&reader->catalog->sets, name, sizeof *reader->set));
    return reader->set != NULL;
}

static bool open_config(struct metric_file_reader *reader, const char *name)
{
    reader->config = gg_reader_check_allocation(
        reader, gg_index_find_or_add(&reader->catalog->configs, name, sizeof *reader->config));
    if (reader->config)
        gg_config_clear_entries(reader->config);
    return reader->config != NULL;
}

static void on_section(void *context, const char *kind, const char *name, unsigned line)
{
    static const struct {
        const char *kind;
        enum metric_file_section section;
        const char *also_allowed;
        bool (*open)(struct metric_file_reader *reader, const char *name);
    } kinds[] = {
        {"file", SECTION_FILE, NULL, NULL},
        {"metric", SECTION_METRIC, "", open_metric},
        {"set", SECTION_SET, "-.", open_set},
        {"config", SECTION_CONFIG, "-.", open_config},
        {"rule", SECTION_RULE, "-.", gg_reader_open_rule},
        {"fault", SECTION_FAULT, "-.", gg_reader_open_fault},
    };
    struct metric_file_reader *reader = context;
    close_section(reader);
    reader->position.line = line;
    reader->section_position = reader->position;
    reader->earlier_problems = reader->catalog->total_problems;
    if (reader->aborted)
        return;
    char lowered[GG_NAME_MAX_LENGTH + 2];
    snprintf(lowered, sizeof lowered, "%s", name);
    for (size_t i = 0; i < GG_COUNT(kinds); i++) {
        if (strcmp(kind, kinds[i].kind) != 0)
            continue;
        if (!kinds[i].open || (check_name(reader, gg_lower(lowered), kinds[i].also_allowed) &&
                               kinds[i].open(reader, lowered)))
            reader->section = kinds[i].section;
        return;
    }
    REPORT(reader,
           "unknown section '%.127s'; the kinds are metric, set, rule, fault, config and file",
           kind);
}

static void on_problem(void *context, const char *cause, unsigned line)
{
    struct metric_file_reader *reader = context;
    reader->position.line = line;
    if (!reader->aborted)
        REPORT(reader, "%s", cause);
}

static const struct gg_ini_handler handler = {on_section, on_entry, on_problem};

static struct metric_file_reader begin_file(struct gpugauge_catalog *catalog, const char *name)
{
    char **file = gg_index_find_or_add(&catalog->files, name, sizeof *file);
    return (struct metric_file_reader){
        .catalog = catalog,
        .position = {.file = file ? *file : "a metric file", .order = catalog->files_loaded++},
    };
}

void gg_catalog_read_shipped(struct gpugauge_catalog *catalog)
{
    for (const char *name = gg_shipped_metrics; *name;) {
        const char *text = name + strlen(name) + 1;
        struct metric_file_reader reader = begin_file(catalog, name);
        reader.shipped = true;
        gg_ini_read_text(text, &handler, &reader);
        close_section(&reader);
        name = text + strlen(text) + 1;
    }
}

void gg_catalog_read_file(struct gpugauge_catalog *catalog, const char *path)
{
    struct metric_file_reader reader = begin_file(catalog, path);
    if (!gg_ini_read_file(path, &handler, &reader))
        gg_catalog_report(catalog, (struct gg_file_position){0}, "%s", gpugauge_last_error());
    close_section(&reader);
}

void gg_catalog_read_formula(struct gpugauge_catalog *catalog, const char *name,
                             const char *formula)
{
    struct metric_file_reader reader = begin_file(catalog, name);
    on_section(&reader, "metric", name, 0);
    if (reader.section == SECTION_METRIC) {
        gg_metric_clear_alternatives(reader.metric);
        reader.metric->replaced_order = reader.position.order;
        insert_alternative(&reader, 0, formula);
    }
    close_section(&reader);
}

#include "monitor/config/settings.h"

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/number.h"
#include "common/base/text.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct gg_option gg_root_option = {
    "root", "root", "DIR", "read DIR/sys and DIR/proc, and open no device", .check = NULL};
const struct gg_option gg_metric_file_option = {
    "metric-file", "metric-file", "PATH", "load more metrics and sets from this file or folder",
    .check = NULL};

/* Words at odd indexes mean true. */
static const char *const switch_words[] = {"no", "yes", "off", "on", "false", "true", "0", "1"};

int gg_choose_word(const char *word, const char *const *words, size_t count)
{
    char choices[400] = "";
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(word, words[i]) == 0)
            return (int)i;
        gg_append(choices, sizeof choices, "%s%s", i ? ", " : "", words[i]);
    }
    return gg_fail(EINVAL, "'%.60s' is not one of: %s", word, choices);
}

int gg_check_switch(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    if (gg_choose_word(value, switch_words, GG_COUNT(switch_words)) < 0)
        return gg_fail(EINVAL, "'%.60s' is neither yes nor no", value);
    return 0;
}

int gg_check_duration(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    uint64_t ns;
    if (!gg_parse_duration(value, &ns))
        return gg_fail(EINVAL, "'%.60s' is not a time with a unit, such as 500ms or 5s", value);
    return 0;
}

int gg_check_positive_duration(const char *value, struct gpugauge_catalog *catalog)
{
    uint64_t ns;
    if (gg_parse_duration(value, &ns) && ns == 0)
        return gg_fail(EINVAL, "the time must be above 0");
    return gg_check_duration(value, catalog);
}

int gg_check_metric_list(const char *value, struct gpugauge_catalog *catalog)
{
    g_autofree char *copy = g_strdup(value);
    for (char *rest = copy, *name; (name = gg_next_item(&rest, ","));) {
        if (!gpugauge_catalog_find_metric(catalog, name))
            return -1;
    }
    return 0;
}

int gg_settings_scope_add(struct gg_settings_scope *scope, const struct gg_option *option,
                          const char *value)
{
    struct gg_setting *entries = gg_grow(scope->entries, scope->count, sizeof *entries);
    if (!entries)
        return gg_fail_memory();
    scope->entries = entries;
    entries[scope->count] = (struct gg_setting){option, strdup(value)};
    if (!entries[scope->count].value)
        return gg_fail_memory();
    scope->count++;
    return 0;
}

void gg_settings_scope_finish(struct gg_settings_scope *scope)
{
    for (size_t i = 0; i < scope->count; i++)
        free(scope->entries[i].value);
    free(scope->entries);
    *scope = (struct gg_settings_scope){0};
}

/* The value at `index` among those of a key, or for SIZE_MAX the last. */
static const char *find_value(const struct gg_settings *settings, const char *key, size_t index)
{
    const char *last = NULL;
    size_t seen = 0;
    for (size_t rank = 0; rank < GG_SCOPE_COUNT; rank++) {
        const struct gg_settings_scope *scope = settings->scopes[rank];
        for (size_t i = 0; scope && i < scope->count; i++) {
            if (strcmp(scope->entries[i].option->key, key) != 0)
                continue;
            last = scope->entries[i].value;
            if (seen++ == index)
                return last;
        }
    }
    return index == SIZE_MAX ? last : NULL;
}

const char *gg_settings_text(const struct gg_settings *settings, const char *key,
                             const char *fallback)
{
    const char *text = find_value(settings, key, SIZE_MAX);
    return text ? text : fallback;
}

const char *gg_settings_text_at(const struct gg_settings *settings, const char *key, size_t index)
{
    return find_value(settings, key, index);
}

bool gg_settings_switch(const struct gg_settings *settings, const char *key, bool fallback)
{
    const char *text = gg_settings_text(settings, key, NULL);
    return text ? gg_choose_word(text, switch_words, GG_COUNT(switch_words)) % 2 == 1 : fallback;
}

double gg_settings_number(const struct gg_settings *settings, const char *key, double fallback)
{
    const char *text = gg_settings_text(settings, key, NULL);
    return text ? gg_parse_number(text, NULL) : fallback;
}

uint64_t gg_settings_duration(const struct gg_settings *settings, const char *key,
                              uint64_t fallback_ns)
{
    uint64_t ns;
    return gg_parse_duration(gg_settings_text(settings, key, ""), &ns) ? ns : fallback_ns;
}

struct gpugauge_catalog *gg_settings_create_catalog(const struct gg_settings *settings)
{
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    if (!catalog)
        return NULL;
    /* Errors in these files were reported when the flags were checked. */
    const char *root = gg_settings_text(settings, "root", NULL);
    struct gpugauge_machine *machine = root ? gpugauge_machine_create(root) : NULL;
    gpugauge_catalog_load_user_for(catalog, machine);
    gpugauge_machine_destroy(machine);
    const char *path = gg_settings_text(settings, gg_metric_file_option.key, NULL);
    if (path)
        gpugauge_catalog_load(catalog, path);
    return catalog;
}

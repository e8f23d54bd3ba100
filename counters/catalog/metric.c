/* The objects that a catalog holds: metrics, sets and configs. */
#include "counters/catalog/metric.h"

#include "common/base/number.h"
#include "common/base/text.h"
#include "counters/catalog/reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void gg_alternative_finish(struct gg_alternative *alternative)
{
    gg_formula_destroy(alternative->value.formula);
    gg_formula_destroy(alternative->requirement.formula);
    free(alternative->value.inputs);
    free(alternative->requirement.inputs);
    free(alternative->config_name);
    free(alternative->problem);
}

void gg_metric_clear_alternatives(struct gpugauge_metric *metric)
{
    for (size_t i = 0; i < metric->alternative_count; i++)
        gg_alternative_finish(&metric->alternatives[i]);
    free(metric->alternatives);
    metric->alternatives = NULL;
    metric->alternative_count = 0;
}

void gg_metric_clear_words(struct gpugauge_metric *metric)
{
    for (size_t i = 0; i < metric->word_count; i++)
        free(metric->words[i]);
    free(metric->words);
    metric->words = NULL;
    metric->word_count = 0;
}

void gg_set_clear_members(struct gpugauge_set *set)
{
    for (size_t i = 0; i < set->member_count; i++) {
        free(set->members[i].name);
        free(set->members[i].drivers);
    }
    free(set->members);
    set->members = NULL;
    set->member_count = 0;
}

void gg_config_clear_entries(struct gg_config *config)
{
    for (size_t i = 0; i < config->entry_count; i++) {
        free(config->entries[i].key);
        free(config->entries[i].value);
    }
    free(config->entries);
    config->entries = NULL;
    config->entry_count = 0;
}

const char *gg_config_value(const struct gg_config *config, const char *key)
{
    for (size_t i = 0; i < config->entry_count; i++) {
        if (strcmp(config->entries[i].key, key) == 0)
            return config->entries[i].value;
    }
    return NULL;
}

const char *gpugauge_metric_name(const struct gpugauge_metric *metric)
{
    return metric->name;
}

const char *gpugauge_metric_label(const struct gpugauge_metric *metric)
{
    return metric->label && metric->label[0] ? metric->label : metric->name;
}

const char *gpugauge_metric_unit(const struct gpugauge_metric *metric)
{
    return metric->unit ? metric->unit : "";
}

const char *gpugauge_metric_description(const struct gpugauge_metric *metric)
{
    return metric->description ? metric->description : "";
}

bool gpugauge_metric_has_words(const struct gpugauge_metric *metric)
{
    return metric->word_count > 0;
}

const char *gg_metric_word_at(const struct gpugauge_metric *metric, size_t bit)
{
    return bit < metric->word_count ? metric->words[bit] : NULL;
}

char *gpugauge_metric_format(const struct gpugauge_metric *metric, double number, char *text,
                             size_t size)
{
    bool is_mask =
        number >= 0 && number < ldexp(1, (int)metric->word_count) && number == floor(number);
    if (size == 0)
        return text;
    if (metric->word_count == 0 || !is_mask)
        return gg_format_number(number, text, size);
    snprintf(text, size, "%s", number == 0 ? "none" : "");
    for (size_t bit = 0; bit < metric->word_count; bit++) {
        if ((uint64_t)number >> bit & 1)
            gg_append(text, size, "%s%s", *text ? "+" : "", metric->words[bit]);
    }
    return text;
}

const char *gpugauge_set_name(const struct gpugauge_set *set)
{
    return set->name;
}

const char *gpugauge_set_description(const struct gpugauge_set *set)
{
    return set->description ? set->description : "";
}

size_t gpugauge_set_metric_count(const struct gpugauge_set *set)
{
    return set->metric_count;
}

const struct gpugauge_metric *gpugauge_set_metric_at(const struct gpugauge_set *set, size_t index)
{
    return index < set->metric_count ? set->metrics[index] : NULL;
}

bool gpugauge_set_has_optional(const struct gpugauge_set *set, const struct gpugauge_metric *metric)
{
    for (size_t i = set->member_count; i-- > 0;) {
        if (strcmp(set->members[i].name, metric->name) == 0)
            return set->members[i].optional;
    }
    return false;
}

static bool is_for_gpu(const struct gg_member *member, const struct gpugauge_gpu *gpu)
{
    if (!member->drivers || !gpu)
        return !member->drivers;
    char *rest = strdupa(member->drivers);
    for (const char *driver; (driver = gg_next_item(&rest, LIST_SEPARATORS));) {
        if (strcmp(driver, gpugauge_gpu_driver(gpu)) == 0)
            return true;
    }
    return false;
}

bool gpugauge_set_has_for_gpu(const struct gpugauge_set *set, const struct gpugauge_metric *metric,
                              const struct gpugauge_gpu *gpu)
{
    for (size_t i = 0; i < set->member_count; i++) {
        if (strcmp(set->members[i].name, metric->name) == 0 && is_for_gpu(&set->members[i], gpu))
            return true;
    }
    return false;
}

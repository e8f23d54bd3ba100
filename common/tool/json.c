#include "common/tool/json.h"

#include "common/base/macros.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_EXACT_INTEGER 9007199254740992.0
#define MAX_CHARACTER_BYTES 4
#define MAX_VALUE_SIZE 1024 /* a mask with all of its words */

/* The length of the character that starts `text`, or 0 if jansson accepts none there. */
static size_t character_length(const char *text)
{
    size_t limit = strnlen(text, MAX_CHARACTER_BYTES);
    for (size_t length = 1; length <= limit; length++) {
        json_t *character = json_stringn(text, length);
        if (character) {
            json_decref(character);
            return length;
        }
    }
    return 0;
}

static json_t *mended_text(const char *text)
{
    static const char replacement[] = "\xef\xbf\xbd";
    char *mended = malloc(strlen(text) * strlen(replacement) + 1);
    if (!mended)
        return NULL;
    char *end = mended;
    while (*text) {
        size_t length = character_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, replacement);
        text += GG_MAX(length, 1);
    }
    json_t *string = json_stringn(mended, (size_t)(end - mended));
    free(mended);
    return string;
}

json_t *gg_json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    return string ? string : mended_text(text);
}

json_t *gg_json_number(double number)
{
    if (!isfinite(number))
        return json_null();
    if (fabs(number) <= MAX_EXACT_INTEGER && number == trunc(number))
        return json_integer((json_int_t)number);
    return json_real(number);
}

json_t *gg_json_facts(struct gpugauge_facts *facts)
{
    json_t *object = json_object();
    for (size_t i = 0; facts && i < gpugauge_facts_count(facts); i++) {
        double number = gpugauge_facts_number(facts, i);
        json_object_set_new(object, gpugauge_facts_key(facts, i),
                            isnan(number) ? gg_json_text(gpugauge_facts_text(facts, i))
                                          : gg_json_number(number));
    }
    gpugauge_facts_destroy(facts);
    return object;
}

json_t *gg_json_availability(const struct gpugauge_metric *metric,
                             const struct gpugauge_value *value)
{
    bool available = value->status == GPUGAUGE_OK;
    double window_s = available && value->window_ns ? (double)value->window_ns / GG_SECOND : NAN;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"available", json_boolean(available)},
        {"status", gg_json_text(gpugauge_status_name(value->status))},
        {"reason", gg_json_text(value->reason)},
        {"fix", gg_json_text(value->fix)},
        {"unit", gg_json_text(gpugauge_metric_unit(metric))},
        {"description", gg_json_text(gpugauge_metric_description(metric))},
        {"method", gg_json_text(available ? gpugauge_method_name(value->method) : NULL)},
        {"window_s", gg_json_number(window_s)},
        {"source", gg_json_text(value->source)},
        {"verified", gg_json_text(value->verified)},
        {"note", gg_json_text(value->note)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < GG_COUNT(members); i++)
        json_object_set_new(object, members[i].key, members[i].value);
    return object;
}

json_t *gg_json_reading(const struct gpugauge_metric *metric, const struct gpugauge_value *value)
{
    char text[MAX_VALUE_SIZE];
    gpugauge_metric_format(metric, value->number, text, sizeof text);
    json_t *object = gg_json_availability(metric, value);
    json_object_set_new(object, "label", gg_json_text(gpugauge_metric_label(metric)));
    json_object_set_new(object, "value", gg_json_number(value->number));
    json_object_set_new(object, "text", gg_json_text(*text ? text : NULL));
    return object;
}

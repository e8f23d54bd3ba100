#include "common/tool/json.h"

#include "common/base/macros.h"
#include "common/tool/terminal.h"

#include <glib.h>
#include <math.h>

#define MAX_EXACT_INTEGER 9007199254740992.0
#define MAX_VALUE_SIZE 1024 /* fits a bit mask with every flag's name */

json_t *gg_json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

/* jansson escapes C0 controls, but not DEL and C1. Its chunks never split a UTF-8 character. */
static int write_escaping_controls(const char *text, size_t size, void *stream)
{
    for (const char *end = text + size; text < end;) {
        const char *start = text;
        const gunichar character = gg_next_character(&text);
        if (character >= ' ' && g_unichar_iscntrl(character))
            fprintf(stream, "\\u%04X", character);
        else
            fwrite(start, 1, (size_t)(text - start), stream);
    }
    return 0;
}

void gg_json_print(FILE *stream, const json_t *value, size_t flags)
{
    json_dump_callback(value, write_escaping_controls, stream, flags | GG_JSON_DIGITS);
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

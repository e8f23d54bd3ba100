/* JSON output, and conversions of libgpugauge's values to JSON. */
#pragma once

#include <gpugauge.h>
#include <jansson.h>

/* Flags for json_dump*: fifteen digits give 0.1 where the default gives 0.10000000000000001. */
#define GG_JSON_DIGITS JSON_REAL_PRECISION(15)

/* json_dumpf for output that may reach a terminal: every control character is escaped. */
void gg_json_print(FILE *stream, const json_t *value, size_t flags);

/* The functions below return a new reference. */

/* A JSON string, or null for NULL. Each byte of invalid UTF-8 becomes U+FFFD. */
json_t *gg_json_text(const char *text);
/* A JSON number: an integer if `number` is whole, and null for NaN and infinity. */
json_t *gg_json_number(double number);
/* An object with a member for each fact, empty for NULL. Destroys `facts`. */
json_t *gg_json_facts(struct gpugauge_facts *facts);
/* Whether a metric can be measured and how, or why not. */
json_t *gg_json_availability(const struct gpugauge_metric *metric,
                             const struct gpugauge_value *value);
/* gg_json_availability() plus "label", "value" and "text"; the last two are null if unknown. */
json_t *gg_json_reading(const struct gpugauge_metric *metric, const struct gpugauge_value *value);

/* Turns Intel's equations, in reverse Polish notation, into our formulas. */
#pragma once

#include "cli/metrics/import/xml.h"

/* Leaves room for a key on a metric file's line. */
#define GG_EQUATION_SIZE 3900

enum gg_translation {
    GG_TRANSLATED,
    GG_QUERY_ONLY,  /* it needs a register that the OA stream does not report */
    GG_UNTRANSLATED /* gpugauge_last_error() says why */
};

/* References to other counters of `set` are expanded inline, so that the formula works even where
 * those counters are unavailable. */
enum gg_translation gg_translate_equation(const struct gg_xml_element *set, const char *equation,
                                          char formula[GG_EQUATION_SIZE]);
/* The same for a counter's own equation, rounded down if the counter has an integer type. */
enum gg_translation gg_translate_counter(const struct gg_xml_element *set,
                                         const struct gg_xml_element *counter,
                                         char formula[GG_EQUATION_SIZE]);

/* Building a list of facts. Keys and labels are not copied. */
#pragma once

#include "common/base/macros.h"

#include <gpugauge.h>

/* NULL, with the error set, if memory ran out. */
struct gpugauge_facts *gg_facts_create(void);
/* A NULL or empty text, or NaN, adds the fact as unknown. */
void gg_facts_add_text(struct gpugauge_facts *facts, const char *key, const char *label,
                       const char *text);
void gg_facts_add_number(struct gpugauge_facts *facts, const char *key, const char *label,
                         double number);

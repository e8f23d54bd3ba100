#include "counters/machine/facts.h"

#include "common/base/error.h"
#include "common/base/number.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_FACTS 32

struct fact {
    const char *key;
    const char *label;
    char text[512];
    double number;
};

struct gpugauge_facts {
    struct fact items[MAX_FACTS];
    size_t count;
};

struct gpugauge_facts *gg_facts_create(void)
{
    struct gpugauge_facts *facts = calloc(1, sizeof *facts);
    if (!facts)
        gg_fail_memory();
    return facts;
}

void gpugauge_facts_destroy(struct gpugauge_facts *facts)
{
    free(facts);
}

void gg_facts_add_text(struct gpugauge_facts *facts, const char *key, const char *label,
                       const char *text)
{
    assert(facts->count < MAX_FACTS);
    struct fact *fact = &facts->items[facts->count++];
    *fact = (struct fact){.key = key, .label = label, .number = NAN};
    snprintf(fact->text, sizeof fact->text, "%s", text ? text : "");
}

void gg_facts_add_number(struct gpugauge_facts *facts, const char *key, const char *label,
                         double number)
{
    char text[GG_NUMBER_SIZE];
    gg_facts_add_text(facts, key, label, gg_format_number(number, text, sizeof text));
    facts->items[facts->count - 1].number = number;
}

size_t gpugauge_facts_count(const struct gpugauge_facts *facts)
{
    return facts->count;
}

const char *gpugauge_facts_key(const struct gpugauge_facts *facts, size_t index)
{
    return index < facts->count ? facts->items[index].key : NULL;
}

const char *gpugauge_facts_label(const struct gpugauge_facts *facts, size_t index)
{
    return index < facts->count ? facts->items[index].label : NULL;
}

const char *gpugauge_facts_text(const struct gpugauge_facts *facts, size_t index)
{
    return index < facts->count && facts->items[index].text[0] ? facts->items[index].text : NULL;
}

double gpugauge_facts_number(const struct gpugauge_facts *facts, size_t index)
{
    return index < facts->count ? facts->items[index].number : NAN;
}

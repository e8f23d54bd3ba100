#include "report/read/rules.h"

#include "common/base/ini.h"
#include "common/base/text.h"
#include "common/formula/formula.h"

#include <glib.h>
#include <math.h>
#include <string.h>

extern const char gg_shipped_rules[];
__asm__(".pushsection .rodata\n"
        ".globl gg_shipped_rules\n"
        ".hidden gg_shipped_rules\n"
        "gg_shipped_rules:\n"
        ".incbin \"metrics/90-rules.ini\"\n"
        ".byte 0\n"
        ".popsection\n");

struct gg_sensor_rules {
    GPtrArray *formulas;
};

/* In the shipped file, a rule's `metrics` come before its `plausible`. */
struct rules_reader {
    const char *metric;
    bool is_judged;
    GPtrArray *formulas;
};

static void on_section(void *context, const char *kind, const char *name, unsigned line)
{
    (void)kind, (void)name, (void)line;
    ((struct rules_reader *)context)->is_judged = false;
}

static void on_entry(void *context, const char *key, const char *value, unsigned line)
{
    (void)line;
    struct rules_reader *reader = context;
    g_autofree char *names = strcmp(key, "metrics") == 0 ? g_strdup(value) : NULL;
    for (char *rest = names, *name; (name = gg_next_item(&rest, ", "));)
        reader->is_judged |= strcmp(name, reader->metric) == 0;
    struct gg_formula *formula =
        reader->is_judged && strcmp(key, "plausible") == 0 ? gg_formula_compile(value) : NULL;
    if (formula)
        g_ptr_array_add(reader->formulas, formula);
}

/* The catalog reads the same file, and reports its problems. */
static void on_problem(void *context, const char *cause, unsigned line)
{
    (void)context, (void)cause, (void)line;
}

static void destroy_formula(void *formula)
{
    gg_formula_destroy(formula);
}

struct gg_sensor_rules *gg_sensor_rules_create(const char *metric)
{
    static const struct gg_ini_handler handler = {on_section, on_entry, on_problem};
    g_autoptr(GPtrArray) formulas = g_ptr_array_new_with_free_func(destroy_formula);
    gg_ini_read_text(gg_shipped_rules, &handler, &(struct rules_reader){metric, false, formulas});
    if (formulas->len == 0)
        return NULL;
    struct gg_sensor_rules *rules = g_new(struct gg_sensor_rules, 1);
    rules->formulas = g_ptr_array_ref(formulas);
    return rules;
}

void gg_sensor_rules_destroy(struct gg_sensor_rules *rules)
{
    if (rules)
        g_ptr_array_unref(rules->formulas);
    g_free(rules);
}

struct judged_value {
    const struct gg_formula *formula;
    double value;
};

static double fetch(void *context, size_t input)
{
    const struct judged_value *judged = context;
    return strcmp(gg_formula_input_name(judged->formula, input), "value") == 0 ? judged->value
                                                                               : NAN;
}

bool gg_sensor_rules_allow(const struct gg_sensor_rules *rules, double value)
{
    for (guint i = 0; rules && i < rules->formulas->len; i++) {
        struct judged_value judged = {rules->formulas->pdata[i], value};
        if (gg_formula_run(judged.formula, fetch, &judged).number == 0)
            return false;
    }
    return true;
}

/* Formulas: compiled once to a tree, then run over named inputs. */
#pragma once

#include "common/base/macros.h"

#define GG_FORMULA_MAX_LENGTH 4000
#define GG_FORMULA_MAX_NESTING 64 /* of parentheses, calls and signs */
#define GG_FORMULA_MAX_CHAIN 256  /* the height of the expression tree */

struct gg_formula;

/* NULL on failure, with the cause in gpugauge_last_error(). */
struct gg_formula *gg_formula_compile(const char *text);
void gg_formula_destroy(struct gg_formula *formula);

/* The distinct names that the formula uses, in lower case. An input is an index into them. */
size_t gg_formula_input_count(const struct gg_formula *formula);
const char *gg_formula_input_name(const struct gg_formula *formula, size_t input);

/* A formula's value. If it is NaN, `absent_input` is the missing input that caused that. */
struct gg_formula_result {
    double number;
    size_t absent_input; /* GG_FORMULA_UNDEFINED if the arithmetic itself has no result */
};
#define GG_FORMULA_UNDEFINED SIZE_MAX

/* `fetch` returns an input's value, or NaN if it is absent. Only inputs that affect the result are
 * fetched, some more than once. `a && b` and `a || b` have a value whenever one side alone decides
 * the result, even if the other is absent. */
struct gg_formula_result gg_formula_run(const struct gg_formula *formula,
                                        double (*fetch)(void *context, size_t input),
                                        void *context);

/* `severity` ranks how unavailable each input is; 0 is available. Returns the worst input that the
 * formula cannot do without, or GG_FORMULA_UNDEFINED if it needs no input. */
size_t gg_formula_weakest_input(const struct gg_formula *formula, const unsigned *severity);

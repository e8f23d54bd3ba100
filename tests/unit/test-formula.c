#include "common/formula/formula.h"
#include "tests/support/test.h"

#include <gpugauge.h>
#include <math.h>

/* a is 2, b is 3, and every other name is absent. */
static double fetch(void *formula, size_t input)
{
    const char *name = gg_formula_input_name(formula, input);
    return strcmp(name, "a") == 0 ? 2 : strcmp(name, "b") == 0 ? 3 : NAN;
}

static void release(void *formula)
{
    gg_formula_destroy(formula);
}

static struct gg_formula *compile(const char *text)
{
    struct gg_formula *formula = gg_formula_compile(text);
    if (!formula)
        test_abort(__FILE__, __LINE__, "%s: %s", text, gpugauge_last_error());
    return test_defer(release, formula);
}

static char *repeat(const char *text, size_t times)
{
    char *whole = test_allocate(strlen(text) * times + 1);
    for (char *end = whole; times > 0; times--)
        end = stpcpy(end, text);
    return whole;
}

TEST(formulas_give_their_values)
{
    static const struct {
        const char *text;
        double number;
    } cases[] = {
        {"1 + a * b", 7},
        {"(1 + a) * b", 9},
        {"10 - a - b", 5},
        {"12 / a / b", 2},
        {"7 % b", 1},
        {"-a * -b", 6},
        {"1.5e3 + .5", 1500.5},
        {"0x10 | 1", 17},
        {"6 & b == 2", 1},
        {"1 << a + 1", 8},
        {"256 >> 4", 16},
        {"!a + !0", 1},
        {"a < b && b <= 3", 1},
        {"a > b || a >= b", 0},
        {"a != b ? 5 : 6", 5},
        {"0 ? 1 : 0 ? 2 : 3", 3},
        {"min(b, a, 9)", 2},
        {"MAX(A, B)", 3},
        {"clamp(9, a, b)", 3},
        {"clamp(-9, a, b)", 2},
        {"abs(a - b)", 1},
        {"floor(-1.5)", -2},
        {"first(x, 1 / 0, b)", 3},
        {"a ? b : x", 3},
        {"x > 1 || a", 1},
        {"x > 1 && 0", 0},
        {"0 && x", 0},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct gg_formula *formula = compile(cases[i].text);
        double number = gg_formula_run(formula, fetch, formula).number;
        CHECK_THAT(number == cases[i].number, "%s gave %g", cases[i].text, number);
    }
}

TEST(an_absent_input_never_becomes_a_number)
{
    static const char *const texts[] = {"a + x", "0 * x",  "x < 25",    "!x",          "max(a, x)",
                                        "x & 1", "a && x", "x ? 1 : 1", "first(x, y)", "0 || x"};
    for (size_t i = 0; i < GG_COUNT(texts); i++) {
        struct gg_formula *formula = compile(texts[i]);
        struct gg_formula_result result = gg_formula_run(formula, fetch, formula);
        CHECK_THAT(isnan(result.number), "%s gave %g", texts[i], result.number);
        REQUIRE(result.absent_input != GG_FORMULA_UNDEFINED);
        CHECK_TEXT(gg_formula_input_name(formula, result.absent_input), "x");
    }
}

TEST(arithmetic_without_a_result_is_undefined)
{
    static const char *const texts[] = {"a / 0",         "0 / 0",  "a % 0",  "min(a / 0, 1)",
                                        "1e300 * 1e300", "-1 & 1", "1 << 64"};
    for (size_t i = 0; i < GG_COUNT(texts); i++) {
        struct gg_formula *formula = compile(texts[i]);
        struct gg_formula_result result = gg_formula_run(formula, fetch, formula);
        CHECK_THAT(isnan(result.number) && result.absent_input == GG_FORMULA_UNDEFINED,
                   "%s gave %g", texts[i], result.number);
    }
}

TEST(mistakes_are_explained)
{
    const char *const cases[][2] = {
        {"", "expected a number"},
        {"a +", "at the end"},
        {"(a", "expected ')'"},
        {"a b", "expected an operator at 'b'"},
        {"a = 1", "write =="},
        {"1,5 * a", "with a point"},
        {"a ;load", "a comment begins"},
        {"1 < a < 3", "do not chain"},
        {"sqrt(a)", "unknown function 'sqrt'"},
        {"clamp(a, 1)", "takes three arguments, not 2"},
        {"a ? 1", "expected ':'"},
        {"1e999", "too large"},
        {test_format("%s1%s", repeat("(", 65), repeat(")", 65)), "limit of 64"},
        {test_format("%s1", repeat("-", 3000)), "limit of 64"},
        {test_format("%s1", repeat("a+", 257)), "more than 256"},
        {repeat("1", 4001), "longer than 4000"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        REQUIRE(gg_formula_compile(cases[i][0]) == NULL);
        CHECK_CONTAINS(gpugauge_last_error(), cases[i][1]);
    }
    compile(test_format("%s1%s", repeat("(", 64), repeat(")", 64)));
    compile(test_format("%s1", repeat("a+", 256)));
}

TEST(the_weakest_input_is_one_that_is_really_needed)
{
    static const unsigned severity[] = {9, 0, 5};
    CHECK_EQUAL(gg_formula_weakest_input(compile("x + y + z"), severity), 0);
    CHECK_EQUAL(gg_formula_weakest_input(compile("first(x, y) + z"), severity), 2);
    CHECK_EQUAL(gg_formula_weakest_input(compile("first(x, y)"), severity), 1);
    CHECK(gg_formula_weakest_input(compile("first(x, 0)"), severity) == GG_FORMULA_UNDEFINED);
}

static const char *random_sum(unsigned depth, double *number)
{
    if (depth == 0) {
        *number = (double)(test_random() % 10);
        return test_format("%d", (int)*number);
    }
    double a;
    double b;
    const char *left = random_sum(depth - 1, &a);
    const char *right = random_sum((unsigned)(test_random() % depth), &b);
    uint64_t operation = test_random() % 3;
    *number = operation == 0 ? a + b : operation == 1 ? a - b : a * b;
    return test_format("(%s %c %s)", left, "+-*"[operation], right);
}

TEST(random_formulas_agree_with_c)
{
    for (int i = 0; i < 200; i++) {
        double expected;
        struct gg_formula *formula = compile(random_sum(5, &expected));
        CHECK_EQUAL(gg_formula_run(formula, fetch, formula).number, expected);
    }
}

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "common/formula/tree.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz_"
#define DIGITS "0123456789"

/* Each parse_* function returns the index of its node, which is the last one added, or -1. */
struct formula_parser {
    struct gg_formula *formula;
    char *at;
    unsigned nesting;
};

/* Longer symbols come first, so that "<" does not match "<=". Unlike in C, bit operators bind
 * tighter than comparisons: `flags & 1 == 1` is `(flags & 1) == 1`. */
static const struct {
    const char *symbol;
    enum gg_operation operation;
    unsigned precedence;
} operators[] = {
    {"||", GG_OP_OR, 1},         {"&&", GG_OP_AND, 2},           {"==", GG_OP_EQUAL, 3},
    {"!=", GG_OP_UNEQUAL, 3},    {"<=", GG_OP_LESS_OR_EQUAL, 3}, {">=", GG_OP_GREATER_OR_EQUAL, 3},
    {"<<", GG_OP_SHIFT_LEFT, 6}, {">>", GG_OP_SHIFT_RIGHT, 6},   {"<", GG_OP_LESS, 3},
    {">", GG_OP_GREATER, 3},     {"|", GG_OP_BIT_OR, 4},         {"&", GG_OP_BIT_AND, 5},
    {"+", GG_OP_ADD, 7},         {"-", GG_OP_SUBTRACT, 7},       {"*", GG_OP_MULTIPLY, 8},
    {"/", GG_OP_DIVIDE, 8},      {"%", GG_OP_REMAINDER, 8},
};
#define COMPARISON_PRECEDENCE 3

/* Calls fold left: `first` joins the first two arguments, and `further` adds each later one. So
 * clamp(x, a, b) is min(max(x, a), b). */
static const struct formula_function {
    const char *name;
    enum gg_operation first;
    enum gg_operation further;
    size_t min_arguments;
    size_t max_arguments;
    const char *arity_text;
} functions[] = {
    {"abs", GG_OP_ABS, GG_OP_ABS, 1, 1, "one argument"},
    {"floor", GG_OP_FLOOR, GG_OP_FLOOR, 1, 1, "one argument"},
    {"min", GG_OP_MIN, GG_OP_MIN, 2, SIZE_MAX, "two or more arguments"},
    {"max", GG_OP_MAX, GG_OP_MAX, 2, SIZE_MAX, "two or more arguments"},
    {"first", GG_OP_FIRST, GG_OP_FIRST, 2, SIZE_MAX, "two or more arguments"},
    {"clamp", GG_OP_MAX, GG_OP_MIN, 3, 3, "three arguments"},
};

static int parse_conditional(struct formula_parser *parser);

static void skip_blanks(struct formula_parser *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
}

static bool consume(struct formula_parser *parser, const char *symbol)
{
    skip_blanks(parser);
    if (!gg_starts_with(parser->at, symbol))
        return false;
    parser->at += strlen(symbol);
    return true;
}

static int expected(const struct formula_parser *parser, const char *what)
{
    static const struct {
        char symbol;
        const char *hint;
    } hints[] = {
        {'=', "; to compare, write =="},        {',', "; decimals are written with a point"},
        {'#', "; a comment begins with ' # '"}, {';', "; a comment begins with ' # '"},
        {'"', "; a formula takes no quotes"},
    };
    if (!*parser->at)
        return gg_fail(EINVAL, "expected %s at the end of the formula", what);
    const char *hint = "";
    for (size_t i = 0; i < GG_COUNT(hints); i++) {
        if (hints[i].symbol == *parser->at)
            hint = hints[i].hint;
    }
    return gg_fail(EINVAL, "expected %s at '%.20s'%s", what, parser->at, hint);
}

static int add_node(struct formula_parser *parser, struct gg_formula_node node)
{
    struct gg_formula *formula = parser->formula;
    struct gg_formula_node *nodes = gg_grow(formula->nodes, formula->node_count, sizeof node);
    if (!nodes)
        return gg_fail_memory();
    formula->nodes = nodes;
    nodes[formula->node_count] = node;
    return (int)formula->node_count++;
}

static int combine(struct formula_parser *parser, enum gg_operation operation, const int *operands,
                   uint8_t count)
{
    struct gg_formula_node node = {.operation = (uint8_t)operation, .operand_count = count};
    for (size_t i = 0; i < count; i++) {
        if (operands[i] < 0)
            return -1;
        node.operands[i] = (uint16_t)operands[i];
        node.height = (uint16_t)GG_MAX(node.height, parser->formula->nodes[operands[i]].height + 1);
    }
    if (node.height > GG_FORMULA_MAX_CHAIN)
        return gg_fail(EINVAL, "the formula chains more than %d operations", GG_FORMULA_MAX_CHAIN);
    return add_node(parser, node);
}

static bool is_named(const char *name, const char *text, size_t length)
{
    return strncmp(name, text, length) == 0 && name[length] == '\0';
}

static int add_input(struct formula_parser *parser, const char *name, size_t length)
{
    struct gg_formula *formula = parser->formula;
    size_t input = 0;
    while (input < formula->input_count && !is_named(formula->inputs[input], name, length))
        input++;
    if (input == formula->input_count) {
        char **inputs = gg_grow(formula->inputs, input, sizeof *inputs);
        if (!inputs)
            return gg_fail_memory();
        formula->inputs = inputs;
        inputs[input] = strndup(name, length);
        if (!inputs[formula->input_count++])
            return gg_fail_memory();
    }
    return add_node(
        parser, (struct gg_formula_node){.operation = GG_OP_INPUT, .operands = {(uint16_t)input}});
}

static int parse_call(struct formula_parser *parser, const char *name, size_t length)
{
    const struct formula_function *function = NULL;
    for (size_t i = 0; i < GG_COUNT(functions); i++) {
        if (is_named(functions[i].name, name, length))
            function = &functions[i];
    }
    if (!function)
        return gg_fail(EINVAL,
                       "unknown function '%.*s'; there are abs, floor, min, max, clamp and first",
                       (int)GG_MIN(length, 80), name);
    int node = parse_conditional(parser);
    size_t count = 1;
    for (; node >= 0 && consume(parser, ","); count++)
        node = combine(parser, count == 1 ? function->first : function->further,
                       (int[]){node, parse_conditional(parser)}, 2);
    if (node < 0)
        return -1;
    if (!consume(parser, ")"))
        return expected(parser, "')'");
    if (count < function->min_arguments || count > function->max_arguments)
        return gg_fail(EINVAL, "%s takes %s, not %zu", function->name, function->arity_text, count);
    return count == 1 ? combine(parser, function->first, &node, 1) : node;
}

static int parse_atom(struct formula_parser *parser)
{
    if (consume(parser, "(")) {
        int node = parse_conditional(parser);
        return node < 0 || consume(parser, ")") ? node : expected(parser, "')'");
    }
    char *start = parser->at;
    if (strspn(start, LETTERS) > 0) {
        size_t length = strspn(start, LETTERS DIGITS ".");
        parser->at += length;
        return consume(parser, "(") ? parse_call(parser, start, length)
                                    : add_input(parser, start, length);
    }
    double number = strspn(start, DIGITS ".") > 0 ? gg_parse_number(start, &parser->at) : 0;
    if (parser->at == start)
        return expected(parser, "a number, a name or '('");
    if (!isfinite(number))
        return gg_fail(EINVAL, "the number at '%.20s' is too large", start);
    return add_node(parser, (struct gg_formula_node){.operation = GG_OP_NUMBER, .number = number});
}

static int parse_nested(struct formula_parser *parser, int (*parse)(struct formula_parser *parser))
{
    if (parser->nesting > GG_FORMULA_MAX_NESTING)
        return gg_fail(EINVAL, "the formula nests deeper than the limit of %d",
                       GG_FORMULA_MAX_NESTING);
    parser->nesting++;
    int node = parse(parser);
    parser->nesting--;
    return node;
}

static int parse_unary(struct formula_parser *parser)
{
    if (consume(parser, "-"))
        return combine(parser, GG_OP_NEGATE, (int[]){parse_nested(parser, parse_unary)}, 1);
    if (consume(parser, "!"))
        return combine(parser, GG_OP_NOT, (int[]){parse_nested(parser, parse_unary)}, 1);
    return consume(parser, "+") ? parse_nested(parser, parse_unary) : parse_atom(parser);
}

static int parse_binary(struct formula_parser *parser, unsigned min_precedence)
{
    int node = parse_unary(parser);
    bool compared = false;
    while (node >= 0) {
        skip_blanks(parser);
        size_t i = 0;
        while (i < GG_COUNT(operators) && !gg_starts_with(parser->at, operators[i].symbol))
            i++;
        if (i == GG_COUNT(operators) || operators[i].precedence < min_precedence)
            break;
        if (compared && operators[i].precedence == COMPARISON_PRECEDENCE)
            return gg_fail(EINVAL, "comparisons do not chain: write a < b && b < c");
        compared = operators[i].precedence == COMPARISON_PRECEDENCE;
        parser->at += strlen(operators[i].symbol);
        node = combine(parser, operators[i].operation,
                       (int[]){node, parse_binary(parser, operators[i].precedence + 1)}, 2);
    }
    return node;
}

static int parse_conditional_body(struct formula_parser *parser)
{
    int condition = parse_binary(parser, 1);
    if (condition < 0 || !consume(parser, "?"))
        return condition;
    int chosen = parse_conditional(parser);
    if (chosen < 0)
        return -1;
    if (!consume(parser, ":"))
        return expected(parser, "':'");
    return combine(parser, GG_OP_CONDITIONAL, (int[]){condition, chosen, parse_conditional(parser)},
                   3);
}

static int parse_conditional(struct formula_parser *parser)
{
    return parse_nested(parser, parse_conditional_body);
}

struct gg_formula *gg_formula_compile(const char *text)
{
    char lowered[GG_FORMULA_MAX_LENGTH + 1];
    if (!memccpy(lowered, text, '\0', sizeof lowered)) {
        gg_fail(EINVAL, "the formula is longer than %d characters", GG_FORMULA_MAX_LENGTH);
        return NULL;
    }
    struct formula_parser parser = {.formula = calloc(1, sizeof *parser.formula),
                                    .at = gg_lower(lowered)};
    int root = parser.formula ? parse_conditional(&parser) : gg_fail_memory();
    if (root >= 0 && *parser.at)
        root = expected(&parser, "an operator");
    if (root >= 0)
        return parser.formula;
    gg_formula_destroy(parser.formula);
    return NULL;
}

void gg_formula_destroy(struct gg_formula *formula)
{
    if (!formula)
        return;
    for (size_t i = 0; i < formula->input_count; i++)
        free(formula->inputs[i]);
    free(formula->inputs);
    free(formula->nodes);
    free(formula);
}

size_t gg_formula_input_count(const struct gg_formula *formula)
{
    return formula->input_count;
}

const char *gg_formula_input_name(const struct gg_formula *formula, size_t input)
{
    return formula->inputs[input];
}

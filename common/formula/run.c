#include "common/formula/tree.h"

#include <math.h>

struct formula_run {
    const struct gg_formula_node *nodes;
    double (*fetch)(void *context, size_t input);
    void *context;
};

static double calculate_bits(enum gg_operation operation, double a, double b)
{
    if (a < 0 || b < 0 || a >= 0x1p64 || b >= 0x1p64)
        return NAN;
    switch (operation) {
    case GG_OP_BIT_AND:
        return (double)((uint64_t)a & (uint64_t)b);
    case GG_OP_BIT_OR:
        return (double)((uint64_t)a | (uint64_t)b);
    case GG_OP_SHIFT_LEFT:
        return b < 64 ? ldexp(floor(a), (int)b) : NAN;
    default:
        return b < 64 ? (double)((uint64_t)a >> (unsigned)b) : 0;
    }
}

static double calculate(enum gg_operation operation, double a, double b)
{
    switch (operation) {
    case GG_OP_NEGATE:
        return -a;
    case GG_OP_NOT:
        return a == 0;
    case GG_OP_ABS:
        return fabs(a);
    case GG_OP_FLOOR:
        return floor(a);
    case GG_OP_ADD:
        return a + b;
    case GG_OP_SUBTRACT:
        return a - b;
    case GG_OP_MULTIPLY:
        return a * b;
    case GG_OP_DIVIDE:
        return a / b;
    case GG_OP_REMAINDER:
        return fmod(a, b);
    case GG_OP_LESS:
        return a < b;
    case GG_OP_LESS_OR_EQUAL:
        return a <= b;
    case GG_OP_GREATER:
        return a > b;
    case GG_OP_GREATER_OR_EQUAL:
        return a >= b;
    case GG_OP_EQUAL:
        return a == b;
    case GG_OP_UNEQUAL:
        return a != b;
    case GG_OP_MIN:
        return fmin(a, b);
    case GG_OP_MAX:
        return fmax(a, b);
    default:
        return calculate_bits(operation, a, b);
    }
}

static struct gg_formula_result result_of(double number, size_t input)
{
    return (struct gg_formula_result){isfinite(number) ? number : NAN, input};
}

static struct gg_formula_result evaluate(const struct formula_run *run, size_t index)
{
    const struct gg_formula_node *node = &run->nodes[index];
    if (node->operation == GG_OP_NUMBER)
        return result_of(node->number, GG_FORMULA_UNDEFINED);
    if (node->operation == GG_OP_INPUT)
        return result_of(run->fetch(run->context, node->operands[0]), node->operands[0]);

    struct gg_formula_result a = evaluate(run, node->operands[0]);
    struct gg_formula_result b = {0};
    if (node->operation == GG_OP_CONDITIONAL)
        return isnan(a.number) ? a : evaluate(run, node->operands[a.number != 0 ? 1 : 2]);
    if (node->operation == GG_OP_FIRST) {
        b = isnan(a.number) ? evaluate(run, node->operands[1]) : a;
        return isnan(b.number) ? a : b;
    }
    if (node->operation == GG_OP_AND || node->operation == GG_OP_OR) {
        bool decisive = node->operation == GG_OP_OR;
        if (!isnan(a.number) && (a.number != 0) == decisive)
            return result_of(decisive, GG_FORMULA_UNDEFINED);
        b = evaluate(run, node->operands[1]);
        if (!isnan(b.number) && ((b.number != 0) == decisive || !isnan(a.number)))
            return result_of(b.number != 0, GG_FORMULA_UNDEFINED);
        return isnan(a.number) ? a : b;
    }
    if (isnan(a.number))
        return a;
    if (node->operand_count == 2)
        b = evaluate(run, node->operands[1]);
    if (isnan(b.number))
        return b;
    return result_of(calculate(node->operation, a.number, b.number), GG_FORMULA_UNDEFINED);
}

struct gg_formula_result gg_formula_run(const struct gg_formula *formula,
                                        double (*fetch)(void *context, size_t input), void *context)
{
    return evaluate(&(struct formula_run){formula->nodes, fetch, context}, formula->node_count - 1);
}

/* Of two inputs, the one of higher severity if `worse`, else the one of lower severity.
 * GG_FORMULA_UNDEFINED stands for a constant, which is better than any input. */
static size_t pick(size_t a, size_t b, const unsigned *severity, bool worse)
{
    if (a == GG_FORMULA_UNDEFINED || b == GG_FORMULA_UNDEFINED)
        return (a == GG_FORMULA_UNDEFINED) == worse ? b : a;
    return severity[a] != severity[b] && (severity[b] > severity[a]) == worse ? b : a;
}

static size_t weakest(const struct gg_formula_node *nodes, size_t index, const unsigned *severity)
{
    const struct gg_formula_node *node = &nodes[index];
    if (node->operation == GG_OP_INPUT)
        return node->operands[0];
    size_t inputs[3] = {GG_FORMULA_UNDEFINED, GG_FORMULA_UNDEFINED, GG_FORMULA_UNDEFINED};
    for (size_t i = 0; i < node->operand_count; i++)
        inputs[i] = weakest(nodes, node->operands[i], severity);
    /* `a ? b : 0` is useless without b, whereas `a ? b : c` may need only one of b and c. */
    if (node->operation == GG_OP_CONDITIONAL) {
        bool needs_one = inputs[1] == GG_FORMULA_UNDEFINED || inputs[2] == GG_FORMULA_UNDEFINED;
        inputs[1] = pick(inputs[1], inputs[2], severity, needs_one);
    }
    return pick(inputs[0], inputs[1], severity, node->operation != GG_OP_FIRST);
}

size_t gg_formula_weakest_input(const struct gg_formula *formula, const unsigned *severity)
{
    return weakest(formula->nodes, formula->node_count - 1, severity);
}

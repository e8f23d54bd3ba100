/* The expression tree of a compiled formula. */
#pragma once

#include "common/formula/formula.h"

enum gg_operation {
    GG_OP_NUMBER,
    GG_OP_INPUT,
    GG_OP_CONDITIONAL,
    GG_OP_FIRST,
    GG_OP_AND,
    GG_OP_OR,
    /* The operations below evaluate all their operands. */
    GG_OP_NEGATE,
    GG_OP_NOT,
    GG_OP_ABS,
    GG_OP_FLOOR,
    GG_OP_ADD,
    GG_OP_SUBTRACT,
    GG_OP_MULTIPLY,
    GG_OP_DIVIDE,
    GG_OP_REMAINDER,
    GG_OP_LESS,
    GG_OP_LESS_OR_EQUAL,
    GG_OP_GREATER,
    GG_OP_GREATER_OR_EQUAL,
    GG_OP_EQUAL,
    GG_OP_UNEQUAL,
    GG_OP_BIT_AND,
    GG_OP_BIT_OR,
    GG_OP_SHIFT_LEFT,
    GG_OP_SHIFT_RIGHT,
    GG_OP_MIN,
    GG_OP_MAX,
};

struct gg_formula_node {
    double number;
    uint16_t operands[3]; /* nodes; for GG_OP_INPUT, the first is the input */
    uint16_t height;
    uint8_t operation;
    uint8_t operand_count;
};

struct gg_formula {
    struct gg_formula_node *nodes; /* the root comes last */
    size_t node_count;
    char **inputs;
    size_t input_count;
};

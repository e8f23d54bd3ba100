#include "cli/metrics/import/equation.h"

#include "backends/backends.h"
#include "common/base/error.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "common/formula/formula.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_STACK 32
#define MAX_REFERENCE_DEPTH 16
#define MAX_TOKENS 4096
#define SPACES " \t\r\n"

enum precedence {
    LOWEST,
    SUM,
    PRODUCT,
    ATOM
};

struct term {
    char text[GG_EQUATION_SIZE];
    enum precedence precedence;
    bool is_integer;
    bool is_bank; /* a counter bank, such as A, that still needs an index and READ */
};

struct translator {
    const struct gg_xml_element *set;
    struct term stack[MAX_STACK];
    size_t height;
    size_t tokens;
    bool is_query_only;
};

/* Intel's unsigned (U) operators round their result down; UDIV rounds its operands too. */
enum rounding {
    EXACT,
    FRACTIONAL,
    FLOORS_RESULT,
    FLOORS_ALL,
    INTEGER
};

/* Subtraction saturates at zero, where Intel's own code wraps around to 1.8e19. */
static const struct operation {
    const char *name;
    const char *before, *between, *after;
    enum precedence left, right; /* an operand of lower precedence gets parentheses */
    enum precedence result;
    enum rounding rounding;
} operations[] = {
    {"FADD", "", " + ", "", SUM, PRODUCT, SUM, EXACT},
    {"UADD", "", " + ", "", SUM, PRODUCT, SUM, FLOORS_RESULT},
    {"FSUB", "max(", " - ", ", 0)", SUM, PRODUCT, ATOM, EXACT},
    {"USUB", "max(", " - ", ", 0)", SUM, PRODUCT, ATOM, FLOORS_RESULT},
    {"FMUL", "", " * ", "", PRODUCT, ATOM, PRODUCT, EXACT},
    {"UMUL", "", " * ", "", PRODUCT, ATOM, PRODUCT, FLOORS_RESULT},
    {"FDIV", "", " / ", "", PRODUCT, ATOM, PRODUCT, FRACTIONAL},
    {"UDIV", "floor(", " / ", ")", PRODUCT, ATOM, ATOM, FLOORS_ALL},
    {"FMAX", "max(", ", ", ")", LOWEST, LOWEST, ATOM, EXACT},
    {"UMAX", "max(", ", ", ")", LOWEST, LOWEST, ATOM, FLOORS_RESULT},
    {"FMIN", "min(", ", ", ")", LOWEST, LOWEST, ATOM, EXACT},
    {"UMIN", "min(", ", ", ")", LOWEST, LOWEST, ATOM, FLOORS_RESULT},
    {"AND", "", " & ", "", ATOM, ATOM, LOWEST, INTEGER},
    {"OR", "", " | ", "", ATOM, ATOM, LOWEST, INTEGER},
    {"<<", "", " << ", "", ATOM, ATOM, LOWEST, INTEGER},
    {">>", "", " >> ", "", ATOM, ATOM, LOWEST, INTEGER},
    {"&&", "", " && ", "", ATOM, ATOM, LOWEST, INTEGER},
    {"||", "", " || ", "", ATOM, ATOM, LOWEST, INTEGER},
    {"==", "", " == ", "", ATOM, ATOM, LOWEST, INTEGER},
    {"UGT", "", " > ", "", ATOM, ATOM, LOWEST, INTEGER},
    {"UGTE", "", " >= ", "", ATOM, ATOM, LOWEST, INTEGER},
    {"ULT", "", " < ", "", ATOM, ATOM, LOWEST, INTEGER},
    {"ULTE", "", " <= ", "", ATOM, ATOM, LOWEST, INTEGER},
};

/* Intel's variables, all integers. The pipe counts follow Intel's metrics-discovery. */
static const struct {
    const char *names; /* each with a space on both sides */
    const char *formula;
} variables[] = {
    {" true ", "1"},
    {" false ", "0"},
    {" $EuCoresTotalCount $VectorEngineTotalCount ", "oa.eus"},
    {" $EuThreadsCount $VectorEngineThreadsCount ", "oa.eu_threads"},
    {" $EuSlicesTotalCount $SliceTotalCount $GeometryPipeTotalCount ", "oa.slices"},
    {" $DepthPipeTotalCount $ColorPipeTotalCount ", "(2 * oa.slices)"},
    {" $EuSubslicesTotalCount $EuDualSubslicesTotalCount $XeCoreTotalCount ", "oa.subslices"},
    {" $EuDualSubslicesSlice0123Count ", "oa.low_subslices"},
    {" $VectorEnginePerXeCoreCount ", "floor(oa.eus / oa.subslices)"},
    {" $SliceMask $GtSliceMask ", "oa.slice_mask"},
    {" $SubsliceMask $DualSubsliceMask $XeCoreMask ", "oa.subslice_mask"},
    {" $GtSubsliceMask $GtDualSubsliceMask $GtXeCoreMask ", "oa.subslice_mask"},
    {" $L3BankTotalCount ", "oa.l3_banks"},
    {" $L3NodeTotalCount ", "oa.l3_nodes"},
    {" $SqidiTotalCount ", "oa.memory_queues"},
    {" $CopyEngineTotalCount ", "oa.copy_engines"},
    {" $ComputeEngineTotalCount ", "oa.compute_engines"},
    {" $GpuTimestampFrequency ", "oa.timestamp_hz"},
    {" $GpuMaxFrequency ", "(1e6 * intel.max_clock_mhz)"},
    {" $SkuRevisionId ", "oa.revision"},
};

static const struct {
    const char *name;
    const char *counter;
    bool has_index;
} banks[] = {
    {"A", "oa.a", true},
    {"B", "oa.b", true},
    {"C", "oa.c", true},
    {"PEC", "oa.pec", true},
    {"GPU_TIME", "oa.ticks", false},
    {"GPU_CLOCK", "oa.clocks", false},
};

/* Sets the last error, and evaluates to false. */
#define FAIL(...) (gg_fail(EINVAL, __VA_ARGS__), false)

/* Formats into a temporary buffer, because the arguments may point to the term's own text. */
static GG_PRINTF(3, 4) bool write_term(struct term *term, enum precedence precedence,
                                       const char *format, ...)
{
    char text[GG_EQUATION_SIZE];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length >= GG_EQUATION_SIZE)
        return FAIL("its formula would be longer than %d characters", GG_EQUATION_SIZE);
    memcpy(term->text, text, (size_t)length + 1);
    term->precedence = precedence;
    return true;
}

static bool floor_term(struct term *term)
{
    bool was_integer = term->is_integer;
    term->is_integer = true;
    return was_integer || write_term(term, ATOM, "floor(%s)", term->text);
}

static bool parenthesize(struct term *term, enum precedence min)
{
    return term->precedence >= min || write_term(term, ATOM, "(%s)", term->text);
}

static bool apply(const struct operation *operation, struct term *left, struct term *right)
{
    enum rounding rounding = operation->rounding;
    if (left->is_bank || right->is_bank)
        return FAIL("a bank is used without READ");
    if (rounding == FLOORS_ALL && !(floor_term(left) && floor_term(right)))
        return false;
    left->is_integer =
        rounding == INTEGER || (rounding != FRACTIONAL && left->is_integer && right->is_integer);
    return parenthesize(left, operation->left) && parenthesize(right, operation->right) &&
           write_term(left, operation->result, "%s%s%s%s%s", operation->before, left->text,
                      operation->between, right->text, operation->after) &&
           (rounding != FLOORS_RESULT || floor_term(left));
}

static bool read_bank(struct term *bank, const struct term *index)
{
    size_t i = 0;
    while (i < GG_COUNT(banks) && strcmp(banks[i].name, bank->text) != 0)
        i++;
    if (i == GG_COUNT(banks))
        return FAIL("READ needs a bank and an index");
    bank->is_bank = false;
    return write_term(bank, ATOM, "%s%s", banks[i].counter,
                      banks[i].has_index ? index->text : "") &&
           (gg_counter_exists(bank->text) ||
            FAIL("no report has %s %.20s", banks[i].name, index->text));
}

/* Parses `prefix` and a number of one or two digits, and advances `*text` past them. */
static bool parse_numbered(const char **text, const char *prefix, long *number)
{
    size_t length = strlen(prefix);
    size_t digits = gg_starts_with(*text, prefix) ? strspn(*text + length, "0123456789") : 0;
    if (digits == 0 || digits > 2)
        return false;
    *number = strtol(*text + length, NULL, 10);
    *text += length + digits;
    return true;
}

/* Translates a test of whether a slice or core exists: $GtSlice1, $GtSlice1XeCore2, $GtXeCore7. */
static bool write_presence(struct term *term, const char *token)
{
    long slice = -1, core = -1;
    if (!gg_starts_with(token, "$Gt"))
        return false;
    token += strlen("$Gt");
    parse_numbered(&token, "Slice", &slice);
    if (!parse_numbered(&token, "XeCore", &core))
        parse_numbered(&token, "DualSubslice", &core);
    if (*token || (slice < 0 && core < 0))
        return false;
    if (core < 0)
        return write_term(term, LOWEST, "(oa.slice_mask >> %ld) & 1", slice);
    if (slice <= 0)
        return write_term(term, LOWEST, "(oa.subslice_mask >> %ld) & 1", core);
    return write_term(term, LOWEST, "(oa.subslice_mask >> (%ld * oa.slice_stride + %ld)) & 1",
                      slice, core);
}

static bool write_operand(struct term *term, const char *token)
{
    term->is_integer = true;
    term->is_bank = false;
    for (size_t i = 0; i < GG_COUNT(banks); i++)
        term->is_bank |= strcmp(banks[i].name, token) == 0;
    if (term->is_bank)
        return write_term(term, ATOM, "%s", token);

    char spaced[132];
    snprintf(spaced, sizeof spaced, " %s ", token);
    for (size_t i = 0; i < GG_COUNT(variables); i++) {
        if (strstr(variables[i].names, spaced))
            return write_term(term, ATOM, "%s", variables[i].formula);
    }
    if (write_presence(term, token))
        return true;

    char *end;
    double number = gg_parse_number(token, &end);
    if (*end || *token < '0' || *token > '9' || number > 0x1p63)
        return FAIL("'%s' is not known", token);
    term->is_integer = number == (double)(uint64_t)number;
    return term->is_integer ? write_term(term, ATOM, "%.0f", number)
                            : write_term(term, ATOM, "%s", token);
}

static const struct gg_xml_element *find_counter(const struct gg_xml_element *set,
                                                 const char *token)
{
    for (size_t i = 0; token[0] == '$' && i < set->child_count; i++) {
        if (strcmp(gg_xml_attribute(&set->children[i], "symbol_name"), token + 1) == 0)
            return &set->children[i];
    }
    return NULL;
}

static bool push_equation(struct translator *translator, const char *equation, unsigned depth);

static bool push_counter(struct translator *translator, const struct gg_xml_element *counter,
                         unsigned depth)
{
    if (depth > MAX_REFERENCE_DEPTH)
        return FAIL("counters refer to each other in a circle, or more than %d deep",
                    MAX_REFERENCE_DEPTH);
    return push_equation(translator, gg_xml_attribute(counter, "equation"), depth) &&
           (!gg_starts_with(gg_xml_attribute(counter, "data_type"), "uint") ||
            floor_term(&translator->stack[translator->height - 1]));
}

/* Stack entries below `base` belong to the equation that referred to this one. */
static bool push_token(struct translator *translator, const char *token, size_t base,
                       unsigned depth)
{
    const struct operation *operation = NULL;
    for (size_t i = 0; i < GG_COUNT(operations); i++)
        operation = strcmp(operations[i].name, token) == 0 ? &operations[i] : operation;
    if (operation || strcmp(token, "READ") == 0) {
        if (translator->height < base + 2)
            return FAIL("%s lacks an operand", token);
        struct term *right = &translator->stack[--translator->height];
        return operation ? apply(operation, right - 1, right) : read_bank(right - 1, right);
    }
    translator->is_query_only = strcmp(token, "PERFCNT") == 0 || strcmp(token, "$QueryMode") == 0;
    if (translator->is_query_only)
        return FAIL("it exists in queries alone");
    const struct gg_xml_element *counter = find_counter(translator->set, token);
    if (counter)
        return push_counter(translator, counter, depth + 1);
    if (translator->height == MAX_STACK)
        return FAIL("it holds more than %d operands at once", MAX_STACK);
    return write_operand(&translator->stack[translator->height++], token);
}

static bool push_equation(struct translator *translator, const char *equation, unsigned depth)
{
    size_t base = translator->height;
    while (*(equation += strspn(equation, SPACES))) {
        char token[128];
        size_t length = strcspn(equation, SPACES);
        snprintf(token, sizeof token, "%.*s", (int)GG_MIN(length, sizeof token), equation);
        if (++translator->tokens > MAX_TOKENS)
            return FAIL("written out, it has more than %d words", MAX_TOKENS);
        if (!push_token(translator, token, base, depth))
            return false;
        equation += length;
    }
    return (translator->height == base + 1 && !translator->stack[base].is_bank) ||
           FAIL("its equation does not come to one value");
}

static enum gg_translation translate(const struct gg_xml_element *set,
                                     const struct gg_xml_element *counter, const char *equation,
                                     char formula[GG_EQUATION_SIZE])
{
    struct translator translator;
    translator.set = set;
    translator.height = translator.tokens = 0;
    translator.is_query_only = false;
    if (!(counter ? push_counter(&translator, counter, 0)
                  : push_equation(&translator, equation, 0)))
        return translator.is_query_only ? GG_QUERY_ONLY : GG_UNTRANSLATED;
    snprintf(formula, GG_EQUATION_SIZE, "%s", translator.stack[0].text);
    struct gg_formula *compiled = gg_formula_compile(formula);
    enum gg_translation result = compiled ? GG_TRANSLATED : GG_UNTRANSLATED;
    gg_formula_destroy(compiled);
    return result;
}

enum gg_translation gg_translate_equation(const struct gg_xml_element *set, const char *equation,
                                          char formula[GG_EQUATION_SIZE])
{
    return translate(set, NULL, equation, formula);
}

enum gg_translation gg_translate_counter(const struct gg_xml_element *set,
                                         const struct gg_xml_element *counter,
                                         char formula[GG_EQUATION_SIZE])
{
    return translate(set, counter, "", formula);
}

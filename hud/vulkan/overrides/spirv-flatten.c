/* Points the entry point at a new function that only stores a colour. The game's functions stay in
 * the module, unreached, so that its names, decorations and debugging information remain valid. */
#include "hud/vulkan/overrides/spirv-module.h"
#include "hud/vulkan/overrides/spirv.h"

#include <string.h>

#define MAX_DEPTH 8        /* of arrays and structures within an output */
#define MAX_PARTS 512      /* of all outputs; 8 attachments of 4 components need far fewer */
#define MAX_ATTACHMENTS 8u /* the largest maxColorAttachments of any driver */

static const uint8_t colour[4] = {1, 0, 1, 1};

struct painter {
    struct gg_spirv_edit *edit;
    uint32_t variable;
    uint32_t path[MAX_DEPTH]; /* ids of the indices that lead to the part being painted */
    uint32_t parts;
};

/* Emits an instruction that has a result, and returns its id. */
static uint32_t compute(struct gg_spirv_edit *edit, uint32_t opcode, uint32_t type,
                        const uint32_t *operands, size_t count)
{
    uint32_t id = edit->bound++;
    size_t start = gg_spirv_begin(&edit->functions, opcode);
    gg_spirv_append(&edit->functions, GG_SPIRV_LIST(type, id));
    gg_spirv_append(&edit->functions, operands, count);
    gg_spirv_end(&edit->functions, start);
    return id;
}

/* A shader may have 16-bit outputs without the capability for 16-bit constants, so it converts. */
static uint32_t scalar_value(struct gg_spirv_edit *edit, struct gg_spirv_instruction type,
                             uint32_t value)
{
    bool is_float = type.opcode == SpvOpTypeFloat;
    uint32_t id = is_float ? gg_spirv_float(edit, (float)value) : gg_spirv_uint(edit, value);
    if (gg_spirv_word(type, 2) != 32)
        return compute(edit, is_float ? SpvOpFConvert : SpvOpSConvert, type.words[1], &id, 1);
    if (!is_float && gg_spirv_word(type, 3))
        return compute(edit, SpvOpBitcast, type.words[1], &id, 1);
    return id;
}

static void paint_scalar(struct painter *painter, struct gg_spirv_instruction type, uint32_t depth,
                         uint32_t component)
{
    struct gg_spirv_edit *edit = painter->edit;
    uint32_t pointer = painter->variable;
    if (depth) {
        uint32_t operands[1 + MAX_DEPTH] = {painter->variable};
        memcpy(operands + 1, painter->path, depth * sizeof *operands);
        uint32_t pointer_type = gg_spirv_type(edit, SpvOpTypePointer,
                                              GG_SPIRV_LIST(SpvStorageClassOutput, type.words[1]));
        pointer = compute(edit, SpvOpAccessChain, pointer_type, operands, 1 + depth);
    }
    uint32_t value = scalar_value(edit, type, colour[component % 4]);
    gg_spirv_emit(&edit->functions, SpvOpStore, GG_SPIRV_LIST(pointer, value));
}

/* `index` if it is below a length that only specialization will tell, or else 0. */
static uint32_t index_within(struct gg_spirv_edit *edit, uint32_t index, uint32_t length)
{
    uint32_t boolean = gg_spirv_type(edit, SpvOpTypeBool, NULL, 0);
    uint32_t number = gg_spirv_type(edit, SpvOpTypeInt, GG_SPIRV_LIST(32, 0));
    uint32_t zero = gg_spirv_uint(edit, 0);
    uint32_t fits = compute(edit, SpvOpULessThan, boolean, GG_SPIRV_LIST(index, length));
    return compute(edit, SpvOpSelect, number, GG_SPIRV_LIST(fits, index, zero));
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static bool paint(struct painter *painter, uint32_t type_id, uint32_t depth, uint32_t component)
{
    struct gg_spirv_edit *edit = painter->edit;
    struct gg_spirv_instruction type = gg_spirv_definition(&edit->module, type_id);
    if (type.length < 2 || depth == MAX_DEPTH || ++painter->parts > MAX_PARTS)
        return false;

    uint32_t count = gg_spirv_word(type, 3);
    uint32_t specialized_length = 0;
    switch (type.opcode) {
    case SpvOpTypeFloat:
    case SpvOpTypeInt:
        paint_scalar(painter, type, depth, component);
        return true;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        break;
    case SpvOpTypeStruct:
        count = type.length - 2;
        break;
    case SpvOpTypeArray: {
        struct gg_spirv_instruction length = gg_spirv_definition(&edit->module, count);
        specialized_length = length.opcode == SpvOpConstant ? 0 : count;
        count = specialized_length ? MAX_ATTACHMENTS : gg_spirv_word(length, 3);
        break;
    }
    default:
        return false;
    }

    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = gg_spirv_uint(edit, i);
        painter->path[depth] =
            specialized_length ? index_within(edit, index, specialized_length) : index;
        if (!paint(painter, gg_spirv_word(type, type.opcode == SpvOpTypeStruct ? 2 + i : 2),
                   depth + 1, component + (type.opcode == SpvOpTypeVector ? i : 0)))
            return false;
    }
    return true;
}

/* The type of a variable of this storage class that is not built in, or 0. */
static uint32_t user_variable_type(const struct gg_spirv_module *module, uint32_t variable,
                                   uint32_t storage_class)
{
    struct gg_spirv_instruction pointer = gg_spirv_type_of(module, variable);
    uint32_t type = gg_spirv_word(pointer, 3);
    if (pointer.opcode != SpvOpTypePointer || gg_spirv_word(pointer, 2) != storage_class ||
        gg_spirv_id(module, variable).is_built_in || gg_spirv_id(module, type).is_built_in)
        return 0;
    return type;
}

static void write_function(struct gg_spirv_edit *edit, uint32_t function, uint32_t interface)
{
    struct gg_spirv_words *out = &edit->functions;
    uint32_t nothing = gg_spirv_type(edit, SpvOpTypeVoid, NULL, 0);
    uint32_t signature = gg_spirv_type(edit, SpvOpTypeFunction, &nothing, 1);
    uint32_t label = edit->bound++;
    gg_spirv_emit(out, SpvOpFunction, GG_SPIRV_LIST(nothing, function, 0, signature));
    gg_spirv_emit(out, SpvOpLabel, &label, 1);

    struct painter painter = {.edit = edit};
    for (uint32_t i = interface; i < edit->entry.length; i++) {
        painter.variable = edit->entry.words[i];
        uint32_t type = user_variable_type(&edit->module, painter.variable, SpvStorageClassOutput);
        uint32_t component = gg_spirv_id(&edit->module, painter.variable).component;
        if (type && !paint(&painter, type, 0, component))
            out->failed = true;
    }
    gg_spirv_emit(out, SpvOpReturn, NULL, 0);
    gg_spirv_emit(out, SpvOpFunctionEnd, NULL, 0);
}

/* The game's own inputs stay, so that the stage before still matches. Depth, stencil and the sample
 * mask go, because they would be undefined if declared and not written. */
static void write_entry_point(struct gg_spirv_edit *edit, uint32_t function, uint32_t interface)
{
    struct gg_spirv_words *out = &edit->preamble;
    size_t start = gg_spirv_begin(out, SpvOpEntryPoint);
    gg_spirv_append(out, GG_SPIRV_LIST(SpvExecutionModelFragment, function));
    gg_spirv_append(out, edit->entry.words + 3, interface - 3);
    for (uint32_t i = interface; i < edit->entry.length; i++) {
        uint32_t variable = edit->entry.words[i];
        if (user_variable_type(&edit->module, variable, SpvStorageClassInput) ||
            user_variable_type(&edit->module, variable, SpvStorageClassOutput))
            gg_spirv_append(out, &variable, 1);
    }
    gg_spirv_end(out, start);
}

/* Whether the mode promises a write of depth or stencil, or an interlock. */
static bool mode_needs_the_old_code(uint32_t mode)
{
    return (mode >= SpvExecutionModeDepthReplacing && mode <= SpvExecutionModeDepthUnchanged) ||
           mode == SpvExecutionModeStencilRefReplacingEXT ||
           (mode >= SpvExecutionModeStencilRefUnchangedFrontAMD &&
            mode <= SpvExecutionModeStencilRefLessBackAMD) ||
           (mode >= SpvExecutionModePixelInterlockOrderedEXT &&
            mode <= SpvExecutionModeShadingRateInterlockUnorderedEXT);
}

static void write_preamble(struct gg_spirv_edit *edit, uint32_t function, uint32_t interface)
{
    struct gg_spirv_words *out = &edit->preamble;
    for (struct gg_spirv_instruction in = gg_spirv_first(&edit->module); in.opcode != SpvOpFunction;
         in = gg_spirv_next(&edit->module, in)) {
        if (in.opcode == SpvOpEntryPoint) {
            if (in.words == edit->entry.words)
                write_entry_point(edit, function, interface);
        } else if (in.opcode != SpvOpExecutionMode && in.opcode != SpvOpExecutionModeId) {
            gg_spirv_append(out, in.words, in.length);
        } else if (in.length > 2 && in.words[1] == edit->entry.words[2] &&
                   !mode_needs_the_old_code(in.words[2])) {
            gg_spirv_append(out, GG_SPIRV_LIST(in.words[0], function));
            gg_spirv_append(out, in.words + 2, in.length - 2);
        }
    }
}

uint32_t *gg_spirv_flatten(const uint32_t *code, size_t size, const char *entry, size_t *new_size)
{
    struct gg_spirv_edit edit;
    if (!gg_spirv_start_edit(&edit, code, size, entry))
        return NULL;
    /* The entry point lists its variables after its name. */
    uint32_t interface = 3 + (uint32_t)(strlen(entry) / sizeof *code) + 1;
    uint32_t function = edit.bound++;
    write_preamble(&edit, function, interface);
    gg_spirv_append(&edit.functions, code + edit.module.first_function,
                    edit.module.length - edit.module.first_function);
    write_function(&edit, function, interface);
    return gg_spirv_finish_edit(&edit, new_size);
}

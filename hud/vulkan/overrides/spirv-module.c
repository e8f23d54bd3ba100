#include "hud/vulkan/overrides/spirv-module.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC 0x07230203u
#define HEADER_WORDS 5
#define BOUND_WORD 3
#define MAX_BOUND 0x3fffffu /* SPIR-V's universal limit */
#define MAX_BYTES (256u << 20)

static struct gg_spirv_instruction instruction_at(const uint32_t *words, size_t length, size_t at)
{
    if (at >= length || words[at] >> 16 > length - at)
        return (struct gg_spirv_instruction){0};
    return (struct gg_spirv_instruction){words + at, words[at] >> 16, words[at] & 0xffff};
}

struct gg_spirv_instruction gg_spirv_first(const struct gg_spirv_module *module)
{
    return instruction_at(module->words, module->length, HEADER_WORDS);
}

struct gg_spirv_instruction gg_spirv_next(const struct gg_spirv_module *module,
                                          struct gg_spirv_instruction instruction)
{
    size_t at = (size_t)(instruction.words - module->words) + instruction.length;
    return instruction_at(module->words, module->length, at);
}

struct gg_spirv_id gg_spirv_id(const struct gg_spirv_module *module, uint32_t id)
{
    return id && id < module->bound ? module->ids[id] : (struct gg_spirv_id){0};
}

struct gg_spirv_instruction gg_spirv_definition(const struct gg_spirv_module *module, uint32_t id)
{
    uint32_t offset = gg_spirv_id(module, id).offset;
    return instruction_at(module->words, module->length, offset ? offset : module->length);
}

struct gg_spirv_instruction gg_spirv_type_of(const struct gg_spirv_module *module, uint32_t value)
{
    return gg_spirv_definition(module, gg_spirv_word(gg_spirv_definition(module, value), 1));
}

/* Id 0 is never valid and never read back, so its slot takes what is said of ids out of range. */
static struct gg_spirv_id *slot(struct gg_spirv_module *module, uint32_t id)
{
    return &module->ids[id < module->bound ? id : 0];
}

static void note_decoration(struct gg_spirv_module *module, struct gg_spirv_instruction in)
{
    struct gg_spirv_id *target = slot(module, gg_spirv_word(in, 1));
    if (in.opcode == SpvOpGroupDecorate) {
        for (uint32_t i = 2; i < in.length; i++) {
            slot(module, in.words[i])->is_built_in |= target->is_built_in;
            slot(module, in.words[i])->component |= target->component;
        }
    } else if (gg_spirv_word(in, in.opcode == SpvOpDecorate ? 2 : 3) == SpvDecorationBuiltIn) {
        target->is_built_in = true;
    } else if (in.opcode == SpvOpDecorate && gg_spirv_word(in, 2) == SpvDecorationComponent) {
        target->component = gg_spirv_word(in, 3) & 3;
    }
}

/* Only an instruction with a result starts with a type that is already declared. That rule finds
 * the results of instructions newer than this code, too. */
static void note_instruction(struct gg_spirv_module *module, struct gg_spirv_instruction in)
{
    uint32_t offset = (uint32_t)(in.words - module->words);
    uint32_t first = gg_spirv_word(in, 1);
    if (in.opcode == SpvOpDecorate || in.opcode == SpvOpMemberDecorate ||
        in.opcode == SpvOpGroupDecorate) {
        note_decoration(module, in);
    } else if ((in.opcode >= SpvOpTypeVoid && in.opcode <= SpvOpTypeFunction) ||
               in.opcode == SpvOpTypeUntypedPointerKHR) {
        slot(module, first)->offset = offset;
        slot(module, first)->is_type = true;
    } else if (gg_spirv_id(module, first).is_type) {
        slot(module, gg_spirv_word(in, 2))->offset = offset;
    }
    if (in.opcode == SpvOpFunction && !module->first_function)
        module->first_function = offset;
}

bool gg_spirv_open(struct gg_spirv_module *module, const uint32_t *code, size_t size)
{
    if (!code || size % sizeof *code || size < HEADER_WORDS * sizeof *code || size > MAX_BYTES ||
        code[0] != MAGIC || !code[BOUND_WORD] || code[BOUND_WORD] > MAX_BOUND)
        return false;
    *module = (struct gg_spirv_module){
        .words = code,
        .length = (uint32_t)(size / sizeof *code),
        .bound = code[BOUND_WORD],
        .ids = calloc(code[BOUND_WORD], sizeof *module->ids),
    };
    if (!module->ids)
        return false;

    uint32_t read = HEADER_WORDS;
    bool in_function = false;
    for (struct gg_spirv_instruction in = gg_spirv_first(module); in.length;
         in = gg_spirv_next(module, in)) {
        note_instruction(module, in);
        read += in.length;
        if (in.opcode == SpvOpFunction || in.opcode == SpvOpFunctionEnd)
            in_function = in.opcode == SpvOpFunction;
    }
    if (read == module->length && module->first_function && !in_function)
        return true;
    gg_spirv_close(module);
    return false;
}

void gg_spirv_close(struct gg_spirv_module *module)
{
    free(module->ids);
    module->ids = NULL;
}

struct gg_spirv_instruction gg_spirv_fragment_entry(const struct gg_spirv_module *module,
                                                    const char *name)
{
    size_t name_size = strlen(name) + 1;
    for (struct gg_spirv_instruction in = gg_spirv_first(module);
         in.length && in.opcode != SpvOpFunction; in = gg_spirv_next(module, in)) {
        if (in.opcode == SpvOpEntryPoint && in.length > 3 &&
            in.words[1] == SpvExecutionModelFragment &&
            name_size <= (in.length - 3) * sizeof *in.words &&
            memcmp(in.words + 3, name, name_size) == 0)
            return in;
    }
    return (struct gg_spirv_instruction){0};
}

void gg_spirv_append(struct gg_spirv_words *to, const uint32_t *words, size_t count)
{
    if (to->failed || !count)
        return;
    if (to->length + count > to->capacity) {
        size_t capacity = 2 * (to->length + count);
        uint32_t *grown = reallocarray(to->words, capacity, sizeof *grown);
        to->failed = !grown;
        if (!grown)
            return;
        to->words = grown;
        to->capacity = capacity;
    }
    memcpy(to->words + to->length, words, count * sizeof *words);
    to->length += count;
}

size_t gg_spirv_begin(struct gg_spirv_words *to, uint32_t opcode)
{
    size_t start = to->length;
    gg_spirv_append(to, &opcode, 1);
    return start;
}

void gg_spirv_end(struct gg_spirv_words *to, size_t start)
{
    to->failed |= to->length - start > UINT16_MAX;
    if (!to->failed)
        to->words[start] |= (uint32_t)(to->length - start) << 16;
}

void gg_spirv_emit(struct gg_spirv_words *to, uint32_t opcode, const uint32_t *operands,
                   size_t count)
{
    size_t start = gg_spirv_begin(to, opcode);
    gg_spirv_append(to, operands, count);
    gg_spirv_end(to, start);
}

bool gg_spirv_start_edit(struct gg_spirv_edit *edit, const uint32_t *code, size_t size,
                         const char *entry)
{
    *edit = (struct gg_spirv_edit){0};
    if (!entry || !gg_spirv_open(&edit->module, code, size))
        return false;
    edit->bound = edit->module.bound;
    edit->entry = gg_spirv_fragment_entry(&edit->module, entry);
    if (!edit->entry.length)
        gg_spirv_close(&edit->module);
    return edit->entry.length;
}

uint32_t *gg_spirv_finish_edit(struct gg_spirv_edit *edit, size_t *size)
{
    struct gg_spirv_words whole = {.failed = edit->bound > MAX_BOUND};
    struct gg_spirv_words *parts[] = {&edit->preamble, &edit->declarations, &edit->functions};
    uint32_t header[HEADER_WORDS];
    memcpy(header, edit->module.words, sizeof header);
    header[BOUND_WORD] = edit->bound;
    gg_spirv_append(&whole, header, HEADER_WORDS);
    for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++) {
        whole.failed |= parts[i]->failed;
        gg_spirv_append(&whole, parts[i]->words, parts[i]->length);
        free(parts[i]->words);
    }
    gg_spirv_close(&edit->module);
    if (whole.failed) {
        free(whole.words);
        return NULL;
    }
    *size = whole.length * sizeof *whole.words;
    return whole.words;
}

/* The id of the type that `words` declare with these operands, or 0. */
static uint32_t find_type(const uint32_t *words, size_t length, uint32_t opcode,
                          const uint32_t *operands, size_t count)
{
    struct gg_spirv_instruction in;
    for (size_t at = 0; (in = instruction_at(words, length, at)).length; at += in.length) {
        if (in.opcode == opcode && in.length == count + 2 &&
            (!count || memcmp(in.words + 2, operands, count * sizeof *operands) == 0))
            return in.words[1];
    }
    return 0;
}

uint32_t gg_spirv_type(struct gg_spirv_edit *edit, uint32_t opcode, const uint32_t *operands,
                       size_t count)
{
    struct gg_spirv_words *added = &edit->declarations;
    uint32_t id = find_type(added->words, added->length, opcode, operands, count);
    if (!id)
        id = find_type(edit->module.words + HEADER_WORDS,
                       edit->module.first_function - HEADER_WORDS, opcode, operands, count);
    if (id)
        return id;
    id = edit->bound++;
    size_t start = gg_spirv_begin(added, opcode);
    gg_spirv_append(added, &id, 1);
    gg_spirv_append(added, operands, count);
    gg_spirv_end(added, start);
    return id;
}

static uint32_t add_constant(struct gg_spirv_edit *edit, uint32_t type, uint32_t bits)
{
    uint32_t id = edit->bound++;
    gg_spirv_emit(&edit->declarations, SpvOpConstant, GG_SPIRV_LIST(type, id, bits));
    return id;
}

uint32_t gg_spirv_uint(struct gg_spirv_edit *edit, uint32_t value)
{
    return add_constant(edit, gg_spirv_type(edit, SpvOpTypeInt, GG_SPIRV_LIST(32, 0)), value);
}

uint32_t gg_spirv_float(struct gg_spirv_edit *edit, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return add_constant(edit, gg_spirv_type(edit, SpvOpTypeFloat, GG_SPIRV_LIST(32)), bits);
}

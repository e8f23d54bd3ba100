/* An index over a SPIR-V module, and a writer of a changed copy. Every read is checked: a word past
 * an instruction's end is 0, and an id that nothing defines has an empty instruction. */
#pragma once

#include "hud/vulkan/overrides/spirv-numbers.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gg_spirv_instruction {
    const uint32_t *words;
    uint32_t length; /* 0 for no instruction */
    uint32_t opcode;
};

struct gg_spirv_id {
    uint32_t offset; /* of the instruction that defines it, in words */
    uint8_t component;
    bool is_built_in; /* for a structure: one of its members is */
    bool is_type;
};

struct gg_spirv_module {
    const uint32_t *words;
    uint32_t length;
    uint32_t bound;          /* all ids are below it */
    uint32_t first_function; /* an offset: types and constants end here */
    struct gg_spirv_id *ids;
};

/* On success, close the module later. It borrows `code`. */
bool gg_spirv_open(struct gg_spirv_module *module, const uint32_t *code, size_t size);
void gg_spirv_close(struct gg_spirv_module *module);

struct gg_spirv_instruction gg_spirv_first(const struct gg_spirv_module *module);
struct gg_spirv_instruction gg_spirv_next(const struct gg_spirv_module *module,
                                          struct gg_spirv_instruction instruction);

static inline uint32_t gg_spirv_word(struct gg_spirv_instruction instruction, uint32_t index)
{
    return index < instruction.length ? instruction.words[index] : 0;
}

struct gg_spirv_id gg_spirv_id(const struct gg_spirv_module *module, uint32_t id);
struct gg_spirv_instruction gg_spirv_definition(const struct gg_spirv_module *module, uint32_t id);
struct gg_spirv_instruction gg_spirv_type_of(const struct gg_spirv_module *module, uint32_t value);
struct gg_spirv_instruction gg_spirv_fragment_entry(const struct gg_spirv_module *module,
                                                    const char *name);

/* A growing run of words. A failure sticks, so that writers check once, at the end. */
struct gg_spirv_words {
    uint32_t *words;
    size_t length;
    size_t capacity;
    bool failed;
};

void gg_spirv_append(struct gg_spirv_words *to, const uint32_t *words, size_t count);
/* Begins an instruction, whose operands are then appended. Pass the result to gg_spirv_end(). */
size_t gg_spirv_begin(struct gg_spirv_words *to, uint32_t opcode);
void gg_spirv_end(struct gg_spirv_words *to, size_t start);

/* Spreads words into a pointer and a count. */
#define GG_SPIRV_LIST(...)                                                                         \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
void gg_spirv_emit(struct gg_spirv_words *to, uint32_t opcode, const uint32_t *operands,
                   size_t count);

/* The new module is a header, then these three parts in order. */
struct gg_spirv_edit {
    struct gg_spirv_module module;
    struct gg_spirv_instruction entry;
    uint32_t bound;
    struct gg_spirv_words preamble; /* what is kept of all before the first function */
    struct gg_spirv_words declarations;
    struct gg_spirv_words functions;
};

/* On success, end with gg_spirv_finish_edit(), which returns the new module or NULL. */
bool gg_spirv_start_edit(struct gg_spirv_edit *edit, const uint32_t *code, size_t size,
                         const char *entry);
uint32_t *gg_spirv_finish_edit(struct gg_spirv_edit *edit, size_t *size);

/* The id of a type, declared only if the module lacks it: SPIR-V forbids a second one. */
uint32_t gg_spirv_type(struct gg_spirv_edit *edit, uint32_t opcode, const uint32_t *operands,
                       size_t count);
/* The ids of new 32-bit constants. */
uint32_t gg_spirv_uint(struct gg_spirv_edit *edit, uint32_t value);
uint32_t gg_spirv_float(struct gg_spirv_edit *edit, float value);

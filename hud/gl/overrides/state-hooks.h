/* The rows of GG_GL_HOOKS that tracking.c handles. Included by hooks.h.
 *
 * The columns are those of timing/timed-hooks.h. The last is a statement in tracking.c that follows
 * the game's call. Framebuffers are followed through capture/capture-hooks.h. */
#pragma once

#define GG_GL_SCISSOR_CALLS(ROW, X)                                                                \
    ROW(X, NONE, void, glEnable, (unsigned name), (name), enable(name, true))                      \
    ROW(X, NONE, void, glDisable, (unsigned name), (name), enable(name, false))                    \
    ROW(X, EXT_OES_NV, void, glEnablei, (unsigned name, unsigned index), (name, index),            \
        enable_one(name, index, true))                                                             \
    ROW(X, EXT_OES_NV, void, glDisablei, (unsigned name, unsigned index), (name, index),           \
        enable_one(name, index, false))                                                            \
    ROW(X, NONE, void, glEnableIndexedEXT, (unsigned name, unsigned index), (name, index),         \
        enable_one(name, index, true))                                                             \
    ROW(X, NONE, void, glDisableIndexedEXT, (unsigned name, unsigned index), (name, index),        \
        enable_one(name, index, false))                                                            \
    ROW(X, NONE, void, glScissor, (int x, int y, int w, int h), (x, y, w, h),                      \
        set_box((const int[]){x, y, w, h}))                                                        \
    ROW(X, OES_NV, void, glScissorIndexed, (unsigned index, int x, int y, int w, int h),           \
        (index, x, y, w, h), set_boxes(index, 1, (const int[]){x, y, w, h}))                       \
    ROW(X, OES_NV, void, glScissorIndexedv, (unsigned index, const int *box), (index, box),        \
        set_boxes(index, 1, box))                                                                  \
    ROW(X, OES_NV, void, glScissorArrayv, (unsigned first, int count, const int *boxes),           \
        (first, count, boxes), set_boxes(first, count, boxes))

#define GG_GL_TEXTURE_CALLS(ROW, X)                                                                \
    ROW(X, ARB, void, glActiveTexture, (unsigned unit), (unit), activate_unit(unit))               \
    ROW(X, EXT, void, glBindTexture, (unsigned target, unsigned texture), (target, texture),       \
        bind_texture(0, target, texture))                                                          \
    ROW(X, NONE, void, glBindMultiTextureEXT, (unsigned unit, unsigned target, unsigned texture),  \
        (unit, target, texture), bind_texture(unit, target, texture))                              \
    ROW(X, NONE, void, glBindTextureUnit, (unsigned unit, unsigned texture), (unit, texture),      \
        bind_textures(unit, 1, &texture))                                                          \
    ROW(X, NONE, void, glBindTextures, (unsigned first, int count, const unsigned *textures),      \
        (first, count, textures), bind_textures(first, count, textures))                           \
    ROW(X, NONE, void, glBindSampler, (unsigned unit, unsigned sampler), (unit, sampler),          \
        bind_samplers(unit, 1, &sampler))                                                          \
    ROW(X, NONE, void, glBindSamplers, (unsigned first, int count, const unsigned *samplers),      \
        (first, count, samplers), bind_samplers(first, count, samplers))                           \
    ROW(X, EXT, void, glDeleteTextures, (int count, const unsigned *textures), (count, textures),  \
        delete_textures(count, textures))                                                          \
    ROW(X, NONE, void, glDeleteSamplers, (int count, const unsigned *samplers), (count, samplers), \
        delete_samplers())

#define GG_GL_OTHER_STATE_CALLS(ROW, X)                                                            \
    ROW(X, NONE, void, glDeleteProgram, (unsigned program), (program),                             \
        gg_gl_program_note_deleted(program))                                                       \
    ROW(X, NONE, void, glDeleteObjectARB, (unsigned object), (object),                             \
        gg_gl_program_note_deleted(object))                                                        \
    ROW(X, EXT, void, glDeleteProgramPipelines, (int count, const unsigned *names),                \
        (count, names), delete_pipelines(count, names))                                            \
    ROW(X, NONE, void, glUniformBlockBinding, (unsigned program, unsigned block, unsigned point),  \
        (program, block, point), bind_block(program, GL_UNIFORM_BLOCK, block, point))              \
    ROW(X, NONE, void, glShaderStorageBlockBinding,                                                \
        (unsigned program, unsigned block, unsigned point), (program, block, point),               \
        bind_block(program, GL_SHADER_STORAGE_BLOCK, block, point))                                \
    ROW(X, NONE, void, glPushAttrib, (unsigned mask), (mask), push_attributes(mask))               \
    ROW(X, NONE, void, glPopAttrib, (void), (), pop_attributes())                                  \
    ROW(X, NONE, void, glPolygonMode, (unsigned face, unsigned mode), (face, mode),                \
        (void)changing(GG_GL_PART_POLYGON_MODE))

/* Each uniform call has a form for the current program, and one that names the program. */
#define GG_GL_UNIFORM_CALL(ROW, X, aliases, suffix, parameters, arguments, ...)                    \
    ROW(X, aliases, void, glUniform##suffix, (int location, GG_LIST parameters),                   \
        (location, GG_LIST arguments), set_uniform(0, location, __VA_ARGS__))                      \
    ROW(X, EXT, void, glProgramUniform##suffix,                                                    \
        (unsigned program, int location, GG_LIST parameters),                                      \
        (program, location, GG_LIST arguments), set_uniform(program, location, __VA_ARGS__))

#define GG_GL_VECTOR_CALLS(ROW, X, aliases, suffix, type, base, size, parameters, ...)             \
    GG_GL_UNIFORM_CALL(ROW, X, aliases, size##suffix, parameters, (__VA_ARGS__), base, size, 1, 1, \
                       false, (const type[]){__VA_ARGS__})                                         \
    GG_GL_UNIFORM_CALL(ROW, X, aliases, size##suffix##v, (int count, const type *values),          \
                       (count, values), base, size, 1, count, false, values)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define GG_GL_VECTOR_FAMILY(ROW, X, aliases, suffix, type, base)                                   \
    GG_GL_VECTOR_CALLS(ROW, X, aliases, suffix, type, base, 1, (type x), x)                        \
    GG_GL_VECTOR_CALLS(ROW, X, aliases, suffix, type, base, 2, (type x, type y), x, y)             \
    GG_GL_VECTOR_CALLS(ROW, X, aliases, suffix, type, base, 3, (type x, type y, type z), x, y, z)  \
    GG_GL_VECTOR_CALLS(ROW, X, aliases, suffix, type, base, 4, (type x, type y, type z, type w),   \
                       x, y, z, w)
/* NOLINTEND(bugprone-macro-parentheses) */

#define GG_GL_MATRIX_CALL(ROW, X, aliases, suffix, columns, rows)                                  \
    GG_GL_UNIFORM_CALL(                                                                            \
        ROW, X, aliases, Matrix##suffix, (int count, uint8_t transposed, const float *values),     \
        (count, transposed, values), GL_FLOAT, rows, columns, count, transposed, values)

#define GG_GL_UNIFORM_CALLS(ROW, X)                                                                \
    GG_GL_VECTOR_FAMILY(ROW, X, ARB, f, float, GL_FLOAT)                                           \
    GG_GL_VECTOR_FAMILY(ROW, X, ARB, i, int, GL_INT)                                               \
    GG_GL_VECTOR_FAMILY(ROW, X, EXT, ui, unsigned, GL_UNSIGNED_INT)                                \
    GG_GL_MATRIX_CALL(ROW, X, ARB, 2fv, 2, 2)                                                      \
    GG_GL_MATRIX_CALL(ROW, X, ARB, 3fv, 3, 3)                                                      \
    GG_GL_MATRIX_CALL(ROW, X, ARB, 4fv, 4, 4)                                                      \
    GG_GL_MATRIX_CALL(ROW, X, NONE, 2x3fv, 2, 3)                                                   \
    GG_GL_MATRIX_CALL(ROW, X, NONE, 2x4fv, 2, 4)                                                   \
    GG_GL_MATRIX_CALL(ROW, X, NONE, 3x2fv, 3, 2)                                                   \
    GG_GL_MATRIX_CALL(ROW, X, NONE, 3x4fv, 3, 4)                                                   \
    GG_GL_MATRIX_CALL(ROW, X, NONE, 4x2fv, 4, 2)                                                   \
    GG_GL_MATRIX_CALL(ROW, X, NONE, 4x3fv, 4, 3)

#define GG_GL_TRACKED_CALLS(ROW, X)                                                                \
    GG_GL_SCISSOR_CALLS(ROW, X)                                                                    \
    GG_GL_TEXTURE_CALLS(ROW, X)                                                                    \
    GG_GL_OTHER_STATE_CALLS(ROW, X)                                                                \
    GG_GL_UNIFORM_CALLS(ROW, X)

#define GG_GL_ALIASES_OES_NV(X, result, name, ...)                                                 \
    GG_GL_ALIASES_OES(X, result, name, __VA_ARGS__) X(hidden, result, name##NV, __VA_ARGS__)
#define GG_GL_ALIASES_EXT_OES_NV(X, result, name, ...)                                             \
    GG_GL_ALIASES_EXT_OES(X, result, name, __VA_ARGS__) X(hidden, result, name##NV, __VA_ARGS__)

#define GG_GL_TRACKED_HOOK(X, aliases, result, name, parameters, arguments, note)                  \
    GG_GL_ALIASES_##aliases(X, result, name, gg_tracked_##name, parameters, arguments)

#define GG_GL_TRACKED_HOOKS(X) GG_GL_TRACKED_CALLS(GG_GL_TRACKED_HOOK, X)

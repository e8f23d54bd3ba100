/* The rows of GG_GL_HOOKS that timed-calls.c handles. Included by hooks.h.
 *
 * ROW(X, aliases, result, name, parameters, arguments, call). `aliases` lists the suffixes under
 * which the function exists too. `call` is an expression in timed-calls.c that describes the call.
 * glCreateShaderProgramv has a handler of its own, since it returns the program. */
#pragma once

struct __GLsync;

#define GG_GL_COMPILE_CALLS(ROW, X)                                                                \
    ROW(X, ARB, void, glCompileShader, (unsigned shader), (shader), compile_shader(1))             \
    ROW(X, ARB, void, glSpecializeShader,                                                          \
        (unsigned shader, const char *entry, unsigned count, const unsigned *indices,              \
         const unsigned *values),                                                                  \
        (shader, entry, count, indices, values), compile_shader(1))                                \
    ROW(X, NONE, void, glShaderBinary,                                                             \
        (int count, const unsigned *shaders, unsigned format, const void *binary, int length),     \
        (count, shaders, format, binary, length), compile_shader(count))                           \
    ROW(X, NONE, void, glGetShaderiv, (unsigned shader, unsigned name, int *value),                \
        (shader, name, value), compile_shader(0))                                                  \
    ROW(X, NONE, void, glGetShaderInfoLog, (unsigned shader, int room, int *length, char *log),    \
        (shader, room, length, log), compile_shader(0))                                            \
    ROW(X, NONE, void, glGetObjectParameterivARB, (unsigned object, unsigned name, int *value),    \
        (object, name, value), compile_shader(0))                                                  \
    ROW(X, NONE, void, glGetInfoLogARB, (unsigned object, int room, int *length, char *log),       \
        (object, room, length, log), compile_shader(0))                                            \
    ROW(X, ARB, void, glLinkProgram, (unsigned program), (program), link_glsl(program, true))      \
    ROW(X, OES, void, glProgramBinary,                                                             \
        (unsigned program, unsigned format, const void *binary, int length),                       \
        (program, format, binary, length), link_glsl(program, false))                              \
    ROW(X, NONE, void, glProgramStringARB,                                                         \
        (unsigned target, unsigned format, int length, const void *string),                        \
        (target, format, length, string), load_assembly(target))                                   \
    ROW(X, NONE, void, glNamedProgramStringEXT,                                                    \
        (unsigned program, unsigned target, unsigned format, int length, const void *string),      \
        (program, target, format, length, string), link_program(assembly_slot(target), program))   \
    ROW(X, NONE, void, glGetProgramiv, (unsigned program, unsigned name, int *value),              \
        (program, name, value), await_link(program))                                               \
    ROW(X, NONE, void, glGetProgramInfoLog, (unsigned program, int room, int *length, char *log),  \
        (program, room, length, log), await_link(program))                                         \
    ROW(X, OES, void, glGetProgramBinary,                                                          \
        (unsigned program, int room, int *length, unsigned *format, void *binary),                 \
        (program, room, length, format, binary), await_link(program))                              \
    ROW(X, ARB, void, glValidateProgram, (unsigned program), (program), await_link(program))       \
    ROW(X, ARB, int, glGetUniformLocation, (unsigned program, const char *name), (program, name),  \
        await_link(program))                                                                       \
    ROW(X, NONE, unsigned, glGetUniformBlockIndex,                                                 \
        (unsigned program, const char *uniformBlockName), (program, uniformBlockName),             \
        await_link(program))                                                                       \
    ROW(X, ARB, int, glGetAttribLocation, (unsigned program, const char *name), (program, name),   \
        await_link(program))                                                                       \
    ROW(X, NONE, void, glUseProgram, (unsigned program), (program), use_program(program))          \
    ROW(X, NONE, void, glUseProgramObjectARB, (unsigned program), (program), use_program(program)) \
    ROW(X, EXT, void, glUseProgramStages, (unsigned pipeline, unsigned stages, unsigned program),  \
        (pipeline, stages, program), use_stages(pipeline, stages, program))                        \
    ROW(X, EXT, void, glBindProgramPipeline, (unsigned pipeline), (pipeline),                      \
        bind_pipeline(pipeline))                                                                   \
    ROW(X, NONE, void, glBindProgramARB, (unsigned target, unsigned program), (target, program),   \
        bind_program(assembly_slot(target), program))

#define GG_GL_ALLOCATION_CALLS(ROW, X)                                                             \
    ROW(X, ARB, void, glBufferData,                                                                \
        (unsigned target, intptr_t size, const void *data, unsigned usage),                        \
        (target, size, data, usage), allocate_buffer(size))                                        \
    ROW(X, EXT, void, glBufferStorage,                                                             \
        (unsigned target, intptr_t size, const void *data, unsigned flags),                        \
        (target, size, data, flags), allocate_buffer(size))                                        \
    ROW(X, EXT, void, glNamedBufferData,                                                           \
        (unsigned buffer, intptr_t size, const void *data, unsigned usage),                        \
        (buffer, size, data, usage), allocate_buffer(size))                                        \
    ROW(X, EXT, void, glNamedBufferStorage,                                                        \
        (unsigned buffer, intptr_t size, const void *data, unsigned flags),                        \
        (buffer, size, data, flags), allocate_buffer(size))                                        \
    ROW(X, NONE, void, glTexImage1D,                                                               \
        (unsigned target, int level, int storage, int w, int border, unsigned format,              \
         unsigned type, const void *pixels),                                                       \
        (target, level, storage, w, border, format, type, pixels),                                 \
        allocate_image(target, storage, w, 1, 1, 1))                                               \
    ROW(X, NONE, void, glTextureImage1DEXT,                                                        \
        (unsigned texture, unsigned target, int level, int storage, int w, int border,             \
         unsigned format, unsigned type, const void *pixels),                                      \
        (texture, target, level, storage, w, border, format, type, pixels),                        \
        allocate_image(target, storage, w, 1, 1, 1))                                               \
    ROW(X, NONE, void, glTexImage2D,                                                               \
        (unsigned target, int level, int storage, int w, int h, int border, unsigned format,       \
         unsigned type, const void *pixels),                                                       \
        (target, level, storage, w, h, border, format, type, pixels),                              \
        allocate_image(target, storage, w, h, 1, 1))                                               \
    ROW(X, NONE, void, glTextureImage2DEXT,                                                        \
        (unsigned texture, unsigned target, int level, int storage, int w, int h, int border,      \
         unsigned format, unsigned type, const void *pixels),                                      \
        (texture, target, level, storage, w, h, border, format, type, pixels),                     \
        allocate_image(target, storage, w, h, 1, 1))                                               \
    ROW(X, NONE, void, glTexImage3D,                                                               \
        (unsigned target, int level, int storage, int w, int h, int d, int border,                 \
         unsigned format, unsigned type, const void *pixels),                                      \
        (target, level, storage, w, h, d, border, format, type, pixels),                           \
        allocate_image(target, storage, w, h, d, 1))                                               \
    ROW(X, NONE, void, glTexImage3DEXT,                                                            \
        (unsigned target, int level, unsigned storage, int w, int h, int d, int border,            \
         unsigned format, unsigned type, const void *pixels),                                      \
        (target, level, storage, w, h, d, border, format, type, pixels),                           \
        allocate_image(target, storage, w, h, d, 1))                                               \
    ROW(X, NONE, void, glTexImage3DOES,                                                            \
        (unsigned target, int level, unsigned storage, int w, int h, int d, int border,            \
         unsigned format, unsigned type, const void *pixels),                                      \
        (target, level, storage, w, h, d, border, format, type, pixels),                           \
        allocate_image(target, storage, w, h, d, 1))                                               \
    ROW(X, NONE, void, glTextureImage3DEXT,                                                        \
        (unsigned texture, unsigned target, int level, int storage, int w, int h, int d,           \
         int border, unsigned format, unsigned type, const void *pixels),                          \
        (texture, target, level, storage, w, h, d, border, format, type, pixels),                  \
        allocate_image(target, storage, w, h, d, 1))                                               \
    ROW(X, NONE, void, glTexImage2DMultisample,                                                    \
        (unsigned target, int samples, unsigned storage, int w, int h, uint8_t fixed),             \
        (target, samples, storage, w, h, fixed),                                                   \
        allocate_image(target, storage, w, h, 1, samples))                                         \
    ROW(X, NONE, void, glTexStorage2DMultisample,                                                  \
        (unsigned target, int samples, unsigned storage, int w, int h, uint8_t fixed),             \
        (target, samples, storage, w, h, fixed),                                                   \
        allocate_image(target, storage, w, h, 1, samples))                                         \
    ROW(X, NONE, void, glTextureStorage2DMultisampleEXT,                                           \
        (unsigned texture, unsigned target, int samples, unsigned storage, int w, int h,           \
         uint8_t fixed),                                                                           \
        (texture, target, samples, storage, w, h, fixed),                                          \
        allocate_image(target, storage, w, h, 1, samples))                                         \
    ROW(X, NONE, void, glTexImage3DMultisample,                                                    \
        (unsigned target, int samples, unsigned storage, int w, int h, int d, uint8_t fixed),      \
        (target, samples, storage, w, h, d, fixed),                                                \
        allocate_image(target, storage, w, h, d, samples))                                         \
    ROW(X, OES, void, glTexStorage3DMultisample,                                                   \
        (unsigned target, int samples, unsigned storage, int w, int h, int d, uint8_t fixed),      \
        (target, samples, storage, w, h, d, fixed),                                                \
        allocate_image(target, storage, w, h, d, samples))                                         \
    ROW(X, NONE, void, glTextureStorage3DMultisampleEXT,                                           \
        (unsigned texture, unsigned target, int samples, unsigned storage, int w, int h, int d,    \
         uint8_t fixed),                                                                           \
        (texture, target, samples, storage, w, h, d, fixed),                                       \
        allocate_image(target, storage, w, h, d, samples))                                         \
    ROW(X, NONE, void, glTextureStorage2DMultisample,                                              \
        (unsigned texture, int samples, unsigned storage, int w, int h, uint8_t fixed),            \
        (texture, samples, storage, w, h, fixed), allocate_image(0, storage, w, h, 1, samples))    \
    ROW(X, NONE, void, glTextureStorage3DMultisample,                                              \
        (unsigned texture, int samples, unsigned storage, int w, int h, int d, uint8_t fixed),     \
        (texture, samples, storage, w, h, d, fixed), allocate_image(0, storage, w, h, d, samples)) \
    ROW(X, ARB, void, glCompressedTexImage1D,                                                      \
        (unsigned target, int level, unsigned storage, int w, int border, int size,                \
         const void *data),                                                                        \
        (target, level, storage, w, border, size, data), allocate_compressed(target, size))        \
    ROW(X, ARB, void, glCompressedTexImage2D,                                                      \
        (unsigned target, int level, unsigned storage, int w, int h, int border, int size,         \
         const void *data),                                                                        \
        (target, level, storage, w, h, border, size, data), allocate_compressed(target, size))     \
    ROW(X, ARB_OES, void, glCompressedTexImage3D,                                                  \
        (unsigned target, int level, unsigned storage, int w, int h, int d, int border, int size,  \
         const void *data),                                                                        \
        (target, level, storage, w, h, d, border, size, data), allocate_compressed(target, size))  \
    ROW(X, NONE, void, glCompressedTextureImage2DEXT,                                              \
        (unsigned texture, unsigned target, int level, unsigned storage, int w, int h, int border, \
         int size, const void *bits),                                                              \
        (texture, target, level, storage, w, h, border, size, bits),                               \
        allocate_compressed(target, size))                                                         \
    ROW(X, NONE, void, glCompressedTextureImage3DEXT,                                              \
        (unsigned texture, unsigned target, int level, unsigned storage, int w, int h, int d,      \
         int border, int size, const void *bits),                                                  \
        (texture, target, level, storage, w, h, d, border, size, bits),                            \
        allocate_compressed(target, size))                                                         \
    ROW(X, EXT, void, glTexStorage1D, (unsigned target, int levels, unsigned storage, int w),      \
        (target, levels, storage, w), allocate_levels(target, levels, storage, w, 1, 1))           \
    ROW(X, NONE, void, glTextureStorage1DEXT,                                                      \
        (unsigned texture, unsigned target, int levels, unsigned storage, int w),                  \
        (texture, target, levels, storage, w), allocate_levels(target, levels, storage, w, 1, 1))  \
    ROW(X, EXT, void, glTexStorage2D,                                                              \
        (unsigned target, int levels, unsigned storage, int w, int h),                             \
        (target, levels, storage, w, h), allocate_levels(target, levels, storage, w, h, 1))        \
    ROW(X, NONE, void, glTextureStorage2DEXT,                                                      \
        (unsigned texture, unsigned target, int levels, unsigned storage, int w, int h),           \
        (texture, target, levels, storage, w, h),                                                  \
        allocate_levels(target, levels, storage, w, h, 1))                                         \
    ROW(X, EXT, void, glTexStorage3D,                                                              \
        (unsigned target, int levels, unsigned storage, int w, int h, int d),                      \
        (target, levels, storage, w, h, d), allocate_levels(target, levels, storage, w, h, d))     \
    ROW(X, NONE, void, glTextureStorage3DEXT,                                                      \
        (unsigned texture, unsigned target, int levels, unsigned storage, int w, int h, int d),    \
        (texture, target, levels, storage, w, h, d),                                               \
        allocate_levels(target, levels, storage, w, h, d))                                         \
    ROW(X, NONE, void, glTextureStorage1D,                                                         \
        (unsigned texture, int levels, unsigned storage, int w), (texture, levels, storage, w),    \
        allocate_levels(0, levels, storage, w, 1, 1))                                              \
    ROW(X, NONE, void, glTextureStorage2D,                                                         \
        (unsigned texture, int levels, unsigned storage, int w, int h),                            \
        (texture, levels, storage, w, h), allocate_levels(0, levels, storage, w, h, 1))            \
    ROW(X, NONE, void, glTextureStorage3D,                                                         \
        (unsigned texture, int levels, unsigned storage, int w, int h, int d),                     \
        (texture, levels, storage, w, h, d), allocate_levels(0, levels, storage, w, h, d))         \
    ROW(X, EXT, void, glRenderbufferStorage, (unsigned target, unsigned storage, int w, int h),    \
        (target, storage, w, h), allocate_image(0, storage, w, h, 1, 1))                           \
    ROW(X, EXT, void, glNamedRenderbufferStorage,                                                  \
        (unsigned renderbuffer, unsigned storage, int w, int h), (renderbuffer, storage, w, h),    \
        allocate_image(0, storage, w, h, 1, 1))                                                    \
    ROW(X, EXT, void, glRenderbufferStorageMultisample,                                            \
        (unsigned target, int samples, unsigned storage, int w, int h),                            \
        (target, samples, storage, w, h), allocate_image(0, storage, w, h, 1, samples))            \
    ROW(X, EXT, void, glNamedRenderbufferStorageMultisample,                                       \
        (unsigned renderbuffer, int samples, unsigned storage, int w, int h),                      \
        (renderbuffer, samples, storage, w, h), allocate_image(0, storage, w, h, 1, samples))

#define GG_GL_WAIT_CALLS(ROW, X)                                                                   \
    ROW(X, NONE, void, glFinish, (void), (), await_pass())                                         \
    ROW(X, NONE, struct __GLsync *, glFenceSync, (unsigned condition, unsigned flags),             \
        (condition, flags), add_fence())                                                           \
    ROW(X, NONE, unsigned, glClientWaitSync,                                                       \
        (struct __GLsync * sync, unsigned flags, uint64_t timeout), (sync, flags, timeout),        \
        await_gpu(true))                                                                           \
    ROW(X, NONE, void, glGetSynciv,                                                                \
        (struct __GLsync * sync, unsigned name, int room, int *length, int *values),               \
        (sync, name, room, length, values), await_gpu(false))                                      \
    ROW(X, NONE, void, glReadPixels,                                                               \
        (int x, int y, int w, int h, unsigned format, unsigned type, void *pixels),                \
        (x, y, w, h, format, type, pixels), await_pass())                                          \
    ROW(X, ARB_EXT, void, glReadnPixels,                                                           \
        (int x, int y, int w, int h, unsigned format, unsigned type, int room, void *data),        \
        (x, y, w, h, format, type, room, data), await_pass())                                      \
    ROW(X, NONE, void, glGetTexImage,                                                              \
        (unsigned target, int level, unsigned format, unsigned type, void *pixels),                \
        (target, level, format, type, pixels), await_gpu(true))                                    \
    ROW(X, NONE, void, glGetTextureImage,                                                          \
        (unsigned texture, int level, unsigned format, unsigned type, int room, void *pixels),     \
        (texture, level, format, type, room, pixels), await_gpu(true))                             \
    ROW(X, NONE, void, glGetTextureImageEXT,                                                       \
        (unsigned texture, unsigned target, int level, unsigned format, unsigned type,             \
         void *pixels),                                                                            \
        (texture, target, level, format, type, pixels), await_gpu(true))                           \
    ROW(X, ARB, void, glGetBufferSubData,                                                          \
        (unsigned target, intptr_t offset, intptr_t size, void *data),                             \
        (target, offset, size, data), await_gpu(true))                                             \
    ROW(X, EXT, void, glGetNamedBufferSubData,                                                     \
        (unsigned buffer, intptr_t offset, intptr_t size, void *data),                             \
        (buffer, offset, size, data), await_gpu(true))                                             \
    ROW(X, ARB_OES, void *, glMapBuffer, (unsigned target, unsigned access), (target, access),     \
        await_gpu(true))                                                                           \
    ROW(X, EXT, void *, glMapNamedBuffer, (unsigned buffer, unsigned access), (buffer, access),    \
        await_gpu(true))                                                                           \
    ROW(X, EXT, void *, glMapBufferRange,                                                          \
        (unsigned target, intptr_t offset, intptr_t length, unsigned access),                      \
        (target, offset, length, access), map_range(access))                                       \
    ROW(X, EXT, void *, glMapNamedBufferRange,                                                     \
        (unsigned buffer, intptr_t offset, intptr_t length, unsigned access),                      \
        (buffer, offset, length, access), map_range(access))                                       \
    ROW(X, ARB_EXT, void, glGetQueryObjectiv, (unsigned id, unsigned name, int *value),            \
        (id, name, value), await_gpu(name == GL_QUERY_RESULT))                                     \
    ROW(X, ARB_EXT, void, glGetQueryObjectuiv, (unsigned id, unsigned name, unsigned *value),      \
        (id, name, value), await_gpu(name == GL_QUERY_RESULT))                                     \
    ROW(X, EXT, void, glGetQueryObjecti64v, (unsigned id, unsigned name, int64_t *value),          \
        (id, name, value), await_gpu(name == GL_QUERY_RESULT))                                     \
    ROW(X, EXT, void, glGetQueryObjectui64v, (unsigned id, unsigned name, uint64_t *value),        \
        (id, name, value), await_gpu(name == GL_QUERY_RESULT))

#define GG_GL_ALIASES_NONE(X, result, name, ...) X(hidden, result, name, __VA_ARGS__)
#define GG_GL_ALIASES_ARB(X, result, name, ...)                                                    \
    GG_GL_ALIASES_NONE(X, result, name, __VA_ARGS__) X(hidden, result, name##ARB, __VA_ARGS__)
#define GG_GL_ALIASES_EXT(X, result, name, ...)                                                    \
    GG_GL_ALIASES_NONE(X, result, name, __VA_ARGS__) X(hidden, result, name##EXT, __VA_ARGS__)
#define GG_GL_ALIASES_OES(X, result, name, ...)                                                    \
    GG_GL_ALIASES_NONE(X, result, name, __VA_ARGS__) X(hidden, result, name##OES, __VA_ARGS__)
#define GG_GL_ALIASES_KHR(X, result, name, ...)                                                    \
    GG_GL_ALIASES_NONE(X, result, name, __VA_ARGS__) X(hidden, result, name##KHR, __VA_ARGS__)
#define GG_GL_ALIASES_NV(X, result, name, ...)                                                     \
    GG_GL_ALIASES_NONE(X, result, name, __VA_ARGS__) X(hidden, result, name##NV, __VA_ARGS__)
#define GG_GL_ALIASES_ARB_EXT(X, result, name, ...)                                                \
    GG_GL_ALIASES_ARB(X, result, name, __VA_ARGS__) X(hidden, result, name##EXT, __VA_ARGS__)
#define GG_GL_ALIASES_ARB_OES(X, result, name, ...)                                                \
    GG_GL_ALIASES_ARB(X, result, name, __VA_ARGS__) X(hidden, result, name##OES, __VA_ARGS__)
#define GG_GL_ALIASES_EXT_OES(X, result, name, ...)                                                \
    GG_GL_ALIASES_EXT(X, result, name, __VA_ARGS__) X(hidden, result, name##OES, __VA_ARGS__)

#define GG_GL_TIMED_HOOK(X, aliases, result, name, parameters, arguments, call)                    \
    GG_GL_ALIASES_##aliases(X, result, name, gg_timed_##name, parameters, arguments)

#define GG_GL_TIMED_HOOKS(X)                                                                       \
    GG_GL_COMPILE_CALLS(GG_GL_TIMED_HOOK, X)                                                       \
    GG_GL_ALLOCATION_CALLS(GG_GL_TIMED_HOOK, X)                                                    \
    GG_GL_WAIT_CALLS(GG_GL_TIMED_HOOK, X)                                                          \
    GG_GL_ALIASES_EXT(X, unsigned, glCreateShaderProgramv, gg_gl_create_shader_program,            \
                      (unsigned type, int count, const char *const *sources),                      \
                      (type, count, sources))

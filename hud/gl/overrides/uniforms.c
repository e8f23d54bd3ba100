#include "hud/gl/overrides/uniforms.h"

#include "common/base/macros.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GL_SAMPLER_EXTERNAL_OES 0x8D66

enum {
    NAME_SIZE = 1024,
    NO_MIPMAPS = GG_GL_TEXTURE_KINDS,
};

static const struct {
    uint16_t type, base;
    uint8_t rows, columns;
} value_types[] = {
    {GL_FLOAT, GL_FLOAT, 1, 1},
    {GL_FLOAT_VEC2, GL_FLOAT, 2, 1},
    {GL_FLOAT_VEC3, GL_FLOAT, 3, 1},
    {GL_FLOAT_VEC4, GL_FLOAT, 4, 1},
    {GL_INT, GL_INT, 1, 1},
    {GL_INT_VEC2, GL_INT, 2, 1},
    {GL_INT_VEC3, GL_INT, 3, 1},
    {GL_INT_VEC4, GL_INT, 4, 1},
    {GL_UNSIGNED_INT, GL_UNSIGNED_INT, 1, 1},
    {GL_UNSIGNED_INT_VEC2, GL_UNSIGNED_INT, 2, 1},
    {GL_UNSIGNED_INT_VEC3, GL_UNSIGNED_INT, 3, 1},
    {GL_UNSIGNED_INT_VEC4, GL_UNSIGNED_INT, 4, 1},
    {GL_BOOL, GL_BOOL, 1, 1},
    {GL_BOOL_VEC2, GL_BOOL, 2, 1},
    {GL_BOOL_VEC3, GL_BOOL, 3, 1},
    {GL_BOOL_VEC4, GL_BOOL, 4, 1},
    {GL_FLOAT_MAT2, GL_FLOAT, 2, 2},
    {GL_FLOAT_MAT3, GL_FLOAT, 3, 3},
    {GL_FLOAT_MAT4, GL_FLOAT, 4, 4},
    {GL_FLOAT_MAT2x3, GL_FLOAT, 3, 2},
    {GL_FLOAT_MAT2x4, GL_FLOAT, 4, 2},
    {GL_FLOAT_MAT3x2, GL_FLOAT, 2, 3},
    {GL_FLOAT_MAT3x4, GL_FLOAT, 4, 3},
    {GL_FLOAT_MAT4x2, GL_FLOAT, 2, 4},
    {GL_FLOAT_MAT4x3, GL_FLOAT, 3, 4},
};

#define SAMPLERS_OF(target)                                                                        \
    GL_SAMPLER_##target, GL_INT_SAMPLER_##target, GL_UNSIGNED_INT_SAMPLER_##target

static const struct {
    uint8_t kind;
    uint16_t types[4];
} sampler_types[] = {
    {GG_GL_TEXTURE_2D, {SAMPLERS_OF(2D), GL_SAMPLER_2D_SHADOW}},
    {GG_GL_TEXTURE_CUBE, {SAMPLERS_OF(CUBE), GL_SAMPLER_CUBE_SHADOW}},
    {GG_GL_TEXTURE_3D, {SAMPLERS_OF(3D)}},
    {GG_GL_TEXTURE_1D, {SAMPLERS_OF(1D), GL_SAMPLER_1D_SHADOW}},
    {GG_GL_TEXTURE_1D_ARRAY, {SAMPLERS_OF(1D_ARRAY), GL_SAMPLER_1D_ARRAY_SHADOW}},
    {GG_GL_TEXTURE_2D_ARRAY, {SAMPLERS_OF(2D_ARRAY), GL_SAMPLER_2D_ARRAY_SHADOW}},
    {GG_GL_TEXTURE_CUBE_ARRAY, {SAMPLERS_OF(CUBE_MAP_ARRAY), GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW}},
    {NO_MIPMAPS, {SAMPLERS_OF(2D_RECT), GL_SAMPLER_2D_RECT_SHADOW}},
    {NO_MIPMAPS, {SAMPLERS_OF(BUFFER), GL_SAMPLER_EXTERNAL_OES}},
    {NO_MIPMAPS, {SAMPLERS_OF(2D_MULTISAMPLE)}},
    {NO_MIPMAPS, {SAMPLERS_OF(2D_MULTISAMPLE_ARRAY)}},
};

static struct gg_gl_uniform describe_type(GLenum type)
{
    struct gg_gl_uniform uniform = {.kind = GG_GL_TEXTURE_KINDS};
    for (size_t i = 0; i < GG_COUNT(value_types); i++) {
        if (value_types[i].type == type)
            uniform.shape = (struct gg_gl_shape){value_types[i].base, value_types[i].rows,
                                                 value_types[i].columns};
    }
    for (size_t i = 0; type && i < 4 * GG_COUNT(sampler_types); i++) {
        if (sampler_types[i / 4].types[i % 4] == type)
            uniform =
                (struct gg_gl_uniform){{GL_INT, 1, 1}, true, .kind = sampler_types[i / 4].kind};
    }
    return uniform;
}

static GLuint count_uniforms(const struct gg_gl *gl, GLuint program)
{
    GLint count = 0;
    gl->GetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
    return (GLuint)count;
}

bool gg_gl_has_writable_uniform(const struct gg_gl *gl, GLuint program)
{
    for (GLuint i = count_uniforms(gl, program); i-- > 0;) {
        char name[2];
        GLint size;
        GLenum type = 0;
        gl->GetActiveUniform(program, i, sizeof name, NULL, &size, &type, name);
        if ((type >= GL_IMAGE_1D && type <= GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY) ||
            type == GL_UNSIGNED_INT_ATOMIC_COUNTER)
            return true;
    }
    return false;
}

static size_t components_of(struct gg_gl_shape shape)
{
    return (size_t)shape.rows * shape.columns;
}

/* OpenGL promises consecutive locations only for arrays whose shader gives the first. */
static bool is_consecutive(const struct gg_gl *gl, GLuint program, const char *name,
                           const struct gg_gl_uniform *uniform)
{
    char last[NAME_SIZE + 16];
    size_t length = strlen(name);
    if (length > 3 && strcmp(name + length - 3, "[0]") == 0)
        length -= 3;
    snprintf(last, sizeof last, "%.*s[%u]", (int)length, name, uniform->size - 1);
    return uniform->size == 1 ||
           gl->GetUniformLocation(program, last) == uniform->location + (GLint)uniform->size - 1;
}

static int compare_locations(const void *first, const void *second)
{
    const struct gg_gl_uniform *a = first, *b = second;
    return (a->location > b->location) - (a->location < b->location);
}

/* Lists the uniforms of `twin`, or the samplers of `program` if that is 0. */
static bool list(struct gg_gl_uniforms *uniforms, const struct gg_gl *gl, GLuint program,
                 GLuint twin)
{
    const GLuint listed = twin ? twin : program, count = count_uniforms(gl, listed);
    *uniforms = (struct gg_gl_uniforms){.items = calloc(count + 1, sizeof *uniforms->items)};
    for (GLuint i = 0; uniforms->items && i < count; i++) {
        char name[NAME_SIZE] = "";
        GLint size = 0;
        GLenum type = 0;
        gl->GetActiveUniform(listed, i, sizeof name, NULL, &size, &type, name);
        struct gg_gl_uniform uniform = describe_type(type);
        if (!twin && uniform.kind == GG_GL_TEXTURE_KINDS)
            continue;
        if (!*name)
            return false; /* SPIR-V need not have names */
        /* Built-in uniforms and the members of blocks have no location. */
        uniform.location = gl->GetUniformLocation(program, name);
        uniform.twin_location = twin ? gl->GetUniformLocation(twin, name) : 0;
        if (uniform.location < 0 || uniform.twin_location < 0)
            continue;
        uniform.size = (GLuint)size;
        const bool needs_version_3 =
            uniform.shape.columns > 1 && uniform.shape.columns != uniform.shape.rows;
        if (!uniform.shape.base || !is_consecutive(gl, program, name, &uniform) ||
            ((needs_version_3 || uniform.shape.base == GL_UNSIGNED_INT) &&
             !gl->has[GG_GL_VERSION_3]))
            return false;
        uniform.values = calloc(uniform.size, components_of(uniform.shape) * sizeof(GLint));
        if (!uniform.values)
            return false;
        uniforms->items[uniforms->count++] = uniform;
    }
    if (uniforms->items)
        qsort(uniforms->items, uniforms->count, sizeof *uniforms->items, compare_locations);
    return uniforms->items;
}

bool gg_gl_uniforms_list_samplers(struct gg_gl_uniforms *uniforms, const struct gg_gl *gl,
                                  GLuint program)
{
    return list(uniforms, gl, program, 0);
}

bool gg_gl_uniforms_list_shared(struct gg_gl_uniforms *uniforms, const struct gg_gl *gl,
                                GLuint program, GLuint twin)
{
    return list(uniforms, gl, program, twin);
}

void gg_gl_uniforms_free(struct gg_gl_uniforms *uniforms)
{
    for (GLuint i = 0; i < uniforms->count; i++)
        free(uniforms->items[i].values);
    free(uniforms->items);
    *uniforms = (struct gg_gl_uniforms){0};
}

static int compare_to_range(const void *location, const void *item)
{
    const struct gg_gl_uniform *uniform = item;
    const GLint element = *(const GLint *)location - uniform->location;
    return element < 0 ? -1 : (GLuint)element >= uniform->size;
}

static void copy_transposed(GLint *to, const GLint *from, struct gg_gl_shape shape, GLuint count)
{
    const size_t size = components_of(shape);
    for (size_t i = 0; i < count * size; i++) {
        const size_t column = i % size / shape.rows, row = i % shape.rows;
        memcpy(&to[i], &from[i - i % size + row * shape.columns + column], sizeof *to);
    }
}

/* A boolean takes values of any base, and is kept as an integer: only -0.0 comes out wrong. */
void gg_gl_uniforms_set(struct gg_gl_uniforms *uniforms, const struct gg_gl_uniform_call *call,
                        GLuint unit_count)
{
    struct gg_gl_uniform *uniform = uniforms->count
                                        ? bsearch(&call->location, uniforms->items, uniforms->count,
                                                  sizeof *uniforms->items, compare_to_range)
                                        : NULL;
    if (!uniform || uniform->shape.rows != call->shape.rows ||
        uniform->shape.columns != call->shape.columns ||
        (uniform->shape.base != call->shape.base && uniform->shape.base != GL_BOOL))
        return;
    const GLuint first = (GLuint)(call->location - uniform->location);
    const GLuint count = GG_MIN(call->count, uniform->size - first);
    for (GLuint i = 0; uniform->is_sampler && i < count; i++) {
        if (((const GLuint *)call->values)[i] >= unit_count)
            return; /* the call has failed */
    }
    GLint *values = uniform->values + first * components_of(uniform->shape);
    if (call->transposed)
        copy_transposed(values, call->values, uniform->shape, count);
    else
        memcpy(values, call->values, count * components_of(uniform->shape) * sizeof *values);
    uniform->changed = GG_MAX(uniform->changed, first + count);
}

static void read_values(struct gg_gl_uniform *uniform, const struct gg_gl *gl, GLuint program)
{
    for (GLuint i = 0; i < uniform->size; i++) {
        const GLint location = uniform->location + (GLint)i;
        void *values = uniform->values + i * components_of(uniform->shape);
        if (uniform->shape.base == GL_FLOAT)
            gl->GetUniformfv(program, location, values);
        else if (uniform->shape.base == GL_UNSIGNED_INT)
            gl->GetUniformuiv(program, location, values);
        else
            gl->GetUniformiv(program, location, values);
    }
    uniform->changed = uniform->size;
}

bool gg_gl_uniforms_refresh(struct gg_gl_uniforms *uniforms, const struct gg_gl_overrides *self,
                            GLuint program)
{
    if (uniforms->generation == self->bindings.uniform_generation)
        return false;
    uniforms->generation = self->bindings.uniform_generation;
    for (GLuint i = 0; i < uniforms->count; i++)
        read_values(&uniforms->items[i], self->gl, program);
    return true;
}

static void upload(const struct gg_gl_uniform *uniform, const struct gg_gl *gl)
{
    const GLint location = uniform->twin_location;
    const GLsizei count = (GLsizei)uniform->changed;
    const void *values = uniform->values;
    const struct gg_gl_shape shape = uniform->shape;
    if (shape.columns > 1) {
        const PFNGLUNIFORMMATRIX2FVPROC calls[3][3] = {
            {gl->UniformMatrix2fv, gl->UniformMatrix2x3fv, gl->UniformMatrix2x4fv},
            {gl->UniformMatrix3x2fv, gl->UniformMatrix3fv, gl->UniformMatrix3x4fv},
            {gl->UniformMatrix4x2fv, gl->UniformMatrix4x3fv, gl->UniformMatrix4fv}};
        calls[shape.columns - 2][shape.rows - 2](location, count, GL_FALSE, values);
    } else if (shape.base == GL_FLOAT) {
        const PFNGLUNIFORM1FVPROC calls[] = {gl->Uniform1fv, gl->Uniform2fv, gl->Uniform3fv,
                                             gl->Uniform4fv};
        calls[shape.rows - 1](location, count, values);
    } else if (shape.base == GL_UNSIGNED_INT) {
        const PFNGLUNIFORM1UIVPROC calls[] = {gl->Uniform1uiv, gl->Uniform2uiv, gl->Uniform3uiv,
                                              gl->Uniform4uiv};
        calls[shape.rows - 1](location, count, values);
    } else {
        const PFNGLUNIFORM1IVPROC calls[] = {gl->Uniform1iv, gl->Uniform2iv, gl->Uniform3iv,
                                             gl->Uniform4iv};
        calls[shape.rows - 1](location, count, values);
    }
}

void gg_gl_uniforms_upload(struct gg_gl_uniforms *uniforms, const struct gg_gl *gl)
{
    for (GLuint i = 0; i < uniforms->count; i++) {
        if (uniforms->items[i].changed)
            upload(&uniforms->items[i], gl);
        uniforms->items[i].changed = 0;
    }
}

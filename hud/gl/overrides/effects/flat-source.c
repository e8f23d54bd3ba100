#include "hud/gl/overrides/effects/flat-source.h"

#include "common/base/macros.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_OUTPUTS = 16
};

struct output {
    GLint location, index;
    const char *prefix; /* of vec4 */
};

struct outputs {
    bool has_built_in; /* gl_FragColor or gl_FragData */
    size_t count;
    struct output items[MAX_OUTPUTS];
};

static const char *prefix_of(GLint type)
{
    if (type == GL_INT || (type >= GL_INT_VEC2 && type <= GL_INT_VEC4))
        return "i";
    const bool is_unsigned =
        type == GL_UNSIGNED_INT || (type >= GL_UNSIGNED_INT_VEC2 && type <= GL_UNSIGNED_INT_VEC4);
    return is_unsigned ? "u" : "";
}

/* Outputs that share a location by components become one vector. */
static void add_output(struct outputs *outputs, struct output output)
{
    for (size_t i = 0; i < outputs->count; i++) {
        if (outputs->items[i].location == output.location &&
            outputs->items[i].index == output.index)
            return;
    }
    if (outputs->count < MAX_OUTPUTS)
        outputs->items[outputs->count++] = output;
}

static struct outputs list_outputs(const struct gg_gl *gl, GLuint program)
{
    static const GLenum properties[] = {GL_TYPE, GL_ARRAY_SIZE, GL_LOCATION, GL_LOCATION_INDEX};
    struct outputs outputs = {0};
    GLint count = 0;
    gl->GetProgramInterfaceiv(program, GL_PROGRAM_OUTPUT, GL_ACTIVE_RESOURCES, &count);
    for (GLuint i = 0; i < (GLuint)count; i++) {
        char name[32] = "";
        GLint values[GG_COUNT(properties)] = {0};
        const GLsizei wanted = gl->has[GG_GL_DESKTOP] ? 4 : 3;
        gl->GetProgramResourceName(program, GL_PROGRAM_OUTPUT, i, sizeof name, NULL, name);
        if (strncmp(name, "gl_", 3) == 0) {
            outputs.has_built_in |= strstr(name, "FragColor") || strstr(name, "FragData");
            continue;
        }
        gl->GetProgramResourceiv(program, GL_PROGRAM_OUTPUT, i, wanted, properties, wanted, NULL,
                                 values);
        for (GLint element = 0; values[2] >= 0 && element < GG_MAX(values[1], 1); element++)
            add_output(&outputs, (struct output){values[2] + element, GG_MAX(values[3], 0),
                                                 prefix_of(values[0])});
    }
    return outputs;
}

GG_PRINTF(2, 3) static void append(struct gg_gl_flat_source *source, const char *format, ...)
{
    const size_t length = strlen(source->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(source->text + length, sizeof source->text - length, format, arguments);
    va_end(arguments);
}

/* OpenGL ES links only shaders of one version. OpenGL links any, but not with those of ES. */
static void append_version(struct gg_gl_flat_source *source, const struct gg_gl *gl,
                           uint32_t version, bool has_layouts)
{
    if (version == 100 || (!version && !gl->has[GG_GL_DESKTOP]))
        append(source, "#version 100\nprecision mediump float;\n");
    else if (version >= 300 && version <= 320)
        append(source, "#version %u es\nprecision mediump float;\n", version);
    else if (has_layouts)
        append(source, "#version 330\n");
    else
        append(source, "#version %u\n", version < 130 ? 110u : 130u);
}

bool gg_gl_flat_source(struct gg_gl_flat_source *source, const struct gg_gl *gl, GLuint program,
                       uint32_t version)
{
    const bool is_es_3 = version >= 300 && version <= 320;
    struct outputs outputs = {.has_built_in = !is_es_3, .count = is_es_3, .items = {{0, 0, ""}}};
    if (program && gl->has[GG_GL_RESOURCES] && (!gl->has[GG_GL_DESKTOP] || gl->version >= 33))
        outputs = list_outputs(gl, program);
    source->text[0] = '\0';
    append_version(source, gl, version,
                   outputs.count || (gl->version >= 33 && !outputs.has_built_in));
    for (size_t i = 0; i < outputs.count; i++) {
        const struct output *output = &outputs.items[i];
        if (output->index && is_es_3)
            return false;
        append(source, "layout(location = %d%s) out %svec4 colour%zu;\n", output->location,
               output->index ? ", index = 1" : "", output->prefix, i);
    }
    append(source, "void main() {\n");
    for (size_t i = 0; i < outputs.count; i++)
        append(source, "colour%zu = %svec4(1, 0, 1, 1);\n", i, outputs.items[i].prefix);
    append(source, "%s}\n", outputs.has_built_in ? "gl_FragColor = vec4(1, 0, 1, 1);\n" : "");
    return true;
}

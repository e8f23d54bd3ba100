#include "hud/gl/overrides/effects/twin.h"

#include "hud/gl/overrides/effects/flat-source.h"
#include "hud/gl/overrides/glsl.h"
#include "hud/gl/overrides/sources.h"

#include <stdlib.h>
#include <string.h>

enum {
    NAME_SIZE = 1024
};

struct gg_gl_twin_block {
    GLenum interface;
    GLuint index, twin_index;
};

GLuint gg_gl_count_blocks(const struct gg_gl *gl, GLuint program, GLenum interface)
{
    GLint count = 0;
    if (interface == GL_UNIFORM_BLOCK && gl->has[GG_GL_UNIFORM_BLOCKS])
        gl->GetProgramiv(program, GL_ACTIVE_UNIFORM_BLOCKS, &count);
    else if (interface == GL_SHADER_STORAGE_BLOCK && gl->has[GG_GL_STORAGE_BLOCKS] &&
             gl->has[GG_GL_RESOURCES])
        gl->GetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
    return (GLuint)count;
}

static void attach(const struct gg_gl *gl, GLuint program, GLenum type, const char *text)
{
    const GLuint shader = gl->CreateShader(type);
    if (!shader)
        return;
    gl->ShaderSource(shader, 1, &text, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
}

static bool link_program(const struct gg_gl *gl, GLuint program)
{
    GLint linked = GL_FALSE;
    gl->LinkProgram(program);
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    return linked;
}

/* Compilers report to the game's debug callback, and some games exit at any error there. Returns
 * the argument for unmute(). */
static bool mute(const struct gg_gl *gl)
{
    const bool was_on = gl->has[GG_GL_LABELS] && gl->IsEnabled(GL_DEBUG_OUTPUT);
    if (was_on)
        gl->Disable(GL_DEBUG_OUTPUT);
    return was_on;
}

static void unmute(const struct gg_gl *gl, bool was_on)
{
    if (was_on)
        gl->Enable(GL_DEBUG_OUTPUT);
}

GLuint gg_gl_build_flat_program(const struct gg_gl *gl)
{
    struct gg_gl_flat_source source;
    const GLuint program = gg_gl_flat_source(&source, gl, 0, 0) ? gl->CreateProgram() : 0;
    if (!program)
        return 0;
    const bool debugs = mute(gl);
    attach(gl, program, GL_FRAGMENT_SHADER, source.text);
    const bool linked = link_program(gl, program);
    unmute(gl, debugs);
    if (linked)
        return program;
    gl->DeleteProgram(program);
    return 0;
}

/* Calls `visit` with each attribute of `listed`, and its location in `program`. */
static bool visit_attributes(const struct gg_gl *gl, GLuint listed, GLuint program, GLuint twin,
                             bool (*visit)(const struct gg_gl *, GLuint, const char *, GLint))
{
    GLint count = 0;
    gl->GetProgramiv(listed, GL_ACTIVE_ATTRIBUTES, &count);
    for (GLuint i = 0; i < (GLuint)count; i++) {
        char name[NAME_SIZE] = "";
        GLint size;
        GLenum type;
        gl->GetActiveAttrib(listed, i, sizeof name, NULL, &size, &type, name);
        name[strcspn(name, "[")] = '\0';
        if (strncmp(name, "gl_", 3) != 0 &&
            !visit(gl, twin, name, gl->GetAttribLocation(program, name)))
            return false;
    }
    return true;
}

static bool bind_attribute(const struct gg_gl *gl, GLuint twin, const char *name, GLint location)
{
    if (location >= 0)
        gl->BindAttribLocation(twin, (GLuint)location, name);
    return true;
}

static bool has_location(const struct gg_gl *gl, GLuint twin, const char *name, GLint location)
{
    return gl->GetAttribLocation(twin, name) == location;
}

/* False if the twin has a block that the program lacks, and so no buffer for it. */
static bool match_blocks(struct gg_gl_twin *twin, const struct gg_gl *gl, GLuint program)
{
    const GLuint uniform_count = gg_gl_count_blocks(gl, twin->name, GL_UNIFORM_BLOCK);
    /* OpenGL ES takes a storage block's binding from the source alone. */
    const GLuint storage_count = gl->has[GG_GL_STORAGE_BINDINGS]
                                     ? gg_gl_count_blocks(gl, twin->name, GL_SHADER_STORAGE_BLOCK)
                                     : 0;
    twin->blocks = calloc(uniform_count + storage_count + 1, sizeof *twin->blocks);
    for (GLuint i = 0; twin->blocks && i < uniform_count + storage_count; i++) {
        char name[NAME_SIZE] = "";
        struct gg_gl_twin_block block = {GL_UNIFORM_BLOCK, .twin_index = i};
        if (i < uniform_count) {
            gl->GetActiveUniformBlockName(twin->name, i, sizeof name, NULL, name);
            block.index = gl->GetUniformBlockIndex(program, name);
        } else {
            block =
                (struct gg_gl_twin_block){GL_SHADER_STORAGE_BLOCK, .twin_index = i - uniform_count};
            gl->GetProgramResourceName(twin->name, block.interface, block.twin_index, sizeof name,
                                       NULL, name);
            block.index = gl->GetProgramResourceIndex(program, block.interface, name);
        }
        if (block.index == GL_INVALID_INDEX)
            return false;
        twin->blocks[twin->block_count++] = block;
    }
    return twin->blocks;
}

static bool link_whole(struct gg_gl_twin *twin, const struct gg_gl *gl, GLuint program,
                       const struct gg_gl_sources *sources)
{
    const char *text = sources->texts;
    for (uint32_t i = 0; i < sources->count; i++, text += strlen(text) + 1)
        attach(gl, twin->name, sources->types[i], text);
    visit_attributes(gl, program, program, twin->name, bind_attribute);
    if (!link_program(gl, twin->name) ||
        !visit_attributes(gl, twin->name, program, twin->name, has_location) ||
        !match_blocks(twin, gl, program) ||
        !gg_gl_uniforms_list_shared(&twin->uniforms, gl, program, twin->name))
        return false;
    /* A sampler may hold a handle, which we cannot copy. */
    for (GLuint i = 0; sources->traits & GG_GLSL_BINDLESS && i < twin->uniforms.count; i++) {
        if (twin->uniforms.items[i].is_sampler)
            return false;
    }
    return true;
}

static bool build(struct gg_gl_twin *twin, const struct gg_gl *gl, GLuint program,
                  const struct gg_gl_sources *sources)
{
    struct gg_gl_flat_source source;
    if (!sources || (!sources->has_texts && !twin->is_stage) ||
        !gg_gl_flat_source(&source, gl, sources->has_fragment_stage ? program : 0,
                           sources->version))
        return false;
    twin->name = gl->CreateProgram();
    if (!twin->name)
        return false;
    attach(gl, twin->name, GL_FRAGMENT_SHADER, source.text);
    if (!twin->is_stage)
        return link_whole(twin, gl, program, sources);
    gl->ProgramParameteri(twin->name, GL_PROGRAM_SEPARABLE, GL_TRUE);
    return link_program(gl, twin->name);
}

void gg_gl_twin_build(struct gg_gl_twin *twin, const struct gg_gl_overrides *self, GLuint program,
                      bool is_stage)
{
    struct gg_gl_sources *sources = gg_gl_sources_find(self->handle, program);
    twin->is_stage = is_stage;
    const bool debugs = mute(self->gl);
    if (!build(twin, self->gl, program, sources))
        gg_gl_twin_free(twin, self->gl);
    unmute(self->gl, debugs);
    twin->is_stage = is_stage;
    twin->tried = true;
    free(sources);
}

static void bind_block(const struct gg_gl_twin *twin, const struct gg_gl *gl,
                       const struct gg_gl_twin_block *block, GLuint point)
{
    (block->interface == GL_UNIFORM_BLOCK
         ? gl->UniformBlockBinding
         : gl->ShaderStorageBlockBinding)(twin->name, block->twin_index, point);
}

static GLuint read_binding(const struct gg_gl *gl, GLuint program,
                           const struct gg_gl_twin_block *block)
{
    GLint point = 0;
    if (block->interface == GL_UNIFORM_BLOCK)
        gl->GetActiveUniformBlockiv(program, block->index, GL_UNIFORM_BLOCK_BINDING, &point);
    else
        gl->GetProgramResourceiv(program, block->interface, block->index, 1,
                                 (const GLenum[]){GL_BUFFER_BINDING}, 1, NULL, &point);
    return (GLuint)point;
}

void gg_gl_twin_use(struct gg_gl_twin *twin, const struct gg_gl_overrides *self, GLuint program)
{
    const struct gg_gl *gl = self->gl;
    if (gg_gl_uniforms_refresh(&twin->uniforms, self, program)) {
        for (GLuint i = 0; i < twin->block_count; i++)
            bind_block(twin, gl, &twin->blocks[i], read_binding(gl, program, &twin->blocks[i]));
    }
    gl->UseProgram(twin->name);
    gg_gl_uniforms_upload(&twin->uniforms, gl);
}

/* A binding that is out of range fails for us as it has for the game, whose error is already set.
 */
void gg_gl_twin_bind_block(struct gg_gl_twin *twin, const struct gg_gl *gl, GLenum interface,
                           GLuint block, GLuint point)
{
    gg_gl_calls_are_ours = true;
    for (GLuint i = 0; i < twin->block_count; i++) {
        if (twin->blocks[i].interface == interface && twin->blocks[i].index == block)
            bind_block(twin, gl, &twin->blocks[i], point);
    }
    gg_gl_calls_are_ours = false;
}

void gg_gl_twin_free(struct gg_gl_twin *twin, const struct gg_gl *gl)
{
    if (gl && twin->name)
        gl->DeleteProgram(twin->name);
    gg_gl_uniforms_free(&twin->uniforms);
    free(twin->blocks);
    *twin = (struct gg_gl_twin){0};
}

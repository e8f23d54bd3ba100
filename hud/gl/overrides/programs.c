#include "hud/gl/overrides/programs.h"

#include "common/base/macros.h"
#include "hud/gl/overrides/glsl.h"
#include "hud/gl/overrides/sources.h"
#include "hud/gl/overrides/tracking.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    STAMP_COUNT = 1 << 15
};

struct pipeline {
    struct gg_gl_entry entry;
    bool known;
    uint32_t generation; /* gg_gl_bindings.pipeline_generation when it was read */
    GLuint programs[GG_GL_PIPELINE_STAGES];
};

static const struct {
    GLenum type;
    GLbitfield bit;
    enum gg_gl_capability needs;
} pipeline_stages[GG_GL_PIPELINE_STAGES] = {
    {GL_VERTEX_SHADER, GL_VERTEX_SHADER_BIT, GG_GL_PIPELINES},
    {GL_TESS_CONTROL_SHADER, GL_TESS_CONTROL_SHADER_BIT, GG_GL_TESSELLATION_STAGES},
    {GL_TESS_EVALUATION_SHADER, GL_TESS_EVALUATION_SHADER_BIT, GG_GL_TESSELLATION_STAGES},
    {GL_GEOMETRY_SHADER, GL_GEOMETRY_SHADER_BIT, GG_GL_GEOMETRY_STAGE},
    {GL_FRAGMENT_SHADER, GL_FRAGMENT_SHADER_BIT, GG_GL_PIPELINES},
};

/* A name's stamp grows when any context links or deletes it. Names that share a stamp, and contexts
 * that share no objects, only cause needless inspections. */
static _Atomic uint32_t stamps[STAMP_COUNT], changes;

static uint32_t stamp_of(GLuint program)
{
    return stamps[program % STAMP_COUNT] + 1;
}

static void note_change(GLuint program, const struct gg_gl_context *context,
                        struct gg_gl_sources *sources)
{
    gg_gl_sources_keep(context ? context->handle : NULL, program, sources);
    stamps[program % STAMP_COUNT]++;
    changes++;
}

static const struct gg_gl_context *usable_context(void)
{
    return gg_gl_draws_allow_calls() ? gg_gl_current_context() : NULL;
}

static bool is_the_games_call(void)
{
    return !gg_gl_calls_are_ours && gg_gl_tracking_is_on();
}

void gg_gl_program_note_link(GLuint program, bool from_shaders)
{
    if (!is_the_games_call())
        return;
    const int saved_errno = errno;
    gg_gl_calls_are_ours = true;
    const struct gg_gl_context *context = usable_context();
    note_change(program, context,
                context && from_shaders ? gg_gl_sources_read(&context->gl, program) : NULL);
    gg_gl_calls_are_ours = false;
    errno = saved_errno;
}

void gg_gl_program_note_created(GLuint program, GLenum type, int count, const char *const *strings)
{
    const int saved_errno = errno;
    if (is_the_games_call())
        note_change(program, usable_context(), gg_gl_sources_join(type, count, strings));
    errno = saved_errno;
}

void gg_gl_program_note_deleted(GLuint program)
{
    if (is_the_games_call())
        note_change(program, usable_context(), NULL);
}

static GLint program_integer(const struct gg_gl *gl, GLuint program, GLenum name)
{
    GLint value = 0;
    gl->GetProgramiv(program, name, &value);
    return value;
}

static void read_status(const struct gg_gl *gl, struct gg_gl_program *program)
{
    const GLuint name = program->entry.key;
    program->linked = gl->IsProgram(name) && program_integer(gl, name, GL_LINK_STATUS);
    program->deleted = program->linked && program_integer(gl, name, GL_DELETE_STATUS);
}

static bool has_writable_resource(const struct gg_gl *gl, GLuint program)
{
    return gg_gl_count_blocks(gl, program, GL_SHADER_STORAGE_BLOCK) ||
           gg_gl_has_writable_uniform(gl, program);
}

/* `gl` is NULL if the context is gone. */
static void clear(struct gg_gl_program *program, const struct gg_gl *gl)
{
    gg_gl_twin_free(&program->twin, gl);
    gg_gl_uniforms_free(&program->samplers);
    *program = (struct gg_gl_program){.entry = program->entry};
}

static void inspect(struct gg_gl_overrides *self, struct gg_gl_program *program)
{
    const struct gg_gl *gl = self->gl;
    const GLuint name = program->entry.key;
    clear(program, gl);
    program->stamp = stamp_of(name);
    read_status(gl, program);
    if (!program->linked)
        return;
    struct gg_gl_sources *sources = gg_gl_sources_find(self->handle, name);
    program->has_sources = sources;
    program->has_fragment_stage = !sources || sources->has_fragment_stage;
    program->has_geometry_stage = sources && sources->has_geometry_stage;
    program->traits = sources ? sources->traits : GG_GLSL_WRITES_MEMORY;
    free(sources);
    if (!(program->traits & GG_GLSL_BINDLESS) && !has_writable_resource(gl, name))
        program->traits &= ~(uint32_t)GG_GLSL_WRITES_MEMORY;
    program->has_feedback =
        gl->has[GG_GL_VERSION_3] && program_integer(gl, name, GL_TRANSFORM_FEEDBACK_VARYINGS);
}

/* NULL unless the program is linked. */
static struct gg_gl_program *find_program(struct gg_gl_overrides *self, GLuint name)
{
    struct gg_gl_program *program = gg_gl_table_get(&self->programs, name, sizeof *program);
    if (program && program->stamp != stamp_of(name))
        inspect(self, program);
    return program && program->linked ? program : NULL;
}

static const struct pipeline *find_pipeline(struct gg_gl_overrides *self, GLuint name)
{
    const struct gg_gl *gl = self->gl;
    struct pipeline *pipeline = gg_gl_table_get(&self->pipelines, name, sizeof *pipeline);
    if (!pipeline ||
        (pipeline->known && pipeline->generation == self->bindings.pipeline_generation))
        return pipeline;
    if (!gl->has[GG_GL_PIPELINES] || !gl->IsProgramPipeline(name))
        return NULL;
    for (size_t i = 0; i < GG_GL_PIPELINE_STAGES; i++) {
        GLint program = 0;
        if (gl->has[pipeline_stages[i].needs])
            gl->GetProgramPipelineiv(name, pipeline_stages[i].type, &program);
        pipeline->programs[i] = (GLuint)program;
    }
    pipeline->known = true;
    pipeline->generation = self->bindings.pipeline_generation;
    return pipeline;
}

static bool find_tracked_stages(struct gg_gl_overrides *self)
{
    const struct gg_gl_bindings *bindings = gg_gl_know(self, GG_GL_PART_PROGRAM);
    memset(self->stages, 0, sizeof self->stages);
    if (bindings->program)
        return (self->stages[0] = find_program(self, bindings->program));
    if (!bindings->pipeline)
        return true;
    const struct pipeline *pipeline = find_pipeline(self, bindings->pipeline);
    for (size_t i = 0; pipeline && i < GG_GL_PIPELINE_STAGES; i++) {
        if (pipeline->programs[i] && !(self->stages[i] = find_program(self, pipeline->programs[i])))
            return false;
    }
    return pipeline;
}

/* The game's call may have failed, and left the earlier program in use. */
bool gg_gl_find_stages(struct gg_gl_overrides *self)
{
    if (find_tracked_stages(self))
        return true;
    gg_gl_forget(self, GG_GL_PART_PROGRAM | GG_GL_PART_UNIFORMS);
    return find_tracked_stages(self);
}

void gg_gl_recheck_stages(struct gg_gl_overrides *self)
{
    find_tracked_stages(self);
    for (size_t i = 0; i < GG_GL_PIPELINE_STAGES; i++) {
        if (self->stages[i] && self->stages[i]->has_sources)
            read_status(self->gl, self->stages[i]);
        else if (self->stages[i])
            inspect(self, self->stages[i]); /* we do not see it being linked */
    }
}

void gg_gl_program_set_uniform(struct gg_gl_overrides *self, GLuint name,
                               const struct gg_gl_uniform_call *call)
{
    const bool flat = self->override == GG_OVERRIDE_FLAT_SHADER;
    if (!flat && (self->override != GG_OVERRIDE_SMALL_TEXTURES || call->shape.base != GL_INT))
        return;
    if (!name)
        name = gg_gl_know(self, GG_GL_PART_PROGRAM)->program;
    /* The call goes to a pipeline's active program, which we do not track. Pipelines get no twin.
     */
    if (!name && !flat)
        gg_gl_forget(self, GG_GL_PART_UNIFORMS);
    struct gg_gl_program *program = gg_gl_table_find(&self->programs, name);
    if (program)
        gg_gl_uniforms_set(flat ? &program->twin.uniforms : &program->samplers, call,
                           self->unit_count);
}

void gg_gl_program_bind_block(struct gg_gl_overrides *self, GLuint name, GLenum interface,
                              GLuint block, GLuint point)
{
    struct gg_gl_program *program = gg_gl_table_find(&self->programs, name);
    if (program)
        gg_gl_twin_bind_block(&program->twin, self->gl, interface, block, point);
}

void gg_gl_pipeline_set_stages(struct gg_gl_overrides *self, GLuint name, GLbitfield stages,
                               GLuint program)
{
    struct pipeline *pipeline = gg_gl_table_find(&self->pipelines, name);
    if (!pipeline)
        return;
    /* With several stages, the program may lack some. */
    pipeline->known &= __builtin_popcount(stages) == 1;
    for (size_t i = 0; i < GG_GL_PIPELINE_STAGES; i++) {
        if (stages & pipeline_stages[i].bit)
            pipeline->programs[i] = program;
    }
}

void gg_gl_pipeline_forget(struct gg_gl_overrides *self, GLuint name)
{
    struct pipeline *pipeline = gg_gl_table_find(&self->pipelines, name);
    if (pipeline)
        pipeline->known = false;
}

static bool clear_if_changed(void *record, void *data)
{
    struct gg_gl_program *program = record;
    const struct gg_gl_overrides *self = data;
    if (self && program->stamp == stamp_of(program->entry.key))
        return false;
    clear(program, self ? self->gl : NULL);
    return true;
}

void gg_gl_programs_sweep(struct gg_gl_overrides *self)
{
    if (self->program_changes == changes)
        return;
    self->program_changes = changes;
    gg_gl_table_sweep(&self->programs, clear_if_changed, self);
}

void gg_gl_programs_finish(struct gg_gl_overrides *self)
{
    gg_gl_table_sweep(&self->programs, clear_if_changed, NULL);
    gg_gl_table_sweep(&self->pipelines, NULL, NULL);
}

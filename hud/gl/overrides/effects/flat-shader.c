#include "hud/gl/overrides/effects/effects.h"

#include "hud/gl/overrides/glsl.h"
#include "hud/gl/overrides/programs.h"

#define FRAGMENT_STAGE (GG_GL_PIPELINE_STAGES - 1)

/* Binding a program resets the subroutine uniforms, and destroys a deleted one that it replaces. A
 * draw with advanced blending fails unless the shader allows it. */
static bool may_replace(const struct gg_gl_program *program)
{
    return !program || (program->has_sources && !program->deleted &&
                        !(program->traits & (GG_GLSL_SUBROUTINES | GG_GLSL_ADVANCED_BLENDING)));
}

static struct gg_gl_twin *twin_of(struct gg_gl_overrides *self, struct gg_gl_program *program,
                                  bool is_stage)
{
    struct gg_gl_twin *twin = &program->twin;
    if (!twin->tried)
        gg_gl_twin_build(twin, self, program->entry.key, is_stage);
    return twin->name && twin->is_stage == is_stage ? twin : NULL;
}

static enum gg_draw_outcome replace_program(struct gg_gl_overrides *self)
{
    struct gg_gl_program *program = self->stages[0];
    if (!program->has_fragment_stage && !self->gl->has[GG_GL_COMPATIBILITY])
        return GG_DRAW_UNAFFECTED;
    struct gg_gl_twin *twin = twin_of(self, program, false);
    if (!twin)
        return GG_DRAW_MISSED;
    gg_gl_twin_use(twin, self, program->entry.key);
    return GG_DRAW_OVERRIDDEN;
}

/* OpenGL ES refuses a pipeline whose fragment stage leaves a vertex output unused. */
static enum gg_draw_outcome replace_stage(struct gg_gl_overrides *self)
{
    struct gg_gl_program *program = self->stages[FRAGMENT_STAGE];
    if (!program || !program->has_fragment_stage)
        return self->gl->has[GG_GL_COMPATIBILITY] ? GG_DRAW_MISSED : GG_DRAW_UNAFFECTED;
    /* A program must be in a pipeline with all of its stages. */
    for (size_t i = 0; i < FRAGMENT_STAGE; i++) {
        if (self->stages[i] == program)
            return GG_DRAW_MISSED;
    }
    const struct gg_gl_twin *twin =
        self->gl->has[GG_GL_DESKTOP] ? twin_of(self, program, true) : NULL;
    if (!twin)
        return GG_DRAW_MISSED;
    self->gl->UseProgramStages(self->bindings.pipeline, GL_FRAGMENT_SHADER_BIT, twin->name);
    return GG_DRAW_OVERRIDDEN;
}

/* A program without vertex stages leaves them to fixed function or to the ARB vertex program. */
static enum gg_draw_outcome replace_fixed_function(struct gg_gl_overrides *self)
{
    const struct gg_gl *gl = self->gl;
    if (!gl->has[GG_GL_COMPATIBILITY] || !gl->has[GG_GL_SHADERS])
        return GG_DRAW_MISSED;
    if (!self->flat_program_was_tried)
        self->flat_program = gg_gl_build_flat_program(gl);
    self->flat_program_was_tried = true;
    if (!self->flat_program)
        return GG_DRAW_MISSED;
    gl->UseProgram(self->flat_program);
    return GG_DRAW_OVERRIDDEN;
}

static enum gg_draw_outcome begin(struct gg_gl_overrides *self, const struct gg_gl_draw *draw)
{
    (void)draw;
    for (size_t i = 0; i < GG_GL_PIPELINE_STAGES; i++) {
        if (!may_replace(self->stages[i]))
            return GG_DRAW_MISSED;
    }
    if (self->bindings.program)
        return replace_program(self);
    return self->bindings.pipeline ? replace_stage(self) : replace_fixed_function(self);
}

static void end(struct gg_gl_overrides *self)
{
    const struct gg_gl_bindings *bindings = &self->bindings;
    if (bindings->program || !bindings->pipeline)
        self->gl->UseProgram(bindings->program);
    else
        self->gl->UseProgramStages(bindings->pipeline, GL_FRAGMENT_SHADER_BIT,
                                   self->stages[FRAGMENT_STAGE]->entry.key);
}

const struct gg_gl_effect gg_gl_flat_shader = {GG_GL_PART_UNIFORMS, begin, end};

/* Changes only the state that differs from what we need, since changes make
 * the driver revalidate. */
#include "hud/gl/overlay/state.h"

#include "common/base/macros.h"

#include <string.h>

static const struct gl_setting {
    GLenum name;
    enum gg_gl_capability needs;
    GLint wanted;
} enables[] = {
    {GL_BLEND, GG_GL_ANY, GL_TRUE},
    {GL_SCISSOR_TEST, GG_GL_ANY, GL_FALSE},
    {GL_CULL_FACE, GG_GL_ANY, GL_FALSE},
    {GL_DEPTH_TEST, GG_GL_ANY, GL_FALSE},
    {GL_STENCIL_TEST, GG_GL_ANY, GL_FALSE},
    {GL_SAMPLE_ALPHA_TO_COVERAGE, GG_GL_ANY, GL_FALSE},
    {GL_SAMPLE_COVERAGE, GG_GL_ANY, GL_FALSE},
    {GL_SAMPLE_MASK, GG_GL_SAMPLE_MASK, GL_FALSE},
    {GL_RASTERIZER_DISCARD, GG_GL_VERSION_3, GL_FALSE},
    {GL_FRAMEBUFFER_SRGB, GG_GL_SRGB_WRITE_CONTROL, GL_FALSE},
    {GL_SAMPLE_ALPHA_TO_ONE, GG_GL_DESKTOP, GL_FALSE},
    {GL_COLOR_LOGIC_OP, GG_GL_DESKTOP, GL_FALSE},
    {GL_POLYGON_SMOOTH, GG_GL_DESKTOP, GL_FALSE},
    {GL_CLIP_DISTANCE0, GG_GL_DESKTOP, GL_FALSE},
    {GL_CLIP_DISTANCE1, GG_GL_DESKTOP, GL_FALSE},
    {GL_CLIP_DISTANCE2, GG_GL_DESKTOP, GL_FALSE},
    {GL_CLIP_DISTANCE3, GG_GL_DESKTOP, GL_FALSE},
    {GL_CLIP_DISTANCE4, GG_GL_DESKTOP, GL_FALSE},
    {GL_CLIP_DISTANCE5, GG_GL_DESKTOP, GL_FALSE},
    {GL_CLIP_DISTANCE6, GG_GL_DESKTOP_3, GL_FALSE},
    {GL_CLIP_DISTANCE7, GG_GL_DESKTOP_3, GL_FALSE},
    {GL_ALPHA_TEST, GG_GL_COMPATIBILITY, GL_FALSE},
    {GL_POLYGON_STIPPLE, GG_GL_COMPATIBILITY, GL_FALSE},
};

static const struct gl_setting unpacking[GG_GL_UNPACK_COUNT] = {
    {GL_UNPACK_ALIGNMENT, GG_GL_ANY, 4},
    {GL_UNPACK_ROW_LENGTH, GG_GL_UNPACK_ROWS, 0},
    {GL_UNPACK_SKIP_ROWS, GG_GL_UNPACK_ROWS, 0},
    {GL_UNPACK_SKIP_PIXELS, GG_GL_UNPACK_ROWS, 0},
    {GL_UNPACK_SWAP_BYTES, GG_GL_DESKTOP, GL_FALSE},
};

/* Queries whose result our drawing would add to. */
static const struct gl_setting counting_queries[] = {
    {GL_SAMPLES_PASSED, GG_GL_DESKTOP, 0},
    {GL_ANY_SAMPLES_PASSED, GG_GL_ANY_SAMPLES, 0},
    {GL_PRIMITIVES_GENERATED, GG_GL_DESKTOP_3, 0},
};

static const GLenum stages[GG_GL_STAGE_COUNT] = {GL_VERTEX_SHADER, GL_TESS_CONTROL_SHADER,
                                                 GL_TESS_EVALUATION_SHADER, GL_GEOMETRY_SHADER,
                                                 GL_FRAGMENT_SHADER};

static const struct gg_gl_blending premultiplied = {
    GL_FUNC_ADD, GL_FUNC_ADD, GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA};
static const GLboolean all_colours[4] = {GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE};

static bool has_counting_query(const struct gg_gl *gl)
{
    GLint query = 0;
    for (size_t i = 0; !query && i < GG_COUNT(counting_queries); i++) {
        if (gl->has[GG_GL_QUERIES] && gl->has[counting_queries[i].needs])
            gl->GetQueryiv(counting_queries[i].name, GL_CURRENT_QUERY, &query);
    }
    return query;
}

/* False if the game's program could not be bound again: one that was deleted, or
 * failed to relink, works only while it stays bound. Also saves the subroutine
 * uniforms, which glUseProgram resets. */
static bool save_program(const struct gg_gl *gl, struct gg_gl_state *state)
{
    state->program = gg_gl_integer(gl, GL_CURRENT_PROGRAM);
    const GLuint program = (GLuint)state->program;
    memset(state->subroutine_counts, 0, sizeof state->subroutine_counts);
    if (!program)
        return true;
    GLint deleted = GL_FALSE, linked = GL_FALSE;
    gl->GetProgramiv(program, GL_DELETE_STATUS, &deleted);
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    if (deleted || !linked)
        return false;
    for (size_t i = 0; gl->has[GG_GL_SUBROUTINES] && i < GG_GL_STAGE_COUNT; i++) {
        GLint *count = &state->subroutine_counts[i];
        /* Mesa raises an error on the second query for a stage that the program lacks. */
        gl->GetProgramStageiv(program, stages[i], GL_ACTIVE_SUBROUTINE_UNIFORMS, count);
        if (*count)
            gl->GetProgramStageiv(program, stages[i], GL_ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS,
                                  count);
        if (*count > GG_GL_MAX_SUBROUTINES)
            return false;
        for (GLint j = 0; j < *count; j++)
            gl->GetUniformSubroutineuiv(stages[i], j, &state->subroutines[i][j]);
    }
    return true;
}

static void restore_program(const struct gg_gl *gl, const struct gg_gl_state *state)
{
    gl->UseProgram((GLuint)state->program);
    for (size_t i = 0; i < GG_GL_STAGE_COUNT; i++) {
        if (state->subroutine_counts[i])
            gl->UniformSubroutinesuiv(stages[i], state->subroutine_counts[i],
                                      state->subroutines[i]);
    }
}

/* The setters below use indexed calls where they exist. Restoring with the plain calls would copy
 * the first draw buffer's or viewport's state to all the others. */
void gg_gl_set_enabled(const struct gg_gl *gl, GLenum name, bool on)
{
    const bool indexed =
        gl->has[GG_GL_INDEXED_ENABLES] &&
        (name == GL_BLEND || (name == GL_SCISSOR_TEST && gl->has[GG_GL_VIEWPORTS]));
    if (indexed)
        (on ? gl->Enablei : gl->Disablei)(name, 0);
    else
        (on ? gl->Enable : gl->Disable)(name);
}

void gg_gl_set_blending(const struct gg_gl *gl, bool on)
{
    gg_gl_set_enabled(gl, GL_BLEND, on);
}

static void set_colour_mask(const struct gg_gl *gl, const GLboolean mask[4])
{
    if (gl->has[GG_GL_INDEXED_ENABLES])
        gl->ColorMaski(0, mask[0], mask[1], mask[2], mask[3]);
    else
        gl->ColorMask(mask[0], mask[1], mask[2], mask[3]);
}

void gg_gl_set_viewport(const struct gg_gl *gl, const GLfloat viewport[4])
{
    if (gl->has[GG_GL_VIEWPORTS])
        gl->ViewportIndexedfv(0, viewport);
    else
        gl->Viewport((GLint)viewport[0], (GLint)viewport[1], (GLsizei)viewport[2],
                     (GLsizei)viewport[3]);
}

/* glBlendEquationSeparate rejects the equations of KHR_blend_equation_advanced. */
static void set_blending(const struct gg_gl *gl, const struct gg_gl_blending *blending)
{
    const GLenum colour = (GLenum)blending->colour_equation;
    const GLenum alpha = (GLenum)blending->alpha_equation;
    const GLenum factors[] = {(GLenum)blending->source_colour, (GLenum)blending->target_colour,
                              (GLenum)blending->source_alpha, (GLenum)blending->target_alpha};
    if (gl->has[GG_GL_INDEXED_BLENDING]) {
        gl->BlendFuncSeparatei(0, factors[0], factors[1], factors[2], factors[3]);
        colour == alpha ? gl->BlendEquationi(0, colour)
                        : gl->BlendEquationSeparatei(0, colour, alpha);
    } else {
        gl->BlendFuncSeparate(factors[0], factors[1], factors[2], factors[3]);
        colour == alpha ? gl->BlendEquation(colour) : gl->BlendEquationSeparate(colour, alpha);
    }
}

static void bind_framebuffer(const struct gg_gl *gl, GLint framebuffer)
{
    gl->BindFramebuffer(gl->has[GG_GL_DRAW_FRAMEBUFFER] ? GL_DRAW_FRAMEBUFFER : GL_FRAMEBUFFER,
                        (GLuint)framebuffer);
}

static void set_up_target(const struct gg_gl *gl, struct gg_gl_state *state)
{
    state->framebuffer =
        gl->has[GG_GL_FRAMEBUFFERS] ? gg_gl_integer(gl, GL_DRAW_FRAMEBUFFER_BINDING) : 0;
    if (state->framebuffer)
        bind_framebuffer(gl, 0);
    state->draw_buffer = GL_BACK;
    const GLint buffer = gl->has[GG_GL_DESKTOP] ? gg_gl_integer(gl, GL_DRAW_BUFFER) : GL_BACK;
    if ((buffer == GL_NONE || buffer == GL_FRONT || buffer == GL_FRONT_LEFT) &&
        gg_gl_integer(gl, GL_DOUBLEBUFFER)) {
        state->draw_buffer = buffer;
        gl->DrawBuffer(GL_BACK);
    }
}

static bool fills_polygons(const struct gg_gl_state *state)
{
    return state->polygon_modes[0] == GL_FILL && state->polygon_modes[1] == GL_FILL;
}

static void set_up_rasterizer(const struct gg_gl *gl, struct gg_gl_state *state)
{
    state->flipped_enables = 0;
    for (size_t i = 0; i < GG_COUNT(enables); i++) {
        if (gl->has[enables[i].needs] && gl->IsEnabled(enables[i].name) != enables[i].wanted) {
            state->flipped_enables |= 1u << i;
            gg_gl_set_enabled(gl, enables[i].name, enables[i].wanted);
        }
    }
    state->polygon_modes[0] = state->polygon_modes[1] = GL_FILL;
    if (gl->has[GG_GL_DESKTOP])
        gl->GetIntegerv(GL_POLYGON_MODE, state->polygon_modes);
    if (!fills_polygons(state))
        gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    gl->GetFloatv(GL_VIEWPORT, state->viewport);
    gl->GetBooleanv(GL_COLOR_WRITEMASK, state->colour_mask);
    if (memcmp(state->colour_mask, all_colours, sizeof all_colours) != 0)
        set_colour_mask(gl, all_colours);
    state->blending = (struct gg_gl_blending){
        gg_gl_integer(gl, GL_BLEND_EQUATION_RGB), gg_gl_integer(gl, GL_BLEND_EQUATION_ALPHA),
        gg_gl_integer(gl, GL_BLEND_SRC_RGB),      gg_gl_integer(gl, GL_BLEND_DST_RGB),
        gg_gl_integer(gl, GL_BLEND_SRC_ALPHA),    gg_gl_integer(gl, GL_BLEND_DST_ALPHA)};
    set_blending(gl, &premultiplied);
}

static void restore_rasterizer(const struct gg_gl *gl, const struct gg_gl_state *state)
{
    set_blending(gl, &state->blending);
    if (memcmp(state->colour_mask, all_colours, sizeof all_colours) != 0)
        set_colour_mask(gl, state->colour_mask);
    gg_gl_set_viewport(gl, state->viewport);
    if (!fills_polygons(state)) {
        gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)state->polygon_modes[0]);
        if (gl->has[GG_GL_COMPATIBILITY])
            gl->PolygonMode(GL_BACK, (GLenum)state->polygon_modes[1]);
    }
    for (size_t i = 0; i < GG_COUNT(enables); i++) {
        if (state->flipped_enables >> i & 1)
            gg_gl_set_enabled(gl, enables[i].name, !enables[i].wanted);
    }
}

bool gg_gl_state_set_up(const struct gg_gl *gl, GLuint unit, struct gg_gl_state *state)
{
    if (has_counting_query(gl) || !save_program(gl, state))
        return false;
    state->paused_feedback = gl->has[GG_GL_TRANSFORM_FEEDBACK] &&
                             gg_gl_integer(gl, GL_TRANSFORM_FEEDBACK_ACTIVE) &&
                             !gg_gl_integer(gl, GL_TRANSFORM_FEEDBACK_PAUSED);
    if (state->paused_feedback)
        gl->PauseTransformFeedback();
    set_up_target(gl, state);
    set_up_rasterizer(gl, state);
    state->active_texture = gg_gl_integer(gl, GL_ACTIVE_TEXTURE);
    gl->ActiveTexture(GL_TEXTURE0 + unit);
    state->texture = gg_gl_integer(gl, GL_TEXTURE_BINDING_2D);
    state->sampler = gl->has[GG_GL_SAMPLERS] ? gg_gl_integer(gl, GL_SAMPLER_BINDING) : 0;
    if (state->sampler)
        gl->BindSampler(unit, 0);
    return true;
}

void gg_gl_state_restore(const struct gg_gl *gl, GLuint unit, const struct gg_gl_state *state)
{
    if (state->sampler)
        gl->BindSampler(unit, (GLuint)state->sampler);
    gl->BindTexture(GL_TEXTURE_2D, (GLuint)state->texture);
    gl->ActiveTexture((GLenum)state->active_texture);
    restore_rasterizer(gl, state);
    if (state->draw_buffer != GL_BACK)
        gl->DrawBuffer((GLenum)state->draw_buffer);
    if (state->framebuffer)
        bind_framebuffer(gl, state->framebuffer);
    restore_program(gl, state);
    if (state->paused_feedback)
        gl->ResumeTransformFeedback();
}

void gg_gl_unpack_set_up(const struct gg_gl *gl, struct gg_gl_unpack_state *state)
{
    state->buffer =
        gl->has[GG_GL_PIXEL_BUFFERS] ? gg_gl_integer(gl, GL_PIXEL_UNPACK_BUFFER_BINDING) : 0;
    if (state->buffer)
        gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    for (size_t i = 0; i < GG_GL_UNPACK_COUNT; i++) {
        const struct gl_setting *setting = &unpacking[i];
        state->values[i] =
            gl->has[setting->needs] ? gg_gl_integer(gl, setting->name) : setting->wanted;
        if (state->values[i] != setting->wanted)
            gl->PixelStorei(setting->name, setting->wanted);
    }
}

void gg_gl_unpack_restore(const struct gg_gl *gl, const struct gg_gl_unpack_state *state)
{
    for (size_t i = 0; i < GG_GL_UNPACK_COUNT; i++) {
        if (state->values[i] != unpacking[i].wanted)
            gl->PixelStorei(unpacking[i].name, state->values[i]);
    }
    if (state->buffer)
        gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)state->buffer);
}

/* Saves the game's OpenGL state, sets it up for drawing the HUD, and restores it. */
#pragma once

#include "hud/gl/calls.h"

enum {
    GG_GL_STAGE_COUNT = 5,
    GG_GL_MAX_SUBROUTINES = 32,
    GG_GL_UNPACK_COUNT = 5,
};

struct gg_gl_blending {
    GLint colour_equation, alpha_equation;
    GLint source_colour, target_colour, source_alpha, target_alpha;
};

struct gg_gl_state {
    GLint program;
    GLint subroutine_counts[GG_GL_STAGE_COUNT];
    GLuint subroutines[GG_GL_STAGE_COUNT][GG_GL_MAX_SUBROUTINES];
    bool paused_feedback;
    uint32_t flipped_enables;
    GLint framebuffer, draw_buffer;
    GLint polygon_modes[2];
    GLfloat viewport[4];
    GLboolean colour_mask[4];
    struct gg_gl_blending blending;
    GLint active_texture, texture, sampler;
};

struct gg_gl_unpack_state {
    GLint buffer;
    GLint values[GG_GL_UNPACK_COUNT];
};

/* Saves and sets up the state, with `unit` as the active texture unit. The caller may then change
 * that unit's 2D texture, the program and the viewport. False, with nothing changed, if drawing
 * would disturb state that cannot be restored. */
bool gg_gl_state_set_up(const struct gg_gl *gl, GLuint unit, struct gg_gl_state *state);
void gg_gl_state_restore(const struct gg_gl *gl, GLuint unit, const struct gg_gl_state *state);
/* gg_gl_state_set_up() enables blending. If you disable it, enable it again before restoring. */
void gg_gl_set_blending(const struct gg_gl *gl, bool on);
/* Sets only the first draw buffer's blending, or the first viewport's scissor test. */
void gg_gl_set_enabled(const struct gg_gl *gl, GLenum name, bool on);
/* Sets only viewport 0 of a viewport array. */
void gg_gl_set_viewport(const struct gg_gl *gl, const GLfloat viewport[4]);

/* Call these around an upload of tightly packed rows from client memory. */
void gg_gl_unpack_set_up(const struct gg_gl *gl, struct gg_gl_unpack_state *state);
void gg_gl_unpack_restore(const struct gg_gl *gl, const struct gg_gl_unpack_state *state);

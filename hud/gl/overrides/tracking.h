/* Follows the game's state through its calls, since a glGet for each draw would stall a threaded
 * driver. What is not known is read from the driver when a draw needs it. */
#pragma once

#include "hud/gl/overrides/state.h"

/* False once a swap has found that the monitor wants no overrides, or if `run` said so. */
bool gg_gl_tracking_is_on(void);
void gg_gl_tracking_set(bool on);
/* True if the game can change tracked state past our hooks. */
bool gg_gl_tracking_is_bypassed(void);
/* The parts that calling a display list may change. */
uint32_t gg_gl_parts_in_lists(void);

/* Call these with the game's glUseProgram, glBindProgramPipeline and glUseProgramStages. */
void gg_gl_track_program(GLuint program);
void gg_gl_track_pipeline(GLuint pipeline);
void gg_gl_track_stages(GLuint pipeline, GLbitfield stages, GLuint program);
/* Likewise with the calls that captures hook. An attachment's framebuffer is the one bound to
 * `target`, unless that is 0. */
void gg_gl_track_framebuffer(GLenum target, GLuint framebuffer);
void gg_gl_track_deleted_framebuffers(int count, const GLuint *names);
void gg_gl_track_attachment(GLenum target, GLuint framebuffer, struct gg_gl_attached image);
void gg_gl_track_condition(void);

void gg_gl_forget_everywhere(void);
void gg_gl_forget(struct gg_gl_overrides *self, uint32_t parts);
/* Reads those of the parts that are not known. For textures, that is the active unit alone. */
const struct gg_gl_bindings *gg_gl_know(struct gg_gl_overrides *self, uint32_t parts);
/* These need GG_GL_PART_TEXTURES to be known. */
GLuint gg_gl_texture_in_unit(struct gg_gl_overrides *self, GLuint unit,
                             enum gg_gl_texture_kind kind);
GLuint gg_gl_sampler_in_unit(struct gg_gl_overrides *self, GLuint unit);
GLenum gg_gl_texture_target(enum gg_gl_texture_kind kind);

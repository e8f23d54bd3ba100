/* What the overrides know of the game's programs and pipelines. */
#pragma once

#include "hud/gl/overrides/effects/twin.h"

struct gg_gl_program {
    struct gg_gl_entry entry; /* the key is the program's name */
    uint32_t stamp;           /* of the name when it was inspected; 0 if it never was */
    bool linked;
    bool deleted; /* so it lives only while it stays in use */
    bool has_sources, has_fragment_stage, has_geometry_stage;
    uint32_t traits;   /* gg_glsl_trait bits */
    bool has_feedback; /* it has outputs for transform feedback */
    bool samplers_are_listed, has_unknown_samplers;
    struct gg_gl_uniforms samplers;
    struct gg_gl_twin twin;
};

/* Call these with the game's calls, on any thread: before glLinkProgram or glProgramBinary, and
 * after glCreateShaderProgramv or glDeleteProgram. */
void gg_gl_program_note_link(GLuint program, bool from_shaders);
void gg_gl_program_note_created(GLuint program, GLenum type, int count, const char *const *strings);
void gg_gl_program_note_deleted(GLuint program);

/* Fills in `self->stages` for the current draw. False if they cannot be known. */
bool gg_gl_find_stages(struct gg_gl_overrides *self);
/* Reads anew whether the current stages can be bound again, for a game that bypasses our hooks. */
void gg_gl_recheck_stages(struct gg_gl_overrides *self);
/* `name` is 0 for the current one. */
void gg_gl_program_set_uniform(struct gg_gl_overrides *self, GLuint name,
                               const struct gg_gl_uniform_call *call);
void gg_gl_program_bind_block(struct gg_gl_overrides *self, GLuint name, GLenum interface,
                              GLuint block, GLuint point);
void gg_gl_pipeline_set_stages(struct gg_gl_overrides *self, GLuint name, GLbitfield stages,
                               GLuint program);
void gg_gl_pipeline_forget(struct gg_gl_overrides *self, GLuint name);

/* Deletes what we made for programs that have been deleted or relinked. */
void gg_gl_programs_sweep(struct gg_gl_overrides *self);
/* Frees all records, and calls no OpenGL. */
void gg_gl_programs_finish(struct gg_gl_overrides *self);

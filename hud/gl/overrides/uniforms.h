/* Copies of the values of some of a program's uniforms, kept current from the game's calls. */
#pragma once

#include "hud/gl/overrides/state.h"

struct gg_gl_shape {
    GLenum base; /* GL_FLOAT, GL_INT, GL_UNSIGNED_INT or GL_BOOL; 0 for types that we cannot copy */
    uint8_t rows, columns;
};

struct gg_gl_uniform_call {
    GLint location;
    struct gg_gl_shape shape;
    GLuint count;
    bool transposed;
    const void *values;
};

struct gg_gl_uniform {
    struct gg_gl_shape shape;
    bool is_sampler;
    enum gg_gl_texture_kind kind; /* GG_GL_TEXTURE_KINDS unless it may sample mipmaps */
    GLint location, twin_location;
    GLuint size;    /* in elements */
    GLuint changed; /* this many leading elements cover those that the twin lacks */
    GLint *values;  /* the bits of each component */
};

struct gg_gl_uniforms {
    uint32_t generation; /* gg_gl_bindings.uniform_generation when they were read; 0 if never */
    GLuint count;
    struct gg_gl_uniform *items; /* in the order of their locations */
};

/* True for images and atomic counters. */
bool gg_gl_has_writable_uniform(const struct gg_gl *gl, GLuint program);
/* List the program's samplers of targets that can have mipmaps, or the uniforms that it shares with
 * `twin`. False if they cannot all be followed. Free the list in either case. */
bool gg_gl_uniforms_list_samplers(struct gg_gl_uniforms *uniforms, const struct gg_gl *gl,
                                  GLuint program);
bool gg_gl_uniforms_list_shared(struct gg_gl_uniforms *uniforms, const struct gg_gl *gl,
                                GLuint program, GLuint twin);
void gg_gl_uniforms_free(struct gg_gl_uniforms *uniforms);

void gg_gl_uniforms_set(struct gg_gl_uniforms *uniforms, const struct gg_gl_uniform_call *call,
                        GLuint unit_count);
/* Reads the values from the driver, if calls may have gone unseen. True if it did. */
bool gg_gl_uniforms_refresh(struct gg_gl_uniforms *uniforms, const struct gg_gl_overrides *self,
                            GLuint program);
/* Gives the changed values to the twin, which must be current. */
void gg_gl_uniforms_upload(struct gg_gl_uniforms *uniforms, const struct gg_gl *gl);

/* A program's twin has its vertex stages, bindings and uniforms, and a fragment shader that writes
 * a constant. */
#pragma once

#include "hud/gl/overrides/uniforms.h"

struct gg_gl_twin_block;

struct gg_gl_twin {
    bool tried;
    GLuint name;   /* 0 if it could not be built */
    bool is_stage; /* it is a separable program with the fragment stage alone */
    struct gg_gl_uniforms uniforms;
    GLuint block_count;
    struct gg_gl_twin_block *blocks;
};

/* `interface` is GL_UNIFORM_BLOCK or GL_SHADER_STORAGE_BLOCK. */
GLuint gg_gl_count_blocks(const struct gg_gl *gl, GLuint program, GLenum interface);

void gg_gl_twin_build(struct gg_gl_twin *twin, const struct gg_gl_overrides *self, GLuint program,
                      bool is_stage);
/* A program with only a fragment stage, for fixed function and ARB programs. 0 on failure. */
GLuint gg_gl_build_flat_program(const struct gg_gl *gl);
/* Makes the twin current, with the values that `program` has now. */
void gg_gl_twin_use(struct gg_gl_twin *twin, const struct gg_gl_overrides *self, GLuint program);
/* Call when the game has bound one of the program's blocks. */
void gg_gl_twin_bind_block(struct gg_gl_twin *twin, const struct gg_gl *gl, GLenum interface,
                           GLuint block, GLuint point);
/* `gl` is NULL if the context is gone. */
void gg_gl_twin_free(struct gg_gl_twin *twin, const struct gg_gl *gl);

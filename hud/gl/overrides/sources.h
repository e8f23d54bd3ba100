/* The sources of the game's programs, copied when it links them: most games then detach and delete
 * their shaders. Thread-safe. */
#pragma once

#include "hud/gl/calls.h"

#include <stddef.h>

enum {
    GG_GL_MAX_SHADERS = 32
};

struct gg_gl_sources {
    size_t size;      /* of the whole structure */
    uint32_t traits;  /* gg_glsl_trait bits, of all stages */
    uint32_t version; /* the highest of the shaders' */
    bool has_fragment_stage, has_geometry_stage;
    bool has_texts; /* false if there was no room for them */
    /* The shaders of all stages but the fragment stage. Each text ends with a NUL. */
    uint32_t count;
    GLenum types[GG_GL_MAX_SHADERS];
    char texts[];
};

/* These return what the caller frees, or NULL if a shader has no text. */
struct gg_gl_sources *gg_gl_sources_read(const struct gg_gl *gl, GLuint program);
struct gg_gl_sources *gg_gl_sources_join(GLenum type, int count, const char *const *strings);

/* Takes over `sources`. NULL forgets those of the program. `context` is the current one's handle.
 */
void gg_gl_sources_keep(const void *context, GLuint program, struct gg_gl_sources *sources);
/* A copy for the caller to free, or NULL. */
struct gg_gl_sources *gg_gl_sources_find(const void *context, GLuint program);
void gg_gl_sources_drop_all(void);

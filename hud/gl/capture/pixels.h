/* Reads a framebuffer's pixels, without waiting for the GPU where the API allows that. */
#pragma once

#include "hud/gl/capture/targets.h"

enum {
    GG_GL_PACK_SETTINGS = 7,
    GG_GL_TRANSFER_SETTINGS = 9,
};

/* The game's state that a read or a blit depends on. */
struct gg_gl_read_state {
    GLuint source;
    GLint draw_framebuffer, read_framebuffer, read_buffer, pack_buffer, clamp;
    GLint packing[GG_GL_PACK_SETTINGS];
    GLfloat transfers[GG_GL_TRANSFER_SETTINGS];
    uint32_t disabled;
};

/* Initialise with zeros. */
struct gg_gl_pixels {
    struct gg_gl_size size;
    uint32_t pixel_size;
    GLuint buffer;  /* holds the pixels, */
    uint8_t *bytes; /* or else this does */
};

/* Binds `source` for drawing and reading, and resets the state. The caller may then change the
 * framebuffer bindings and the source's read buffer. */
void gg_gl_read_set_up(const struct gg_gl *gl, GLuint source, struct gg_gl_read_state *state);
void gg_gl_read_restore(const struct gg_gl *gl, const struct gg_gl_read_state *state);
/* Binds `framebuffer` for reading, and selects its `buffer` unless that is GL_NONE. */
void gg_gl_read_from(const struct gg_gl *gl, GLuint framebuffer, GLenum buffer);

/* Reads `pixels->size` from the read framebuffer's origin: into a buffer object if `deferred`,
 * which needs GG_GL_VERSION_3. Call it while the state is set up. False if memory ran out. */
bool gg_gl_pixels_read(struct gg_gl_pixels *pixels, const struct gg_gl *gl, GLenum format,
                       GLenum type, bool deferred);
/* Returns the pixels for the caller to free, or NULL, and frees the rest. It reverses the rows if
 * `flip`. It waits if the GPU has not finished the read. */
void *gg_gl_pixels_take(struct gg_gl_pixels *pixels, const struct gg_gl *gl, bool flip);
/* `gl` is NULL if the context is gone. */
void gg_gl_pixels_discard(struct gg_gl_pixels *pixels, const struct gg_gl *gl);

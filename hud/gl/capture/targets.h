/* Describes the bound draw framebuffer and its targets. Changes no state, and raises no error. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/gl/capture/formats.h"

#define GG_GL_NAME_SIZE sizeof((struct gg_capture_node){0}.name)

enum {
    GG_GL_MAX_COLOURS = 8
};

struct gg_gl_size {
    uint32_t width, height;
};

struct gg_gl_attachment {
    GLenum buffer; /* for glReadBuffer; GL_NONE for depth */
    uint32_t index;
    struct gg_gl_format format;
    struct gg_gl_size size;
    uint32_t layers;
    bool is_multiview;
    char name[GG_GL_NAME_SIZE];
};

struct gg_gl_targets {
    GLuint framebuffer;
    struct gg_gl_size size;                               /* the area that all attachments have */
    uint32_t samples;                                     /* 0 unless it is multisampled */
    size_t count;                                         /* 0 if the framebuffer is incomplete */
    struct gg_gl_attachment items[GG_GL_MAX_COLOURS + 1]; /* the draw buffers, then depth */
};

GLuint gg_gl_draw_framebuffer(const struct gg_gl *gl);
/* `window` is the size of the default framebuffer. */
void gg_gl_targets_describe(const struct gg_gl *gl, struct gg_gl_size window,
                            struct gg_gl_targets *targets);
/* Describes the colour buffer that a swap shows. The default framebuffer must be bound. */
struct gg_gl_attachment gg_gl_targets_describe_window(const struct gg_gl *gl,
                                                      struct gg_gl_size size);
/* The format of an attachment of the draw framebuffer. Needs GG_GL_VERSION_3. */
struct gg_gl_format gg_gl_attachment_format(const struct gg_gl *gl, GLenum attachment);

/* Call when this thread attaches a texture. `target` is 0 if the call does not name it. Without
 * direct state access, a texture's size can only be read through its target. */
void gg_gl_targets_note_attached(GLuint texture, GLenum target);
/* The texture that is bound to `target`, or 0 if we do not know that target. */
GLuint gg_gl_bound_texture(const struct gg_gl *gl, GLenum target);
/* Reads the glObjectLabel of an object that exists, or "". */
void gg_gl_read_label(const struct gg_gl *gl, GLenum kind, GLuint object,
                      char name[GG_GL_NAME_SIZE]);

/* The one handler of the game's draws and dispatches, which captures and overrides share. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/gl/current.h"

#define GG_GL_NO_MODE UINT32_MAX

enum gg_gl_draw_kind {
    GG_GL_DRAW,
    GG_GL_IMMEDIATE, /* from glBegin to glEnd; the calls between them may change state */
    GG_GL_LIST,      /* glCallList, which may change any state, and draw or not */
    GG_GL_DISPATCH,
};

/* Where a plain draw's vertices come from. */
struct gg_gl_draw_source {
    bool is_known;
    GLint first; /* vertex; with indices, the base vertex */
    GLenum type;
    const void *indices;
};

struct gg_gl_draw {
    const char *name; /* of the call, without the suffix of an alias */
    enum gg_gl_draw_kind kind;
    GLenum mode; /* GL_TRIANGLES and so on; GG_GL_NO_MODE for lists, meshes, pixels, dispatches */
    enum gg_capture_node_shape shape;
    uint32_t details[3];
    struct gg_gl_draw_source source;
    /* As from gg_gl_current_context(). NULL if we cannot call OpenGL around this draw, which then
     * runs unchanged. */
    struct gg_gl_context *context;
};

/* Call at each measured swap. Draws are watched from the first swap that finds GG_FEATURE_CAPTURE
 * or GG_FEATURE_OVERRIDES. */
void gg_gl_draws_note_swap(bool may_call_gl);
/* True from the first swap that finds GG_FEATURE_CAPTURE. */
bool gg_gl_draws_are_captured(void);
/* True if the thread may call OpenGL now: it is not between glBegin and glEnd, compiling a display
 * list, or selecting. Makes no OpenGL call. */
bool gg_gl_draws_allow_calls(void);
/* True while the thread compiles a display list. */
bool gg_gl_draws_are_listed(void);

/* Turns a context's calls into passes and the other nodes of its open recording. All but the last
 * function need gg_gl_calls_are_ours set, and gg_gl_draws_allow_calls(). */
#pragma once

#include "hud/gl/context.h"

/* Where a command runs. */
enum gg_gl_place {
    GG_GL_IN_PASS,      /* it writes the draw framebuffer, and so opens a pass */
    GG_GL_OUTSIDE_PASS, /* it ends the pass */
    GG_GL_ANYWHERE,
};

/* Returns the command's node for the caller to describe, or NULL if it gets none. Needs a
 * recording. gg_gl_passes_end_command() must follow the command either way. */
struct gg_gl_node *gg_gl_passes_begin_command(struct gg_gl_context *context,
                                              enum gg_capture_node_type type,
                                              enum gg_gl_place place);
void gg_gl_passes_end_command(struct gg_gl_context *context);
/* Ends the pass, if one is open, and takes its previews. */
void gg_gl_passes_end_pass(struct gg_gl_context *context);
/* Call before a call that may flush the pass or wait for it. The time from here to the pass's next
 * command is left out, since the GPU may idle in it. */
void gg_gl_passes_suspend(struct gg_gl_context *context);
/* Call after such a call if it really waited. Calls no OpenGL. */
void gg_gl_passes_note_wait(struct gg_gl_context *context, uint64_t waited_ns);
/* Call when the game may flush within the pass. Calls no OpenGL. */
void gg_gl_passes_note_flush(struct gg_gl_context *context);
/* Ends the pass and all labels. */
void gg_gl_passes_end_frame(struct gg_gl_context *context);
/* Call when the size or label of any framebuffer may have changed. Thread-safe. */
void gg_gl_passes_forget_framebuffers(void);

/* OpenGL's side of captures and screenshots (hud/common/capture.h). */
#pragma once

#include "hud/gl/capture/passes.h"
#include "hud/gl/draws.h"
#include "hud/gl/swap.h"

/* Call these at a measured swap, in this order. */

/* Before the span ends. */
void gg_gl_capture_end_work(const struct gg_gl_swap *swap);
/* Before gg_frame_present(). Returns the frame's gg_present_flag bits. */
uint32_t gg_gl_capture_close_frame(const struct gg_gl_swap *swap, bool has_span,
                                   bool may_miss_calls);
/* After gg_frame_present(), and before the HUD is drawn. */
void gg_gl_capture_presented(const struct gg_gl_swap *swap, const struct gg_gl_window *window,
                             uint32_t frame);
/* After the real swap, if the thread may call OpenGL. */
void gg_gl_capture_collect(struct gg_gl_context *context);

/* Call these around the game's draw or other command, with gg_gl_calls_are_ours set. `context`
 * may be NULL, as in struct gg_gl_draw. The node is as from gg_gl_passes_begin_command(). */
void gg_gl_capture_begin_draw(const struct gg_gl_draw *draw);
struct gg_gl_node *gg_gl_capture_begin_command(struct gg_gl_context *context, const char *name,
                                               enum gg_capture_node_type type,
                                               enum gg_gl_place place);
void gg_gl_capture_end_command(struct gg_gl_context *context);

/* The current context if it has an open pass, and otherwise NULL. */
struct gg_gl_context *gg_gl_capture_pass_context(void);
/* Ends the current context's pass. Call before the game's call that ends it. Preserves errno. */
void gg_gl_capture_end_pass(void);
/* Likewise for gg_gl_passes_suspend(). */
void gg_gl_capture_suspend_pass(void);
/* Notes that the game's work in this frame is not all recorded. Thread-safe. */
void gg_gl_capture_note_unseen(void);
/* Frees the state of a context that is gone. */
void gg_gl_capture_finish(struct gg_gl_capture *capture);

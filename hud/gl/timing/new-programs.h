/* Which programs have been linked but not yet drawn with. Thread-safe, with no lock.
 *
 * Programs are told apart by name alone. Of two contexts that do not share objects and link the
 * same name at about the same time, only one gets a first draw. */
#pragma once

#include <stdbool.h>

/* Where a program is bound. Each slot has names of its own. */
enum gg_gl_slot {
    GG_GL_PROGRAM,
    GG_GL_PIPELINE,
    GG_GL_VERTEX_ASSEMBLY,
    GG_GL_FRAGMENT_ASSEMBLY,
    GG_GL_SLOT_COUNT
};

/* False while the calling thread's next draw is certainly no first draw. */
extern _Thread_local __attribute__((tls_model("initial-exec"))) bool gg_gl_may_draw_first;

void gg_gl_program_note_linked(enum gg_gl_slot slot, unsigned name);
void gg_gl_program_note_bound(enum gg_gl_slot slot, unsigned name);
/* A new program in a pipeline makes the pipeline new instead. */
void gg_gl_program_note_staged(unsigned pipeline, unsigned program);
/* True if any program that the calling thread has bound was new. */
bool gg_gl_program_note_drawn(void);
bool gg_gl_program_is_new(enum gg_gl_slot slot, unsigned name);
/* What the calling thread bound last. */
unsigned gg_gl_bound_program(enum gg_gl_slot slot);

#include "hud/gl/timing/new-programs.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* Drivers count names up from 1, and these wrap only in a game with very many shaders. */
    NAME_COUNT = 1 << 18,
    WORD_BITS = 32,
};

_Thread_local __attribute__((tls_model("initial-exec"))) bool gg_gl_may_draw_first;
static _Thread_local __attribute__((tls_model("initial-exec"))) unsigned bound[GG_GL_SLOT_COUNT];
static _Atomic uint32_t new_bits[GG_GL_SLOT_COUNT][NAME_COUNT / WORD_BITS];

static _Atomic uint32_t *word_of(enum gg_gl_slot slot, unsigned name)
{
    return &new_bits[slot][name % NAME_COUNT / WORD_BITS];
}

static uint32_t bit_of(unsigned name)
{
    return UINT32_C(1) << name % WORD_BITS;
}

bool gg_gl_program_is_new(enum gg_gl_slot slot, unsigned name)
{
    return *word_of(slot, name) & bit_of(name);
}

/* True if the program was new. */
static bool make_old(enum gg_gl_slot slot, unsigned name)
{
    return gg_gl_program_is_new(slot, name) &&
           atomic_fetch_and(word_of(slot, name), ~bit_of(name)) & bit_of(name);
}

void gg_gl_program_note_linked(enum gg_gl_slot slot, unsigned name)
{
    *word_of(slot, name) |= bit_of(name);
    gg_gl_may_draw_first |= bound[slot] == name;
}

void gg_gl_program_note_bound(enum gg_gl_slot slot, unsigned name)
{
    bound[slot] = name;
    gg_gl_may_draw_first |= gg_gl_program_is_new(slot, name);
}

void gg_gl_program_note_staged(unsigned pipeline, unsigned program)
{
    if (make_old(GG_GL_PROGRAM, program))
        gg_gl_program_note_linked(GG_GL_PIPELINE, pipeline);
}

bool gg_gl_program_note_drawn(void)
{
    bool any_was_new = false;
    gg_gl_may_draw_first = false;
    for (enum gg_gl_slot slot = 0; slot < GG_GL_SLOT_COUNT; slot++)
        any_was_new |= make_old(slot, bound[slot]);
    return any_was_new;
}

unsigned gg_gl_bound_program(enum gg_gl_slot slot)
{
    return bound[slot];
}

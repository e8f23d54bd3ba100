#include "hud/gl/draws.h"

#include "common/base/macros.h"
#include "hud/common/link.h"
#include "hud/gl/capture/capture.h"
#include "hud/gl/overrides/overrides.h"
#include "hud/gl/overrides/tracking.h"
#include "hud/gl/timing/new-programs.h"
#include "hud/gl/timing/timed-calls.h"

#include <errno.h>

#define GL_COMPILE 0x1300

static _Atomic uint32_t watchers; /* gg_feature bits */
/* A display list has a glBegin without its glEnd, so calling one may leave a primitive open. */
static atomic_bool lists_split_primitives;

/* The game can bypass only one of glBegin and glEnd, as when it gives glEnd's address to GLU. */
static atomic_bool primitives_are_half_seen;

static GG_THREAD_LOCAL struct {
    bool in_primitive, listing, only_compiling, selecting;
    bool in_draw; /* a layered driver may make further draws inside the game's */
    bool primitive_is_watched, primitive_is_dropped;
} thread;

static bool is_watched(void)
{
    return __builtin_expect(atomic_load_explicit(&watchers, memory_order_relaxed) != 0, false);
}

bool gg_gl_draws_are_captured(void)
{
    return atomic_load_explicit(&watchers, memory_order_relaxed) & GG_FEATURE_CAPTURE;
}

void gg_gl_draws_note_swap(bool may_call_gl)
{
    const uint32_t wanted = (gg_link_wants(GG_FEATURE_CAPTURE) ? GG_FEATURE_CAPTURE : 0) |
                            (gg_link_wants(GG_FEATURE_OVERRIDES) ? GG_FEATURE_OVERRIDES : 0);
    if (wanted & ~watchers)
        watchers |= wanted;
    if (watchers)
        primitives_are_half_seen = gg_hook_is_bypassed("glBegin") != gg_hook_is_bypassed("glEnd");
    if (thread.in_draw || thread.in_primitive || (may_call_gl && !gg_gl_draws_allow_calls()))
        gg_gl_capture_note_unseen();
    /* A call may have failed, or the game's debug callback may have left it by a longjmp(). */
    thread.in_draw = thread.in_primitive = false;
    if (may_call_gl)
        thread.listing = thread.only_compiling = thread.selecting = false;
}

bool gg_gl_draws_allow_calls(void)
{
    return !thread.in_primitive && !thread.listing && !thread.selecting;
}

bool gg_gl_draws_are_listed(void)
{
    return thread.listing;
}

/* False for a call that draws nothing now, or is a part of another draw. */
static bool is_the_games_draw(void)
{
    return !gg_gl_calls_are_ours && !thread.in_draw && !thread.in_primitive &&
           !thread.only_compiling && !thread.selecting;
}

/* False if we may be between glBegin and glEnd after the draw, or may never see it end. */
static bool can_bracket(const struct gg_gl_draw *draw)
{
    if (draw->kind == GG_GL_LIST)
        return !lists_split_primitives && !primitives_are_half_seen;
    return draw->kind != GG_GL_IMMEDIATE || !primitives_are_half_seen;
}

/* False if the draw is dropped. Otherwise end_draw() must follow it. */
static bool begin_draw(struct gg_gl_draw *draw)
{
    const int saved_errno = errno;
    gg_gl_calls_are_ours = true;
    if (!thread.listing && can_bracket(draw))
        draw->context = gg_gl_current_context();
    thread.in_draw = !(watchers & GG_FEATURE_OVERRIDES) || gg_gl_override_begin_draw(draw);
    if (thread.in_draw && gg_gl_draws_are_captured())
        gg_gl_capture_begin_draw(draw);
    gg_gl_calls_are_ours = false;
    errno = saved_errno;
    return thread.in_draw;
}

static void end_draw(void)
{
    const int saved_errno = errno;
    gg_gl_calls_are_ours = true;
    if (gg_gl_draws_are_captured())
        gg_gl_capture_end_command(gg_gl_current_state());
    if (watchers & GG_FEATURE_OVERRIDES)
        gg_gl_override_end_draw();
    gg_gl_calls_are_ours = thread.in_draw = false;
    errno = saved_errno;
}

/* The functions from here to the handlers are the last column of draw-hooks.h. */

static uint32_t amount(int count)
{
    return (uint32_t)GG_MAX(count, 0);
}

static struct gg_gl_draw draw_vertices(GLenum mode, int count, int instances)
{
    return (struct gg_gl_draw){
        .mode = mode, .shape = GG_SHAPE_VERTICES, .details = {amount(count), amount(instances)}};
}

static struct gg_gl_draw draw_indices(GLenum mode, int count, int instances)
{
    return (struct gg_gl_draw){
        .mode = mode, .shape = GG_SHAPE_INDICES, .details = {amount(count), amount(instances)}};
}

static struct gg_gl_draw from(struct gg_gl_draw draw, int first, GLenum type, const void *indices)
{
    draw.source = (struct gg_gl_draw_source){true, first, type, indices};
    return draw;
}

static struct gg_gl_draw draw_many(GLenum mode, int draws)
{
    return (struct gg_gl_draw){.mode = mode, .shape = GG_SHAPE_DRAWS, .details = {amount(draws)}};
}

static struct gg_gl_draw draw_unknown(GLenum mode)
{
    return (struct gg_gl_draw){.mode = mode};
}

static struct gg_gl_draw draw_mesh(unsigned x, unsigned y, unsigned z)
{
    return (struct gg_gl_draw){
        .mode = GG_GL_NO_MODE, .shape = GG_SHAPE_GROUPS, .details = {x, y, z}};
}

static struct gg_gl_draw call_list(void)
{
    return (struct gg_gl_draw){.kind = GG_GL_LIST, .mode = GG_GL_NO_MODE};
}

static struct gg_gl_draw dispatch(unsigned x, unsigned y, unsigned z)
{
    struct gg_gl_draw draw = draw_mesh(x, y, z);
    draw.kind = GG_GL_DISPATCH;
    return draw;
}

static struct gg_gl_draw dispatch_indirect(void)
{
    return (struct gg_gl_draw){.kind = GG_GL_DISPATCH, .mode = GG_GL_NO_MODE};
}

/* The slow part is a function of its own, so that the usual case needs no stack frame. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_HANDLER(X, aliases, result, call, parameters, arguments, description)               \
    __attribute__((noinline)) static void handle_##call(void(*next) parameters,                    \
                                                        GG_LIST parameters)                        \
    {                                                                                              \
        struct gg_gl_draw draw = description;                                                      \
        draw.name = #call;                                                                         \
        const bool watched = is_watched() && is_the_games_draw();                                  \
        if (watched && !begin_draw(&draw))                                                         \
            return;                                                                                \
        const bool timed = gg_gl_may_draw_first && gg_gl_first_draw_begin();                       \
        next arguments;                                                                            \
        if (timed)                                                                                 \
            gg_gl_first_draw_end();                                                                \
        if (watched)                                                                               \
            end_draw();                                                                            \
    }                                                                                              \
    void gg_draw_##call(void(*next) parameters, GG_LIST parameters)                                \
    {                                                                                              \
        if (is_watched() || __builtin_expect(gg_gl_may_draw_first, false))                         \
            handle_##call(next, GG_LIST arguments);                                                \
        else                                                                                       \
            next arguments;                                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

GG_GL_DRAW_CALLS(DEFINE_HANDLER, )

void gg_gl_begin_primitive(void (*next)(unsigned), unsigned mode)
{
    if (is_watched() && is_the_games_draw()) {
        struct gg_gl_draw draw = {"glBegin", GG_GL_IMMEDIATE, .mode = mode};
        thread.primitive_is_watched = begin_draw(&draw);
        thread.primitive_is_dropped = !thread.primitive_is_watched;
    }
    thread.in_primitive = true;
    if (!thread.primitive_is_dropped)
        next(mode);
}

void gg_gl_end_primitive(void (*next)(void))
{
    const bool watched = thread.primitive_is_watched, dropped = thread.primitive_is_dropped;
    thread.in_primitive = thread.primitive_is_watched = thread.primitive_is_dropped = false;
    if (dropped)
        return;
    const bool timed = gg_gl_may_draw_first && gg_gl_first_draw_begin();
    next();
    if (timed)
        gg_gl_first_draw_end();
    if (watched)
        end_draw();
}

void gg_gl_new_list(void (*next)(unsigned, unsigned), unsigned list, unsigned mode)
{
    gg_gl_capture_end_pass(); /* it could not be ended while the list is open */
    thread.listing = true;
    thread.only_compiling = mode == GL_COMPILE;
    next(list, mode);
}

void gg_gl_end_list(void (*next)(void))
{
    if (thread.in_primitive)
        lists_split_primitives = true;
    thread.in_primitive &= !thread.only_compiling;
    thread.listing = thread.only_compiling = false;
    next();
}

int gg_gl_render_mode(int (*next)(unsigned), unsigned mode)
{
    if (mode != GL_RENDER)
        gg_gl_capture_end_pass();
    if (thread.selecting)
        gg_gl_forget_everywhere(); /* display lists have been called unwatched */
    thread.selecting = mode != GL_RENDER;
    return next(mode);
}

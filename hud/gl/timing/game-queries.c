#include "hud/gl/timing/game-queries.h"

#include "common/base/macros.h"
#include "hud/common/link.h"
#include "hud/gl/capture/capture.h"

#include <errno.h>
#include <stdatomic.h>

/* GLX and EGL, in the order in which they were first used. */
static const struct gg_gl_platform *_Atomic watched[2];
/* Another preload or a layered driver may switch contexts inside the game's call. */
static _Thread_local __attribute__((tls_model("initial-exec"))) bool switching;

void gg_game_queries_watch(const struct gg_gl_platform *platform)
{
    for (size_t i = 0; i < GG_COUNT(watched); i++) {
        const struct gg_gl_platform *none = NULL;
        if (watched[i] == platform ||
            atomic_compare_exchange_strong(&watched[i], &none, platform) || none == platform)
            return;
    }
}

/* NULL if the thread has no current context on a platform where we have begun queries. */
static void *current_handle(void)
{
    void *handle = NULL;
    for (size_t i = 0; !handle && i < GG_COUNT(watched) && watched[i]; i++)
        handle = watched[i]->current_context();
    return handle;
}

static struct gg_gl_context *acquire_context_for(GLenum target)
{
    const bool shared_target = target == GL_TIME_ELAPSED || gg_gl_is_statistic(target);
    return shared_target && !gg_gl_calls_are_ours ? gg_gl_context_acquire_known(current_handle())
                                                  : NULL;
}

static void apply(void (*action)(struct gg_gl_timestamps *, const struct gg_gl *), void *handle)
{
    struct gg_gl_context *context = gg_gl_context_acquire_known(handle);
    if (!context)
        return;
    action(&context->timestamps, &context->gl);
    gg_gl_context_release(context);
}

/* A query that is never ended takes more of the driver's memory with each flush. */
void gg_game_queries_end_ours(void)
{
    gg_gl_capture_end_pass();
    apply(gg_gl_timestamps_cancel_queries, current_handle());
}

/* A query can be ended only while its context is current, and destroying a context with an active
 * query can corrupt Mesa's heap. */
bool gg_game_queries_begin_switch(void *handle)
{
    gg_gl_capture_end_pass();
    if (!watched[0] || switching || gg_gl_calls_are_ours)
        return false;
    const int saved_errno = errno;
    void *current = current_handle();
    switching = current != handle;
    if (switching)
        apply(gg_gl_timestamps_suspend_queries, current);
    errno = saved_errno;
    return switching;
}

/* After a failure this must not call EGL, which would reset the game's eglGetError(). */
void gg_game_queries_end_switch(bool bound)
{
    const int saved_errno = errno;
    if (bound)
        apply(gg_gl_timestamps_resume_queries, current_handle());
    switching = false;
    errno = saved_errno;
}

void gg_game_queries_end_ours_in(void *handle)
{
    for (size_t i = 0; handle && i < GG_COUNT(watched) && watched[i]; i++) {
        if (watched[i]->current_context() != handle)
            continue;
        gg_game_queries_end_ours();
        /* The context may swap again before it is released, and a query that is active then can
         * corrupt Mesa's heap. */
        gg_gl_busy_pause();
    }
}

static void yield_target(GLenum target)
{
    if (target == GL_TIME_ELAPSED && !gg_gl_calls_are_ours)
        gg_gl_busy_stop();
    struct gg_gl_context *context = acquire_context_for(target);
    if (!context)
        return;
    if (context->usable)
        gg_gl_timestamps_yield_target(&context->timestamps, &context->gl, target);
    if (context->capture.statistics)
        gg_gl_statistics_yield_target(context->capture.statistics, &context->gl, target);
    gg_gl_context_release(context);
}

static void hide_our_query(GLenum target, GLenum name, GLint *value)
{
    struct gg_gl_context *context =
        name == GL_CURRENT_QUERY && value ? acquire_context_for(target) : NULL;
    if (!context)
        return;
    const struct gg_gl_statistics *of_pass = context->capture.statistics;
    if (gg_gl_timestamps_is_active_query(&context->timestamps, (GLuint)*value) ||
        (of_pass && gg_gl_statistics_is_active_query(of_pass, (GLuint)*value)))
        *value = 0;
    gg_gl_context_release(context);
}

void gg_gl_begin_query(void (*next)(unsigned, unsigned), unsigned target, unsigned query)
{
    yield_target(target);
    next(target, query);
}

void gg_gl_begin_indexed_query(void (*next)(unsigned, unsigned, unsigned), unsigned target,
                               unsigned index, unsigned query)
{
    yield_target(target);
    next(target, index, query);
}

void gg_gl_get_query(void (*next)(unsigned, unsigned, int *), unsigned target, unsigned name,
                     int *value)
{
    next(target, name, value);
    hide_our_query(target, name, value);
}

void gg_gl_get_indexed_query(void (*next)(unsigned, unsigned, unsigned, int *), unsigned target,
                             unsigned index, unsigned name, int *value)
{
    next(target, index, name, value);
    hide_our_query(target, name, value);
}

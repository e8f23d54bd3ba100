#include "hud/gl/current.h"

#include "hud/gl/swap.h"

#include <errno.h>

GG_THREAD_LOCAL bool gg_gl_calls_are_ours;

static GG_THREAD_LOCAL struct {
    const struct gg_gl_platform *platform;
    void *handle;
    bool tried_loading;
    struct gg_gl_context *context;
} thread;

void gg_gl_current_note_bound(const struct gg_gl_platform *platform, void *handle)
{
    /* A context loses its handle when a new one gets the same address. */
    const bool same = handle == thread.handle && (!thread.context || thread.context->handle);
    if (same || (!handle && platform != thread.platform))
        return;
    if (thread.context)
        gg_gl_context_drop(thread.context);
    thread.platform = platform;
    thread.handle = handle;
    thread.tried_loading = false;
    thread.context = NULL;
}

void *gg_gl_current_handle(void)
{
    return thread.handle;
}

struct gg_gl_context *gg_gl_current_state(void)
{
    if (!thread.context && thread.handle) {
        const int saved_errno = errno;
        thread.context = gg_gl_context_hold(thread.handle);
        errno = saved_errno;
    }
    return thread.context && thread.context->handle ? thread.context : NULL;
}

static void load(struct gg_gl_context *context)
{
    const struct gg_gl_platform *platform = thread.platform;
    const int saved_errno = errno;
    thread.tried_loading = true;
    /* The system's library does not know the contexts of a private one, such as ANGLE. */
    if (platform->load() && platform->current_context() == thread.handle)
        context->usable = gg_gl_load(&context->gl, platform->look_up);
    errno = saved_errno;
}

struct gg_gl_context *gg_gl_current_context(void)
{
    struct gg_gl_context *context = gg_gl_current_state();
    if (context && !context->usable && !thread.tried_loading)
        load(context);
    return context && context->usable ? context : NULL;
}

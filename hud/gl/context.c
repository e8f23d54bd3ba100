#include "hud/gl/context.h"

#include "common/base/macros.h"
#include "hud/common/frame.h"
#include "hud/gl/imports.h"

#include <pthread.h>
#include <stdlib.h>

/* A context that has not swapped for this long abandons its pending spans, since the monitor delays
 * later frames until they arrive. */
#define IDLE_CONTEXT_TIMEOUT_NS (250 * GG_MILLISECOND)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gg_gl_context *_Atomic contexts;

static void reset_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    contexts = NULL;
}

static void register_fork_handler(void)
{
    pthread_atfork(NULL, NULL, reset_after_fork);
}

static void destroy(struct gg_gl_context *context)
{
    gg_gl_timestamps_abandon(&context->timestamps);
    gg_gl_overlay_finish(&context->overlay);
    free(context);
}

struct gg_gl_context *gg_gl_context_acquire(void *handle, uint64_t now_ns)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handler);
    pthread_mutex_lock(&lock);
    struct gg_gl_context *found = NULL;
    for (struct gg_gl_context *context = contexts; context; context = context->next) {
        if (context->handle == handle)
            found = context;
        else if (!context->in_use && now_ns > context->acquired_ns + IDLE_CONTEXT_TIMEOUT_NS)
            gg_gl_timestamps_abandon(&context->timestamps);
    }
    if (!found && (found = calloc(1, sizeof *found))) {
        found->handle = handle;
        found->next = contexts;
        contexts = found;
    }
    if (found) {
        found->in_use = true;
        found->acquired_ns = now_ns;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void gg_gl_context_release(struct gg_gl_context *context)
{
    pthread_mutex_lock(&lock);
    context->in_use = false;
    if (context->destroyed)
        destroy(context);
    pthread_mutex_unlock(&lock);
}

void gg_gl_context_note_destroyed(void *handle)
{
    if (!contexts)
        return;
    pthread_mutex_lock(&lock);
    struct gg_gl_context *previous = NULL, *context = contexts;
    for (; context && context->handle != handle; context = context->next)
        previous = context;
    if (context) {
        if (previous)
            previous->next = context->next;
        else
            contexts = context->next;
        context->destroyed = true;
        if (!context->in_use)
            destroy(context);
    }
    pthread_mutex_unlock(&lock);
}

void *gg_gl_context_note_created(void *handle, const void *share)
{
    /* With shared contexts the game may render in one and swap in another, but the busy query
     * covers only the context that swaps. */
    if (handle && share)
        gg_gl_busy_stop();
    if (handle) {
        gg_frame_note_window_opened();
        gg_imports_redirect();
    }
    /* The new context may reuse the address of one that was destroyed without passing our hooks. */
    gg_gl_context_note_destroyed(handle);
    return handle;
}

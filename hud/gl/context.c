#include "hud/gl/context.h"

#include "common/base/macros.h"
#include "hud/common/frame.h"
#include "hud/gl/capture/capture.h"
#include "hud/gl/imports.h"
#include "hud/gl/overrides/overrides.h"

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

static void take_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handler);
    pthread_mutex_lock(&lock);
}

/* Call with the lock held. */
static struct gg_gl_context *find(const void *handle)
{
    struct gg_gl_context *context = contexts;
    while (context && context->handle != handle)
        context = context->next;
    return context;
}

/* Call with the lock held. */
static void free_if_unneeded(struct gg_gl_context *context)
{
    if (!context->destroyed || context->in_use || context->holders ||
        (context->handle && gg_gl_timestamps_has_active_query(&context->timestamps)))
        return;
    if (contexts == context)
        contexts = context->next;
    for (struct gg_gl_context *other = contexts; other; other = other->next) {
        if (other->next == context)
            other->next = context->next;
    }
    gg_gl_timestamps_abandon(&context->timestamps);
    gg_gl_capture_finish(&context->capture);
    gg_gl_overlay_finish(&context->overlay);
    gg_gl_override_finish(context);
    free(context);
}

/* Call with the lock held. */
static struct gg_gl_context *find_or_add(void *handle)
{
    struct gg_gl_context *context = find(handle);
    if (!context && (context = calloc(1, sizeof *context))) {
        context->handle = handle;
        context->next = contexts;
        contexts = context;
    }
    return context;
}

struct gg_gl_context *gg_gl_context_acquire(void *handle, uint64_t now_ns)
{
    take_lock();
    struct gg_gl_context *found = find_or_add(handle);
    for (struct gg_gl_context *context = contexts; context; context = context->next) {
        if (context != found && !context->in_use &&
            now_ns > context->acquired_ns + IDLE_CONTEXT_TIMEOUT_NS)
            gg_gl_timestamps_abandon(&context->timestamps);
    }
    if (found) {
        found->in_use = true;
        found->acquired_ns = now_ns;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

struct gg_gl_context *gg_gl_context_hold(void *handle)
{
    take_lock();
    struct gg_gl_context *context = find_or_add(handle);
    if (context)
        context->holders++;
    pthread_mutex_unlock(&lock);
    return context;
}

void gg_gl_context_drop(struct gg_gl_context *context)
{
    take_lock();
    context->holders--;
    free_if_unneeded(context);
    pthread_mutex_unlock(&lock);
}

struct gg_gl_context *gg_gl_context_acquire_known(void *handle)
{
    if (!handle || !contexts)
        return NULL;
    take_lock();
    struct gg_gl_context *context = find(handle);
    if (context)
        context->in_use = true;
    pthread_mutex_unlock(&lock);
    return context;
}

void gg_gl_context_release(struct gg_gl_context *context)
{
    take_lock();
    context->in_use = false;
    free_if_unneeded(context);
    pthread_mutex_unlock(&lock);
}

static void mark_destroyed(void *handle, bool handle_is_reused)
{
    if (!handle || !contexts)
        return;
    take_lock();
    struct gg_gl_context *context = find(handle);
    if (context) {
        context->destroyed = true;
        if (handle_is_reused)
            context->handle = NULL;
        free_if_unneeded(context);
    }
    pthread_mutex_unlock(&lock);
}

void gg_gl_context_note_destroyed(void *handle)
{
    mark_destroyed(handle, false);
}

void *gg_gl_context_note_created(void *handle, const void *share)
{
    /* With shared contexts the game may render in one and swap in another, but the busy query
     * covers only the context that swaps. */
    if (handle && share)
        gg_gl_busy_stop();
    if (handle) {
        gg_frame_note_window_opened();
        gg_imports_redirect_all();
    }
    /* The new context may reuse the address of one that was destroyed without passing our hooks. */
    mark_destroyed(handle, true);
    return handle;
}

#include "hud/gl/context.h"

#include "common/base/macros.h"

#include <pthread.h>
#include <stdlib.h>

/* The monitor holds later frames back for the spans of a context that has stopped swapping. */
#define RESTING_NS (250 * GG_MILLISECOND)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gg_gl_context *_Atomic contexts;

static void forget_all_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    contexts = NULL;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_all_in_child);
}

static void destroy(struct gg_gl_context *context)
{
    gg_gl_stamps_abandon(&context->stamps);
    gg_gl_overlay_finish(&context->overlay);
    free(context);
}

struct gg_gl_context *gg_gl_context_hold(void *handle, uint64_t now_ns)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    struct gg_gl_context *found = NULL;
    for (struct gg_gl_context *context = contexts; context; context = context->next) {
        if (context->handle == handle)
            found = context;
        else if (!context->held && now_ns > context->held_ns + RESTING_NS)
            gg_gl_stamps_abandon(&context->stamps);
    }
    if (!found && (found = calloc(1, sizeof *found))) {
        found->handle = handle;
        found->next = contexts;
        contexts = found;
    }
    if (found) {
        found->held = true;
        found->held_ns = now_ns;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void gg_gl_context_let_go(struct gg_gl_context *context)
{
    pthread_mutex_lock(&lock);
    context->held = false;
    if (context->forgotten)
        destroy(context);
    pthread_mutex_unlock(&lock);
}

void gg_gl_context_forget(void *handle)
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
        context->forgotten = true;
        if (!context->held)
            destroy(context);
    }
    pthread_mutex_unlock(&lock);
}

void *gg_gl_context_note_created(void *handle, const void *share)
{
    /* The game may render in one and swap in the other, and a query covers only its own. */
    if (handle && share)
        gg_gl_busy_stop();
    /* It may have the address of a context that was destroyed past our hooks. */
    gg_gl_context_forget(handle);
    return handle;
}

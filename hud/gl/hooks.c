/* The entry points of each hook: an exported function for games that link to OpenGL, and a few
 * wrappers for games that use dlsym or GetProcAddress. Each wrapper is bound to the function that
 * the lookup returned, so other overlays' hooks chain in the same order as without us. */
#include "hud/gl/hooks.h"

#include "common/base/macros.h"
#include "hud/gl/loader.h"

#include <stdatomic.h>
#include <string.h>

enum {
    WRAPPER_COUNT = 4
};

struct gg_gl_hook {
    const char *name;
    gg_function *exported;
    gg_function *wrappers[WRAPPER_COUNT];
    atomic_bool bypassed;
    gg_function *_Atomic next_function;
    gg_function *_Atomic wrapped[WRAPPER_COUNT];
};

static gg_function *next_function(struct gg_gl_hook *hook)
{
    if (!hook->next_function)
        hook->next_function = gg_loader_find_next(hook->name);
    return hook->next_function;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_WRAPPER(index, result, name, handler, parameters, arguments)                        \
    static result name##_##index parameters                                                        \
    {                                                                                              \
        return handler((result(*) parameters)name##_hook.wrapped[index], GG_LIST arguments);       \
    }

#define DEFINE_HOOK(symbol_visibility, result, name, handler, parameters, arguments)               \
    static struct gg_gl_hook name##_hook;                                                          \
    __attribute__((visibility(#symbol_visibility))) result name parameters;                        \
    result name parameters                                                                         \
    {                                                                                              \
        gg_function *next = next_function(&name##_hook);                                           \
        return next ? handler((result(*) parameters)next, GG_LIST arguments) : (result)0;          \
    }                                                                                              \
    DEFINE_WRAPPER(0, result, name, handler, parameters, arguments)                                \
    DEFINE_WRAPPER(1, result, name, handler, parameters, arguments)                                \
    DEFINE_WRAPPER(2, result, name, handler, parameters, arguments)                                \
    DEFINE_WRAPPER(3, result, name, handler, parameters, arguments)                                \
    static struct gg_gl_hook name##_hook = {                                                       \
        #name, (gg_function *)name,                                                                \
        .wrappers = {(gg_function *)name##_0, (gg_function *)name##_1, (gg_function *)name##_2,    \
                     (gg_function *)name##_3}};
/* NOLINTEND(bugprone-macro-parentheses) */

GG_GL_HOOKS(DEFINE_HOOK)

#define HOOK_ADDRESS(symbol_visibility, result, name, ...) &name##_hook,
static struct gg_gl_hook *const hooks[] = {GG_GL_HOOKS(HOOK_ADDRESS)};

struct gg_gl_hook *gg_hook_find(const char *name)
{
    if (!name)
        return NULL;
    const char *unprefixed = name + (name[0] == 'e');
    if (unprefixed[0] != 'g' || unprefixed[1] != 'l' || unprefixed[2] < 'A' || unprefixed[2] > 'Z')
        return NULL;
    for (size_t i = 0; i < GG_COUNT(hooks); i++) {
        if (strcmp(hooks[i]->name, name) == 0)
            return hooks[i];
    }
    return NULL;
}

gg_function *gg_hook_wrap(struct gg_gl_hook *hook, gg_function *found)
{
    if (found == hook->exported)
        return next_function(hook) ? found : NULL;
    for (size_t i = 0; i < WRAPPER_COUNT; i++) {
        gg_function *existing = NULL;
        if (atomic_compare_exchange_strong(&hook->wrapped[i], &existing, found)) {
            gg_loader_pin(found);
            return hook->wrappers[i];
        }
        if (existing == found || hook->wrappers[i] == found)
            return hook->wrappers[i];
    }
    gg_hook_note_bypass(hook);
    return found;
}

void gg_hook_note_bypass(struct gg_gl_hook *hook)
{
    hook->bypassed = true;
}

bool gg_hook_was_bypassed(const char *name)
{
    for (size_t i = 0; i < GG_COUNT(hooks); i++) {
        if (hooks[i]->bypassed && strncmp(hooks[i]->name, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

gg_function *gg_get_proc_address(gg_function *(*next)(const char *name), const char *name)
{
    gg_function *found = next(name);
    struct gg_gl_hook *hook = found ? gg_hook_find(name) : NULL;
    return hook ? gg_hook_wrap(hook, found) : found;
}

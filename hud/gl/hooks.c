/* The entry points of each hook: an exported function for games that link to OpenGL, and a few
 * wrappers for games that use dlsym or GetProcAddress. Each wrapper is bound to the function that
 * the lookup returned, so other overlays' hooks chain in the same order as without us. */
#include "hud/gl/hooks.h"

#include "common/base/macros.h"
#include "common/protocol/protocol.h"
#include "hud/common/hash.h"
#include "hud/gl/loader.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    WRAPPER_COUNT = 4,
    INDEX_SIZE = 2048,
};

struct gg_gl_hook {
    const char *name;
    gg_function *exported;
    gg_function *wrappers[WRAPPER_COUNT];
    bool is_exported;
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

#define IS_EXPORTED_default true
#define IS_EXPORTED_hidden false

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_WRAPPER(index, result, name, handler, parameters, arguments)                        \
    static result name##_##index parameters                                                        \
    {                                                                                              \
        return handler((result(*) parameters)name##_hook.wrapped[index] GG_FOLLOWED_BY(            \
            arguments, arguments));                                                                \
    }

#define DEFINE_HOOK(symbol_visibility, result, name, handler, parameters, arguments)               \
    static struct gg_gl_hook name##_hook;                                                          \
    __attribute__((visibility(#symbol_visibility))) result name parameters;                        \
    result name parameters                                                                         \
    {                                                                                              \
        gg_function *next = next_function(&name##_hook);                                           \
        return next ? handler((result(*) parameters)next GG_FOLLOWED_BY(arguments, arguments))     \
                    : (result)0;                                                                   \
    }                                                                                              \
    DEFINE_WRAPPER(0, result, name, handler, parameters, arguments)                                \
    DEFINE_WRAPPER(1, result, name, handler, parameters, arguments)                                \
    DEFINE_WRAPPER(2, result, name, handler, parameters, arguments)                                \
    DEFINE_WRAPPER(3, result, name, handler, parameters, arguments)                                \
    static struct gg_gl_hook name##_hook = {                                                       \
        #name, (gg_function *)name,                                                                \
        .wrappers = {(gg_function *)name##_0, (gg_function *)name##_1, (gg_function *)name##_2,    \
                     (gg_function *)name##_3},                                                     \
        .is_exported = IS_EXPORTED_##symbol_visibility};
/* NOLINTEND(bugprone-macro-parentheses) */

GG_GL_HOOKS(DEFINE_HOOK)

#define HOOK_ADDRESS(symbol_visibility, result, name, ...) &name##_hook,
static struct gg_gl_hook *const hooks[] = {GG_GL_HOOKS(HOOK_ADDRESS)};

_Static_assert(2 * GG_COUNT(hooks) < INDEX_SIZE, "the index needs empty entries");

/* A hash table of the hooks, since some games look up thousands of names. */
static struct gg_gl_hook *_Atomic index_by_name[INDEX_SIZE];
static _Atomic uint32_t bypass_count;

/* The entry of `name`, or the empty one where it belongs. */
static struct gg_gl_hook *_Atomic *entry_of(const char *name)
{
    for (size_t i = gg_hash_id(name, strlen(name));; i++) {
        struct gg_gl_hook *_Atomic *entry = &index_by_name[i % INDEX_SIZE];
        const struct gg_gl_hook *hook = *entry;
        if (!hook || strcmp(hook->name, name) == 0)
            return entry;
    }
}

bool gg_hook_tracks_state(void)
{
    static atomic_bool decided, tracks;
    if (!decided) {
        const char *refused = getenv(GG_NO_OVERRIDES_VARIABLE);
        tracks = !(refused && *refused);
        decided = true;
    }
    return tracks;
}

#define PLUS_ONE(...) +1 /* NOLINT(bugprone-macro-parentheses) */

/* Needs no lock: threads that race here all write the same entries. */
static void build_index(void)
{
    static atomic_bool built;
    if (built)
        return;
    const size_t left_out = gg_hook_tracks_state() ? 0 : GG_GL_TRACKED_HOOKS(PLUS_ONE);
    for (size_t i = 0; i < GG_COUNT(hooks) - left_out; i++)
        *entry_of(hooks[i]->name) = hooks[i];
    built = true;
}

struct gg_gl_hook *gg_hook_find(const char *name)
{
    if (!name)
        return NULL;
    const char *unprefixed = name + (name[0] == 'e');
    if (unprefixed[0] != 'g' || unprefixed[1] != 'l' || unprefixed[2] < 'A' || unprefixed[2] > 'Z')
        return NULL;
    build_index();
    return *entry_of(name);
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

bool gg_hook_is_exported(const struct gg_gl_hook *hook)
{
    return hook->is_exported;
}

bool gg_hook_is_wrapper(const struct gg_gl_hook *hook, gg_function *function)
{
    for (size_t i = 0; i < WRAPPER_COUNT; i++) {
        if (hook->wrappers[i] == function)
            return true;
    }
    return false;
}

void gg_hook_note_bypass(struct gg_gl_hook *hook)
{
    if (!atomic_exchange(&hook->bypassed, true))
        bypass_count++;
}

uint32_t gg_hook_bypass_count(void)
{
    return bypass_count;
}

bool gg_hook_was_wrapped(const char *name)
{
    for (size_t i = 0; i < GG_COUNT(hooks); i++) {
        if (hooks[i]->wrapped[0] && strncmp(hooks[i]->name, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

bool gg_hook_was_bypassed(const char *name)
{
    for (size_t i = 0; bypass_count && i < GG_COUNT(hooks); i++) {
        if (hooks[i]->bypassed && strncmp(hooks[i]->name, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

bool gg_hook_is_bypassed(const char *name)
{
    const struct gg_gl_hook *hook = gg_hook_find(name);
    return hook && hook->bypassed;
}

gg_function *gg_get_proc_address(gg_function *(*next)(const char *name), const char *name)
{
    gg_function *found = next(name);
    struct gg_gl_hook *hook = found ? gg_hook_find(name) : NULL;
    return hook ? gg_hook_wrap(hook, found) : found;
}

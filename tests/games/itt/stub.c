#include "tests/games/itt/stub.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct stub_counter {
    const char *nameA;
    void *nameW;
    const char *domainA;
    void *domainW;
    int type;
    long index;
    int extra1;
    void *extra2, *next;
};

struct entry {
    const char *name;
    void *pointer, *initial, *fallback;
    int group;
};

struct global {
    unsigned char magic[8];
    unsigned long words[6];
    pthread_mutex_t mutex;
    void *pointers[3];
    struct entry *entries;
};

static struct stub_calls calls;
static atomic_bool loaded;

#define ENTRY(type, name, parameters) {"__itt_" #name, &calls.name, NULL, NULL, 0},

static void load(void)
{
    static struct entry entries[] = {STUB_CALLS(ENTRY){0}};
    static struct global global = {.magic = {0xed, 0xab, 0xab, 0xec, 0x0d, 0xee, 0xda, 0x30},
                                   .entries = entries};
    const char *path =
        getenv(sizeof(void *) == 8 ? "INTEL_LIBITTNOTIFY64" : "INTEL_LIBITTNOTIFY32");
    void *library = path ? dlopen(path, RTLD_LAZY) : NULL;
    void (*init)(struct global *, int) = library ? dlsym(library, "__itt_api_init") : NULL;
    if (init)
        init(&global, -1);
    loaded = true;
}

const struct stub_calls *stub_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!loaded)
        pthread_once(&once, load);
    return &calls;
}

/* Never freed, as in the real stub. Names are not copied, since tests pass literals before
 * loading. */
static void *keep(const void *record, size_t size)
{
    void *copy = malloc(size);
    if (!copy)
        abort();
    return memcpy(copy, record, size);
}

__itt_domain *__itt_domain_create(const char *name)
{
    static __itt_domain disabled;
    if (loaded)
        return calls.domain_create ? calls.domain_create(name) : &disabled;
    return keep(&(__itt_domain){.flags = 1, .nameA = name}, sizeof(__itt_domain));
}

__itt_string_handle *__itt_string_handle_create(const char *name)
{
    if (loaded)
        return calls.string_handle_create ? calls.string_handle_create(name) : NULL;
    return keep(&(__itt_string_handle){.strA = name}, sizeof(__itt_string_handle));
}

__itt_counter __itt_counter_create_typed(const char *name, const char *domain, int type)
{
    if (loaded)
        return calls.counter_create_typed ? calls.counter_create_typed(name, domain, type) : NULL;
    /* The real stub leaves the spare fields unset. */
    struct stub_counter counter = {
        .nameA = name, .domainA = domain, .type = type, .extra1 = 77, .extra2 = &calls};
    return keep(&counter, sizeof counter);
}

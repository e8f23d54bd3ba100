/* Any thread may call these functions, but a signal handler may not. They preserve errno. A name is
 * copied, and cut to 127 bytes; a program may use 32766 different names. */
#ifndef GPUGAUGE_MARKERS_H
#define GPUGAUGE_MARKERS_H

/* Begins and ends a task on this thread. Tasks nest, and an end closes the innermost. */
static inline void gpugauge_mark_begin(const char *name);
static inline void gpugauge_mark_end(void);
/* An event without duration. */
static inline void gpugauge_mark_instant(const char *name);
/* Sets a named value, which holds until it is set again. */
static inline void gpugauge_mark_counter(const char *name, double value);
/* Names this thread. */
static inline void gpugauge_mark_thread(const char *name);
/* Ends a frame and begins the next. In a program that never presents, these frames are the log's
 * rows. */
static inline void gpugauge_mark_frame(void);

#ifdef __cplusplus
/* A task that lasts as long as this object. */
class gpugauge_mark_scope
{
  public:
    explicit gpugauge_mark_scope(const char *name)
    {
        gpugauge_mark_begin(name);
    }
    ~gpugauge_mark_scope()
    {
        gpugauge_mark_end();
    }
    gpugauge_mark_scope(const gpugauge_mark_scope &) = delete;
    gpugauge_mark_scope &operator=(const gpugauge_mark_scope &) = delete;
};
#endif

/* The rest is private. */

struct gpugauge_mark_calls {
    void (*begin)(const char *name);
    void (*end)(void);
    void (*instant)(const char *name);
    void (*counter)(const char *name, double value);
    void (*thread)(const char *name);
    void (*frame)(void);
};

#if defined(__linux__) && defined(__GNUC__) && !defined(GPUGAUGE_NO_MARKERS)

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Weak and hidden, so that each executable or library has one copy of these variables. */
extern __attribute__((weak, visibility("hidden"))) int gpugauge_mark_absent;
extern __attribute__((weak, visibility("hidden"))) struct gpugauge_mark_calls *gpugauge_mark_found;
int gpugauge_mark_absent;                        /* NOLINT(misc-definitions-in-headers) */
struct gpugauge_mark_calls *gpugauge_mark_found; /* NOLINT(misc-definitions-in-headers) */

/* Weak, because before glibc 2.34 these were in a library of their own. */
static __typeof__(dlopen) gpugauge_mark_dlopen __attribute__((weakref("dlopen")));
static __typeof__(dlsym) gpugauge_mark_dlsym __attribute__((weakref("dlsym")));

__attribute__((cold, noinline, unused)) static struct gpugauge_mark_calls *gpugauge_mark_load(void)
{
    const int saved_errno = errno;
    const char *path = getenv(sizeof(void *) == 8 ? "GPUGAUGE_MARKERS64" : "GPUGAUGE_MARKERS32");
    struct gpugauge_mark_calls *calls = __atomic_load_n(&gpugauge_mark_found, __ATOMIC_ACQUIRE);
    /* A set-uid program must not load a library named by its caller, and a statically linked
     * program must not load a second libc. */
    if (path && *path && !getauxval(AT_SECURE) && getauxval(AT_BASE) && gpugauge_mark_dlopen &&
        gpugauge_mark_dlsym) {
        void *library = gpugauge_mark_dlopen(path, RTLD_NOW);
        void *symbol = library ? gpugauge_mark_dlsym(library, "gpugauge_mark_open_v1") : library;
        struct gpugauge_mark_calls *(*open_calls)(void);
        memcpy(&open_calls, &symbol, sizeof symbol);
        if (open_calls)
            calls = open_calls();
    }
    __atomic_store_n(&gpugauge_mark_found, calls, __ATOMIC_RELEASE);
    __atomic_store_n(&gpugauge_mark_absent, !calls, __ATOMIC_RELAXED);
    errno = saved_errno;
    return calls;
}

#ifdef __cplusplus
}
#endif

#define GPUGAUGE_MARK_CALL(call)                                                                   \
    if (!__builtin_expect(__atomic_load_n(&gpugauge_mark_absent, __ATOMIC_RELAXED), 1)) {          \
        const struct gpugauge_mark_calls *calls =                                                  \
            __atomic_load_n(&gpugauge_mark_found, __ATOMIC_ACQUIRE);                               \
        if (!calls)                                                                                \
            calls = gpugauge_mark_load();                                                          \
        if (calls)                                                                                 \
            calls->call;                                                                           \
    }

#else
#define GPUGAUGE_MARK_CALL(call)
#endif

static inline void gpugauge_mark_begin(const char *name)
{
    (void)name;
    GPUGAUGE_MARK_CALL(begin(name))
}

static inline void gpugauge_mark_end(void)
{
    GPUGAUGE_MARK_CALL(end())
}

static inline void gpugauge_mark_instant(const char *name)
{
    (void)name;
    GPUGAUGE_MARK_CALL(instant(name))
}

static inline void gpugauge_mark_counter(const char *name, double value)
{
    (void)name;
    (void)value;
    GPUGAUGE_MARK_CALL(counter(name, value))
}

static inline void gpugauge_mark_thread(const char *name)
{
    (void)name;
    GPUGAUGE_MARK_CALL(thread(name))
}

static inline void gpugauge_mark_frame(void)
{
    GPUGAUGE_MARK_CALL(frame())
}

#undef GPUGAUGE_MARK_CALL

#endif

/* A stand-in for ittnotify.h and its static stub, which Debian does not package. With REAL_ITTAPI
 * defined, the same programs build against the real ones. It shares no declaration with the
 * collector. As in the real stub, creating a domain, string or counter does not load the
 * collector. */
#pragma once

#ifdef REAL_ITTAPI
#include <ittnotify.h>
#else

typedef struct {
    unsigned long long d1, d2, d3;
} __itt_id;

typedef struct {
    volatile int flags;
    const char *nameA;
    void *nameW;
    int extra1;
    void *extra2, *next;
} __itt_domain;

typedef struct {
    const char *strA;
    void *strW;
    int extra1;
    void *extra2, *next;
} __itt_string_handle;

typedef struct stub_counter *__itt_counter;
typedef unsigned long long __itt_timestamp;

#define __itt_null ((__itt_id){0, 0, 0})
#define __itt_id_make(address, number) ((__itt_id){(unsigned long)(address), number, 0})
#define __itt_timestamp_none (~0ull)
#define __itt_scope_global 1
#define __itt_scope_track 3
#define __itt_metadata_s32 4
#define __itt_metadata_double 8

/* clang-format off */
#define STUB_CALLS(X) \
    X(__itt_domain *, domain_create, (const char *)) \
    X(__itt_string_handle *, string_handle_create, (const char *)) \
    X(__itt_counter, counter_create_typed, (const char *, const char *, int)) \
    X(__itt_timestamp, get_timestamp, (void)) \
    X(void, thread_set_name, (const char *)) \
    X(void, task_begin, (const __itt_domain *, __itt_id, __itt_id, __itt_string_handle *)) \
    X(void, task_end, (const __itt_domain *)) \
    X(void, task_begin_overlapped, (const __itt_domain *, __itt_id, __itt_id, __itt_string_handle *)) \
    X(void, task_end_overlapped, (const __itt_domain *, __itt_id)) \
    X(void, marker, (const __itt_domain *, __itt_id, __itt_string_handle *, int)) \
    X(void, frame_begin_v3, (const __itt_domain *, __itt_id *)) \
    X(void, frame_end_v3, (const __itt_domain *, __itt_id *)) \
    X(void, frame_submit_v3, (const __itt_domain *, __itt_id *, __itt_timestamp, __itt_timestamp)) \
    X(void, counter_set_value, (__itt_counter, void *)) \
    X(void, counter_inc_delta, (__itt_counter, unsigned long long)) \
    X(void, counter_dec, (__itt_counter)) \
    X(void, pause, (void)) \
    X(void, resume, (void))

#define STUB_MEMBER(type, name, parameters) type (*name) parameters; /* NOLINT */
struct stub_calls {
    STUB_CALLS(STUB_MEMBER)
};
/* clang-format on */

/* Loads the collector at the first call. A member is NULL if the collector lacks that function. */
const struct stub_calls *stub_load(void);

__itt_domain *__itt_domain_create(const char *name);
__itt_string_handle *__itt_string_handle_create(const char *name);
__itt_counter __itt_counter_create_typed(const char *name, const char *domain, int type);

#define __itt_counter_create(name, domain) __itt_counter_create_typed(name, domain, 1)
#define __itt_get_timestamp() (stub_load()->get_timestamp ? stub_load()->get_timestamp() : 0)

#define STUB_CALL(name, ...) (stub_load()->name ? stub_load()->name(__VA_ARGS__) : (void)0)
#define STUB_CALL_IN(name, domain, ...)                                                            \
    ((domain)->flags ? STUB_CALL(name, domain, ##__VA_ARGS__) : (void)0)

#define __itt_thread_set_name(...) STUB_CALL(thread_set_name, __VA_ARGS__)
#define __itt_task_begin(...) STUB_CALL_IN(task_begin, __VA_ARGS__)
#define __itt_task_end(...) STUB_CALL_IN(task_end, __VA_ARGS__)
#define __itt_task_begin_overlapped(...) STUB_CALL_IN(task_begin_overlapped, __VA_ARGS__)
#define __itt_task_end_overlapped(...) STUB_CALL_IN(task_end_overlapped, __VA_ARGS__)
#define __itt_marker(...) STUB_CALL_IN(marker, __VA_ARGS__)
#define __itt_frame_begin_v3(...) STUB_CALL_IN(frame_begin_v3, __VA_ARGS__)
#define __itt_frame_end_v3(...) STUB_CALL_IN(frame_end_v3, __VA_ARGS__)
#define __itt_frame_submit_v3(...) STUB_CALL_IN(frame_submit_v3, __VA_ARGS__)
#define __itt_counter_set_value(...) STUB_CALL(counter_set_value, __VA_ARGS__)
#define __itt_counter_inc_delta(...) STUB_CALL(counter_inc_delta, __VA_ARGS__)
#define __itt_counter_dec(...) STUB_CALL(counter_dec, __VA_ARGS__)
#define __itt_pause() STUB_CALL(pause)
#define __itt_resume() STUB_CALL(resume)

#endif

#define TASK_BEGIN(domain, name)                                                                   \
    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create(name))

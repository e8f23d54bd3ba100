/* The structures that ITT's static stub (ittnotify) shares with a collector, up to the last field
 * that we use. Each instrumented binary links its own stub, of any version. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define ITT_MAGIC "\xed\xab\xab\xec\x0d\xee\xda\x30"
#define ITT_NO_TIMESTAMP UINT64_MAX
#define ITT_COLLECT_HOST 1

typedef void itt_function(void);

struct itt_entry {
    const char *name;
    itt_function **pointer;
    itt_function *initial;
    itt_function *fallback;
    int group;
};

/* More fields follow, depending on the stub's version. */
struct itt_global {
    unsigned char magic[8];
    unsigned long major, minor, build;
    long initialized, mutex_initialized, counter;
    pthread_mutex_t mutex;
    void *library;
    void *error_handler;
    const char **library_path;
    const struct itt_entry *entries;
};

/* Until it has loaded the collector, the stub creates the next three structures itself, with the
 * our_* fields set to 0. */

struct itt_domain {
    _Atomic int enabled; /* if the program clears this, the stub drops the domain's calls */
    const char *_Atomic text;
    void *wide_text;
    _Atomic uint32_t our_name_id;
    void *spare;
    void *next;
};

struct itt_string {
    const char *_Atomic text;
    void *wide_text;
    _Atomic uint32_t our_name_id;
    void *spare;
    void *next;
};

struct itt_counter {
    const char *text;
    void *wide_text;
    const char *domain_text;
    void *wide_domain_text;
    int type;
    _Atomic long our_index; /* index plus one; the stub leaves later fields unset */
};

struct itt_id {
    uint64_t words[3];
};

enum itt_scope {
    ITT_SCOPE_GLOBAL = 1,
    ITT_SCOPE_PROCESS = 2,
};

enum itt_type {
    ITT_U64 = 1,
    ITT_S64,
    ITT_U32,
    ITT_S32,
    ITT_U16,
    ITT_S16,
    ITT_FLOAT,
    ITT_DOUBLE,
};

#ifdef __x86_64__
_Static_assert(offsetof(struct itt_global, entries) == 120, "ITT layout");
_Static_assert(sizeof(struct itt_entry) == 40, "ITT layout");
_Static_assert(sizeof(struct itt_domain) == 48, "ITT layout");
_Static_assert(sizeof(struct itt_string) == 40, "ITT layout");
#endif

/* The parts of the games whose stutters have a known cause. main.c has the usage. */
#pragma once

#include "tests/games/truth/helpers.h"
#include "tests/stage/stage.h"

#include <stddef.h>

enum {
    MIN_STALL_MS = 40,
    MAX_STALL_MS = 200,
    MIB = 1 << 20,
};

extern struct stage *stage;

struct plant {
    const char *name;
    const char *cause;
    void (*stall)(int64_t ns); /* NULL if this graphics API or system has no such stall */
    const char *thread;        /* that the evidence must name, or NULL */
    bool reads_disk;
};

/* Call on the main thread, after renderer_init(). The list ends with a NULL name. */
const struct plant *plants_init(const char *main_thread);
/* Undoes a small part of what stalls left behind. Returns false if nothing was left. */
bool plants_tidy(void);

/* A thread that works while `stall` runs, or all the time, and never holds the frame up. */
struct decoy {
    const char *name;
    const char *thread;
    void (*step)(void); /* repeated while the decoy works */
    bool constant;
    bool mimics; /* it works for just as long as the stall */
    bool reads_disk;
};

/* The first is "none", and the last has a NULL name. */
extern const struct decoy decoys[];

struct worker;
/* Starts the decoy's thread. Like worker_start(), but NULL for "none". */
struct worker *decoy_start(const struct decoy *decoy);

/* A thread on one CPU that sleeps until it gets work. It has done one step when this returns. */
struct worker *worker_start(const char *name, unsigned cpu, void (*step)(void));
/* Has the worker repeat its step for that long, and at least once. It must be idle. */
void worker_post(struct worker *worker, int64_t ns);
/* Waits until the worker is idle, and with `cut_short` lets it begin no further step. */
void worker_wait(struct worker *worker, bool cut_short);
bool worker_is_idle(struct worker *worker);

/* What each graphics API loads in the middle of a game. */
extern const struct content {
    void (*init)(void);
    /* Makes new shaders for about that long, and draws with them. */
    void (*compile)(int64_t ns);
    /* Likewise, with shaders that cost most at their first draw. May be NULL. */
    void (*compile_at_draw)(int64_t ns);
    const char *compile_thread; /* NULL for the caller */
    /* Makes one new shader, on any thread. */
    void (*compile_unused)(void);
    void (*allocate)(int64_t ns);
    bool (*free_some)(void); /* false if nothing was left; may be NULL */
    bool acquires;           /* images come from vkAcquireNextImageKHR */
} content;

/* What Linux and Windows do differently. A failure ends the program. */
void system_pin_thread(unsigned cpu);
/* Maps a whole file, shared. */
void *system_map_file(const char *path, size_t size, bool writable);
void system_unmap_file(void *start, size_t size);
/* Pages that nothing has touched. */
void *system_allocate(size_t size);
void system_free(void *start, size_t size);
/* Returns a descriptor for read(). `direct` bypasses the page cache, where the system can. */
int system_open(const char *path, bool direct);
extern const bool system_reads_directly;

/* Reads the next piece of an evicted file, far enough from the last that none was read ahead. */
void read_next_piece(int file, unsigned *pieces_read);

/* Clocks, threads and loads for the games in this folder, on Linux and Windows. */
#pragma once

#include "tests/games/truth/renderer.h"

#include <semaphore.h>
#include <stdint.h>

#ifdef _WIN32
#include "tests/games/truth/windows/system.h"
#else
#define name_this_thread(name) prctl(PR_SET_NAME, name)
#include <sys/prctl.h>
#endif

enum {
    MILLISECOND = 1000000,
    SECOND = 1000000000,
};

int64_t now_ns(void);
void sleep_ns(int64_t ns);
/* Uses that much CPU time. */
void spin_for(int64_t ns);
void wait_for(sem_t *semaphore);
/* Draws, to find how many layers keep the GPU busy for that long. */
unsigned layers_that_take(int64_t wanted_ns);

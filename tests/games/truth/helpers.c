#include "tests/games/truth/helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_SPIN_STEP_NS = 100000,
    CALIBRATION_RUNS = 3,
};

void require(bool succeeded, const char *what)
{
    if (succeeded)
        return;
    fprintf(stderr, "failed: %s\n", what);
    exit(EXIT_FAILURE);
}

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

void sleep_ns(int64_t ns)
{
    if (ns <= 0)
        return;
#ifdef _WIN32
    /* MinGW's nanosleep is a timed wait for an event, not a sleep. */
    Sleep((DWORD)((ns + MILLISECOND - 1) / MILLISECOND));
#else
    nanosleep(&(struct timespec){ns / SECOND, (long)(ns % SECOND)}, NULL);
#endif
}

/* Wine's thread clock ticks only every 10 ms. So CPU time is summed from the wall clock, leaving
 * out long steps, in which the thread was preempted. */
void spin_for(int64_t ns)
{
    for (int64_t spun = 0, before = now_ns(); spun < ns;) {
        int64_t step = now_ns() - before;
        before += step;
        if (step < MAX_SPIN_STEP_NS)
            spun += step;
    }
}

void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

/* The shortest of a few runs, because other programs and the shader compiler only add time. */
static int64_t time_layers_ns(unsigned layers)
{
    int64_t shortest = INT64_MAX;
    for (int run = 0; run < CALIBRATION_RUNS; run++) {
        int64_t start = now_ns();
        renderer_draw(layers);
        renderer_set_fence();
        renderer_wait_for_fence();
        int64_t took = now_ns() - start;
        shortest = took < shortest ? took : shortest;
    }
    return shortest;
}

/* It compares two loads, so that the fixed cost of submitting and waking cancels. */
unsigned layers_that_take(int64_t wanted_ns)
{
    const int64_t fixed_ns = time_layers_ns(1);
    for (unsigned layers = 16; layers < MAX_LAYERS; layers *= 3) {
        int64_t ns = time_layers_ns(1 + layers) - fixed_ns;
        if (ns > 0 && ns >= wanted_ns / 3) {
            int64_t needed = layers * wanted_ns / ns + 4;
            return needed < MAX_LAYERS ? (unsigned)needed : MAX_LAYERS;
        }
    }
    return MAX_LAYERS;
}

/* Games whose limit is known. They are truth-vulkan and truth-opengl, and for Wine truth-d3d9.exe,
 * truth-d3d11.exe and truth-d3d12.exe.
 *
 * usage: truth-API SCENARIO [--frames N] [--ms N] [--side N] [-ANYTHING...]
 *
 *   SCENARIO     limit  in each frame
 *   spin         cpu    the main thread spins for --ms of CPU time
 *   worker       cpu    the thread "physics-simulation" does, and the main thread waits for it
 *   sleep        wait   the main thread sleeps until the frame has lasted --ms
 *   gpu          gpu    shaders run for about --ms
 *   gpu-waiter   gpu    likewise, and the main thread waits for "fence-waiter", which waits for
 *                       the GPU
 *   compiler     wait   as sleep, beside a thread "dxvk-shader-l" that always spins
 *   background   wait   as sleep, beside a thread "asset-streamer" that always spins
 *   flush-sleep  wait   a little drawing is submitted before and after a sleep of --ms
 *
 * --frames is 100 by default, and 0 is for ever. --ms is 30. --side, of the window, is 64 pixels.
 * Arguments with one dash, such as -nosplash, are ignored. */
#include "tests/games/truth/renderer.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include "tests/games/truth/windows/system.h"
#else
#define name_this_thread(name) prctl(PR_SET_NAME, name)
#include <sys/prctl.h>
#endif

enum {
    MILLISECOND = 1000000,
    SECOND = 1000000000,
    MAX_SPIN_STEP_NS = 100000,
    CALIBRATION_RUNS = 3,
};

struct scenario {
    const char *name;
    void (*frame)(void);
    bool loads_gpu;
    const char *thread_name;
    void (*thread_step)(void); /* the second thread repeats this */
};

static long frames = 100, planted_ms = 30, side = LAYER_SIDE;
static unsigned heavy_layers;
static sem_t job_posted, job_done;

void require(bool succeeded, const char *what)
{
    if (succeeded)
        return;
    fprintf(stderr, "failed: %s\n", what);
    exit(EXIT_FAILURE);
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

static int64_t planted_ns(void)
{
    return (int64_t)planted_ms * MILLISECOND;
}

static void sleep_ns(int64_t ns)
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
static void spin_for(int64_t ns)
{
    for (int64_t spun = 0, before = now_ns(); spun < ns;) {
        int64_t step = now_ns() - before;
        before += step;
        if (step < MAX_SPIN_STEP_NS)
            spun += step;
    }
}

static void spin(void)
{
    spin_for(planted_ns());
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void serve_job(void (*job)(void))
{
    wait_for(&job_posted);
    job();
    sem_post(&job_done);
}

static void spin_on_request(void)
{
    serve_job(spin);
}

static void wait_for_fence_on_request(void)
{
    serve_job(renderer_wait_for_fence);
}

static void run_job(void)
{
    sem_post(&job_posted);
    wait_for(&job_done);
}

static void spin_frame(void)
{
    spin();
    renderer_draw(1);
}

static void worker_frame(void)
{
    run_job();
    renderer_draw(1);
}

static void capped_frame(void)
{
    static int64_t last_ns;
    spin_for(MILLISECOND); /* the game's logic */
    sleep_ns(last_ns + planted_ns() - now_ns());
    last_ns = now_ns();
    renderer_draw(1);
}

static void gpu_frame(void)
{
    renderer_draw(heavy_layers);
}

/* A quarter of the work is queued behind the fence, so the GPU stays busy while threads wake. */
static void gpu_waiter_frame(void)
{
    renderer_draw(heavy_layers - heavy_layers / 4);
    renderer_set_fence();
    renderer_draw(heavy_layers / 4);
    run_job();
}

static void flush_sleep_frame(void)
{
    renderer_draw(1);
    sleep_ns(planted_ns());
    renderer_draw(1);
}

static const struct scenario scenarios[] = {
    {"spin", spin_frame, false, NULL, NULL},
    {"worker", worker_frame, false, "physics-simulation", spin_on_request},
    {"sleep", capped_frame, false, NULL, NULL},
    {"gpu", gpu_frame, true, NULL, NULL},
    {"gpu-waiter", gpu_waiter_frame, true, "fence-waiter", wait_for_fence_on_request},
    {"compiler", capped_frame, false, "dxvk-shader-l", spin},
    {"background", capped_frame, false, "asset-streamer", spin},
    {"flush-sleep", flush_sleep_frame, false, NULL, NULL},
};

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

/* Returns how many layers take --ms to draw. It compares two loads, so that the fixed cost of
 * submitting and waking cancels. */
static unsigned calibrate(void)
{
    const int64_t fixed_ns = time_layers_ns(1);
    for (unsigned layers = 16; layers < MAX_LAYERS; layers *= 3) {
        int64_t ns = time_layers_ns(1 + layers) - fixed_ns;
        if (ns >= planted_ns() / 3) {
            int64_t needed = layers * planted_ns() / ns + 4;
            return needed < MAX_LAYERS ? (unsigned)needed : MAX_LAYERS;
        }
    }
    return MAX_LAYERS;
}

static void *run_second_thread(void *argument)
{
    const struct scenario *scenario = argument;
    name_this_thread(scenario->thread_name);
    for (;;)
        scenario->thread_step();
    return NULL;
}

static const struct scenario *parse_arguments(char **arguments)
{
    const struct scenario *chosen = NULL;
    for (const char *word; (word = *arguments++);) {
        long *number = strcmp(word, "--frames") == 0 ? &frames
                       : strcmp(word, "--ms") == 0   ? &planted_ms
                       : strcmp(word, "--side") == 0 ? &side
                                                     : NULL;
        bool known = word[0] == '-' && word[1] != '-';
        if (number && *arguments) {
            *number = strtol(*arguments++, NULL, 10);
            known = true;
        }
        for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
            if (strcmp(word, scenarios[i].name) == 0) {
                chosen = &scenarios[i];
                known = true;
            }
        }
        require(known, word);
    }
    require(chosen && planted_ms > 0 && side >= LAYER_SIDE,
            "usage: truth-API SCENARIO [--frames N] [--ms N] [--side N]");
    return chosen;
}

int main(int argc, char **argv)
{
    (void)argc;
    const struct scenario *scenario = parse_arguments(argv + 1);
    renderer_init((unsigned)side);
    sem_init(&job_posted, 0, 0);
    sem_init(&job_done, 0, 0);
    renderer_begin_frame();
    if (scenario->loads_gpu)
        heavy_layers = calibrate();
    pthread_t thread;
    if (scenario->thread_step)
        require(!pthread_create(&thread, NULL, run_second_thread, (void *)scenario), "a thread");

    const int64_t start_ns = now_ns();
    for (long frame = 1;; frame++) {
        scenario->frame();
        renderer_present();
        if (frame == frames)
            break;
        renderer_begin_frame();
    }
    printf("%ld frames of %.1f ms\n", frames,
           (double)(now_ns() - start_ns) / MILLISECOND / (double)frames);
    fflush(stdout);
    /* Drivers must be idle when the process exits. */
    renderer_set_fence();
    renderer_wait_for_fence();
    return EXIT_SUCCESS;
}

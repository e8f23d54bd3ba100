/* Games whose limit is known. They are truth-vulkan and truth-opengl, and for Wine truth-d3d9.exe,
 * truth-d3d11.exe and truth-d3d12.exe.
 *
 * usage: truth-API SCENARIO [--frames N] [--ms N] [--side N] [-ANYTHING...]
 *
 *   SCENARIO     limit  in each frame
 *   spin         cpu    the main thread spins for --ms of CPU time
 *   worker       cpu    the thread "physics-simulation" does, and the main thread waits for it
 *   sleep        wait   the main thread sleeps until the frame has lasted --ms
 *   gpu          gpu    shaders run for about --ms, or longer
 *   gpu-waiter   gpu    likewise, and the main thread waits for "fence-waiter", which waits for
 *                       the GPU
 *   compiler     wait   as sleep, beside a thread "dxvk-shader-l" that always spins
 *   background   wait   as sleep, beside a thread "asset-streamer" that always spins
 *   flush-sleep  wait   a little drawing is submitted before and after a sleep of --ms
 *
 * --frames is 100 by default, and 0 is for ever. --ms is 30. --side, of the window, is 64 pixels.
 * Arguments with one dash, such as -nosplash, are ignored. */
#include "tests/games/truth/helpers.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TOP_UP_FRAMES = 5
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

static int64_t planted_ns(void)
{
    return (int64_t)planted_ms * MILLISECOND;
}

static void spin(void)
{
    spin_for(planted_ns());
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

/* A load that was calibrated while the machine was slow is too light afterwards. So layers are
 * added whenever the last few frames were shorter than planted. */
static void top_up_load(long frame)
{
    static int64_t since_ns;
    if (frame % TOP_UP_FRAMES)
        return;
    const int64_t took_ns = now_ns() - since_ns, wanted_ns = TOP_UP_FRAMES * planted_ns();
    since_ns += took_ns;
    /* The first frames only fill the queue. */
    if (frame <= 2 * TOP_UP_FRAMES || took_ns >= wanted_ns)
        return;
    const int64_t needed = heavy_layers * wanted_ns / took_ns;
    heavy_layers = needed < MAX_LAYERS ? (unsigned)needed : MAX_LAYERS;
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
        heavy_layers = layers_that_take(planted_ns());
    pthread_t thread;
    if (scenario->thread_step)
        require(!pthread_create(&thread, NULL, run_second_thread, (void *)scenario), "a thread");

    const int64_t start_ns = now_ns();
    for (long frame = 1;; frame++) {
        scenario->frame();
        renderer_present();
        if (frame == frames)
            break;
        if (scenario->loads_gpu)
            top_up_load(frame);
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

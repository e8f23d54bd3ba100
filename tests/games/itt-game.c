/* A Vulkan game instrumented with ITT, in the domain "game". At the end it prints "N presents".
 *
 * In each frame the thread "main" runs the tasks "update", "draw" and "present", and sets the
 * counter "entities" to 1000 plus the frame's number. Within "update", the threads "worker 0" to
 * "worker 2" each run the task "physics". Frame 2 waits, in the task "compile shaders", for a child
 * that marks tasks but no frames. Frames count from 0, as in the log.
 *
 *   --frames N       (default 60)
 *   --frame-ms MS    each frame sleeps this long (default 4)
 *   --slow FRAME:MS  in that frame "worker 1" spends this long in the task "load texture", within
 *                    its "physics", after the instant "cache miss" (default 30:500; 0:0 is none)
 *   --crash          aborts at the end of that task's time, with the task still open
 *   --loading N      marks N frames, 20 ms long, before it has a device
 *   --flood N        each worker also runs N empty tasks, "particle", in each frame
 */
#include "tests/games/itt/stub.h"
#include "tests/games/vk/window.h"

#include <getopt.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WORKER_COUNT 3u
#define COMPILING_FRAME 2u

static struct {
    unsigned frames, frame_ms, slow_frame, slow_ms, loading, flood;
    bool crash;
} options = {.frames = 60, .frame_ms = 4, .slow_frame = 30, .slow_ms = 500};

static __itt_domain *domain;
static pthread_barrier_t start, finish;

static void sleep_ms(unsigned milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

static void load_texture(void)
{
    __itt_marker(domain, __itt_null, __itt_string_handle_create("cache miss"), __itt_scope_track);
    TASK_BEGIN(domain, "load texture");
    sleep_ms(options.slow_ms);
    if (options.crash)
        abort();
    __itt_task_end(domain);
}

static void *work(void *argument)
{
    const unsigned number = (unsigned)(uintptr_t)argument;
    char name[32];
    snprintf(name, sizeof name, "worker %u", number);
    __itt_thread_set_name(name);
    __itt_string_handle *particle = __itt_string_handle_create("particle");
    for (unsigned frame = 0; frame < options.frames; frame++) {
        pthread_barrier_wait(&start);
        TASK_BEGIN(domain, "physics");
        if (number == 1 && frame == options.slow_frame && options.slow_ms)
            load_texture();
        for (unsigned i = 0; i < options.flood; i++) {
            __itt_task_begin(domain, __itt_null, __itt_null, particle);
            __itt_task_end(domain);
        }
        sleep_ms(options.frame_ms);
        __itt_task_end(domain);
        pthread_barrier_wait(&finish);
    }
    return NULL;
}

static int be_compiler(void)
{
    __itt_domain *own = __itt_domain_create("compiler");
    TASK_BEGIN(own, "optimize");
    __itt_task_end(own);
    return EXIT_SUCCESS;
}

static void compile_shaders(void)
{
    char *arguments[] = {"shader-compiler", "--compile", NULL};
    pid_t child;
    int status;
    TASK_BEGIN(domain, "compile shaders");
    if (posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0)
        fail("the compiler failed");
    __itt_task_end(domain);
}

static void play_frame(struct window *window, __itt_counter entities, unsigned frame)
{
    __itt_frame_begin_v3(domain, NULL);
    if (frame == COMPILING_FRAME)
        compile_shaders();
    TASK_BEGIN(domain, "update");
    pthread_barrier_wait(&start);
    pthread_barrier_wait(&finish);
    __itt_task_end(domain);
    __itt_counter_set_value(entities, &(uint64_t){1000 + frame});
    TASK_BEGIN(domain, "draw");
    window_draw(window);
    __itt_task_end(domain);
    TASK_BEGIN(domain, "present");
    windows_present(window, 1);
    __itt_task_end(domain);
    __itt_frame_end_v3(domain, NULL);
}

static void parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"frames", 1, NULL, 'n'},
                                          {"frame-ms", 1, NULL, 'm'},
                                          {"slow", 1, NULL, 's'},
                                          {"crash", 0, NULL, 'c'},
                                          {"flood", 1, NULL, 'f'},
                                          {"loading", 1, NULL, 'l'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        char *rest = NULL;
        unsigned number = optarg ? (unsigned)strtoul(optarg, &rest, 10) : 0;
        if (option == 'n')
            options.frames = number;
        else if (option == 'm')
            options.frame_ms = number;
        else if (option == 'f')
            options.flood = number;
        else if (option == 'l')
            options.loading = number;
        else if (option == 'c')
            options.crash = true;
        else if (option == 's' && rest && *rest == ':')
            options.slow_frame = number, options.slow_ms = (unsigned)strtoul(rest + 1, NULL, 10);
        else
            fail("see the top of itt-game.c for the options");
    }
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--compile") == 0)
        return be_compiler();
    parse_options(argc, argv);
    /* Before the collector loads, and before there is a device. */
    domain = __itt_domain_create("game");
    __itt_counter entities = __itt_counter_create("entities", "game");

    pthread_t workers[WORKER_COUNT];
    pthread_barrier_init(&start, NULL, WORKER_COUNT + 1);
    pthread_barrier_init(&finish, NULL, WORKER_COUNT + 1);
    __itt_thread_set_name("main");
    for (uintptr_t i = 0; i < WORKER_COUNT; i++)
        pthread_create(&workers[i], NULL, work, (void *)i);

    for (unsigned frame = 0; frame < options.loading; frame++) {
        __itt_frame_begin_v3(domain, NULL);
        sleep_ms(20);
        __itt_frame_end_v3(domain, NULL);
    }

    static struct gpu gpu;
    static struct window window;
    TASK_BEGIN(domain, "start up");
    gpu_init(&gpu);
    window_init(&window, &gpu, (struct window_settings){.size = {160, 120}, .colour = 0x336699});
    __itt_task_end(domain);

    for (unsigned frame = 0; frame < options.frames; frame++)
        play_frame(&window, entities, frame);
    for (size_t i = 0; i < WORKER_COUNT; i++)
        pthread_join(workers[i], NULL);
    printf("%u presents\n", options.frames);
    window_finish(&window);
    gpu_finish(&gpu);
    return EXIT_SUCCESS;
}

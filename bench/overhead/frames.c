#include "bench/overhead/frames.h"

#include "bench/overhead/threads.h"
#include "common/base/macros.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define WARM_UP_NS GG_SECOND
#define MAX_FRAMES 1000000

static uint64_t entered_ns, in_driver_ns;

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now;
    if (clock_gettime(clock, &now) < 0) {
        perror("clock_gettime");
        exit(EXIT_FAILURE);
    }
    return (uint64_t)now.tv_sec * GG_SECOND + (uint64_t)now.tv_nsec;
}

static uint64_t cpu_ns_of(pid_t pid)
{
    clockid_t clock;
    if (clock_getcpuclockid(pid, &clock) != 0) {
        fprintf(stderr, "cannot read the CPU time of process %d\n", pid);
        exit(EXIT_FAILURE);
    }
    return read_ns(clock);
}

void frames_enter_driver(void)
{
    entered_ns = read_ns(CLOCK_THREAD_CPUTIME_ID);
}

void frames_leave_driver(void)
{
    in_driver_ns += read_ns(CLOCK_THREAD_CPUTIME_ID) - entered_ns;
}

/* Returns the frame's time, without the pause after it. */
static uint64_t play(void (*draw)(void), uint64_t period_ns)
{
    const uint64_t begin_ns = read_ns(CLOCK_MONOTONIC), due_ns = begin_ns + period_ns;
    in_driver_ns = 0;
    threads_post_jobs();
    draw();
    const uint64_t taken_ns = read_ns(CLOCK_MONOTONIC) - begin_ns;
    const struct timespec due = {(time_t)(due_ns / GG_SECOND), (long)(due_ns % GG_SECOND)};
    if (period_ns)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    return taken_ns;
}

static void warm_up(void (*draw)(void), uint64_t period_ns, uint64_t launch_ns)
{
    draw();
    printf("first_ms %f\n", (double)(read_ns(CLOCK_REALTIME) - launch_ns) / 1e6);
    /* Work that an overlay puts off until after the first frame shows here. */
    uint64_t longest_ns = 0;
    for (uint64_t end_ns = read_ns(CLOCK_MONOTONIC) + WARM_UP_NS;
         read_ns(CLOCK_MONOTONIC) < end_ns;) {
        const uint64_t taken_ns = play(draw, period_ns);
        longest_ns = GG_MAX(longest_ns, taken_ns);
    }
    printf("longest_ms %f\n", (double)longest_ns / 1e6);
}

static void measure(void (*draw)(void), uint64_t period_ns, uint64_t length_ns, pid_t server)
{
    static uint32_t thread_ns[MAX_FRAMES];
    /* The parent is gpugauge, or else a shell that only waits. */
    const pid_t parent = getppid();
    const uint64_t parent_before_ns = cpu_ns_of(parent);
    const uint64_t rest_before_ns = cpu_ns_of(0) + cpu_ns_of(server);
    const uint64_t begin_ns = read_ns(CLOCK_MONOTONIC);
    uint64_t taken_ns;
    size_t count = 0;
    do {
        play(draw, period_ns);
        thread_ns[count++] = (uint32_t)in_driver_ns;
        taken_ns = read_ns(CLOCK_MONOTONIC) - begin_ns;
    } while (taken_ns < length_ns && count < MAX_FRAMES);
    const uint64_t parent_ns = cpu_ns_of(parent) - parent_before_ns;
    const uint64_t all_ns = cpu_ns_of(0) + cpu_ns_of(server) - rest_before_ns + parent_ns;

    printf("all_us %f\n", (double)all_ns / 1e3 / (double)count);
    printf("parent_pct %f\n", 100 * (double)parent_ns / (double)taken_ns);
    printf("fps %f\n", 1e9 * (double)count / (double)taken_ns);
    for (size_t i = 0; i < count; i++)
        printf("thread_us %.2f\n", thread_ns[i] / 1e3);
}

int frames_run(int argc, char **argv, void (*draw)(void))
{
    if (argc != 6) {
        fprintf(stderr, "usage: %s SECONDS FPS LAUNCH_TIME X_SERVER_PID THREADS\n", argv[0]);
        return EXIT_FAILURE;
    }
    const uint64_t fps = strtoull(argv[2], NULL, 10), period_ns = fps ? GG_SECOND / fps : 0;
    threads_start((unsigned)strtoul(argv[5], NULL, 10));
    warm_up(draw, period_ns, strtoull(argv[3], NULL, 10) * GG_MICROSECOND);
    measure(draw, period_ns, (uint64_t)(strtod(argv[1], NULL) * 1e9),
            (pid_t)strtol(argv[4], NULL, 10));
    return EXIT_SUCCESS;
}

#include "bench/overhead/threads.h"

#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    JOB_THREADS = 12,
    WORK_STEPS = 50000, /* some 100 us */
};

static sem_t jobs[JOB_THREADS];
static unsigned job_threads;

/* Job threads come first. The last kind fills up the count. */
static const struct kind {
    const char *name;
    unsigned count;
    unsigned sleep_us;
} kinds[] = {
    {"audio-mixer", 1, 5000},
    {"network", 3, 30000},
    {"housekeeping", 8, 500000},
    {"idle-pool", ~0U, 600000000},
};

static void work(void)
{
    for (volatile unsigned step = 0; step < WORK_STEPS; step++)
        continue;
}

static void *serve_jobs(void *semaphore)
{
    prctl(PR_SET_NAME, "job-worker");
    while (sem_wait(semaphore) == 0)
        work();
    return NULL;
}

static void *wake_by_timer(void *argument)
{
    const struct kind *kind = argument;
    prctl(PR_SET_NAME, kind->name);
    while (usleep(kind->sleep_us) == 0)
        work();
    return NULL;
}

static void start(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
}

void threads_start(unsigned count)
{
    for (; count && job_threads < JOB_THREADS; count--, job_threads++) {
        sem_init(&jobs[job_threads], 0, 0);
        start(serve_jobs, &jobs[job_threads]);
    }
    for (const struct kind *kind = kinds; count; kind++) {
        for (unsigned i = 0; count && i < kind->count; i++, count--)
            start(wake_by_timer, (void *)kind);
    }
}

void threads_post_jobs(void)
{
    for (unsigned i = 0; i < job_threads; i++)
        sem_post(&jobs[i]);
}

#include "tests/games/truth/stalls/stalls.h"

#include <pthread.h>
#include <stdlib.h>

struct worker {
    const char *name;
    unsigned cpu;
    void (*step)(void);
    _Atomic int64_t end_ns;
    sem_t posted, done;
    bool busy; /* as far as the main thread knows */
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    name_this_thread(worker->name);
    system_pin_thread(worker->cpu);
    for (;;) {
        wait_for(&worker->posted);
        do
            worker->step();
        while (now_ns() < worker->end_ns);
        sem_post(&worker->done);
    }
    return NULL;
}

struct worker *worker_start(const char *name, unsigned cpu, void (*step)(void))
{
    struct worker *worker = malloc(sizeof *worker);
    require(worker, "malloc");
    *worker = (struct worker){.name = name, .cpu = cpu, .step = step};
    sem_init(&worker->posted, 0, 0);
    sem_init(&worker->done, 0, 0);
    pthread_t thread;
    require(!pthread_create(&thread, NULL, work, worker), "a thread");
    worker_post(worker, 0);
    worker_wait(worker, false);
    return worker;
}

void worker_post(struct worker *worker, int64_t ns)
{
    worker->end_ns = now_ns() + ns;
    worker->busy = true;
    sem_post(&worker->posted);
}

void worker_wait(struct worker *worker, bool cut_short)
{
    if (cut_short)
        worker->end_ns = 0;
    if (worker->busy)
        wait_for(&worker->done);
    worker->busy = false;
}

bool worker_is_idle(struct worker *worker)
{
    if (worker->busy && sem_trywait(&worker->done) == 0)
        worker->busy = false;
    return !worker->busy;
}

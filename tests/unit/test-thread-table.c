/* What /proc shows of real threads of this process. */
#include "monitor/frames/thread-table.h"
#include "tests/support/test.h"

#include <gpugauge.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

enum {
    FRAMES_PER_SCAN = 20
};

struct worker {
    pthread_t thread;
    sem_t posted, done;
    pid_t tid;
    _Atomic bool ends;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    worker->tid = gettid();
    while (!worker->ends) {
        sem_post(&worker->done);
        sem_wait(&worker->posted);
    }
    return NULL;
}

static void start(struct worker *worker)
{
    sem_init(&worker->posted, 0, 0);
    sem_init(&worker->done, 0, 0);
    REQUIRE(pthread_create(&worker->thread, NULL, work, worker) == 0);
    sem_wait(&worker->done);
}

static void wake(struct worker *worker)
{
    usleep(1000); /* until it sleeps, so that this costs it a run */
    sem_post(&worker->posted);
    sem_wait(&worker->done);
}

static double stop(struct worker *worker, const struct gg_thread_table *table)
{
    worker->ends = true;
    sem_post(&worker->posted);
    pthread_join(worker->thread, NULL);
    const struct gg_thread *thread = gg_thread_by_tid(table, worker->tid);
    REQUIRE(thread);
    const struct gg_frame frame = {.begin_ns = table->scanned_ns, .end_ns = table->scanned_ns + 1};
    return gg_thread_activity(table, thread, &frame).runs_per_frame;
}

TIMED_TEST(a_worker_of_each_frame_is_told_from_an_occasional_one)
{
    static struct worker steady, occasional;
    start(&steady);
    start(&occasional);
    struct gg_thread_table table = {.pid = getpid()};
    for (unsigned scan = 0; scan < GG_KEPT_SCANS + 3; scan++) {
        for (int i = 0; i < FRAMES_PER_SCAN; i++, table.frame_count++)
            wake(&steady);
        wake(&occasional);
        gg_thread_table_scan(&table, gpugauge_now_ns());
    }
    const double steady_runs = stop(&steady, &table), occasional_runs = stop(&occasional, &table);
    CHECK_THAT(steady_runs >= 0.9 && steady_runs < 3, "%g runs a frame", steady_runs);
    CHECK_THAT(occasional_runs > 0 && occasional_runs < 0.2, "%g runs a frame", occasional_runs);
    gg_thread_table_finish(&table);
}

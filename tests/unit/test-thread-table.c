/* What /proc shows of real threads of this process. */
#include "monitor/causes/sleepers.h"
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

static void start(struct worker *worker, void *(*function)(void *))
{
    sem_init(&worker->posted, 0, 0);
    sem_init(&worker->done, 0, 0);
    REQUIRE(pthread_create(&worker->thread, NULL, function, worker) == 0);
    sem_wait(&worker->done);
}

static void wake(struct worker *worker)
{
    usleep(1000); /* until it sleeps, so that this costs it a run */
    sem_post(&worker->posted);
    sem_wait(&worker->done);
}

static void stop(struct worker *worker)
{
    worker->ends = true;
    sem_post(&worker->posted);
    pthread_join(worker->thread, NULL);
}

static struct gg_thread_activity activity_of(const struct worker *worker,
                                             const struct gg_thread_table *table)
{
    const struct gg_thread *thread = gg_thread_by_tid(table, worker->tid);
    REQUIRE(thread);
    const struct gg_frame frame = {.begin_ns = table->scanned_ns, .end_ns = table->scanned_ns + 1};
    return gg_thread_activity(table, thread, &frame);
}

TIMED_TEST(a_worker_of_each_frame_is_told_from_an_occasional_one)
{
    static struct worker steady, occasional;
    start(&steady, work);
    start(&occasional, work);
    struct gg_thread_table table = {.pid = getpid()};
    for (unsigned scan = 0; scan < GG_KEPT_SCANS + 3; scan++) {
        for (int i = 0; i < FRAMES_PER_SCAN; i++, table.frame_count++)
            wake(&steady);
        if (scan % 3 == 0)
            wake(&occasional);
        gg_thread_table_scan(&table, gpugauge_now_ns());
    }
    stop(&steady);
    stop(&occasional);
    const double steady_runs = activity_of(&steady, &table).runs_per_frame;
    const double occasional_runs = activity_of(&occasional, &table).runs_per_frame;
    CHECK_THAT(steady_runs >= 0.9 && steady_runs < 3, "%g runs a frame", steady_runs);
    CHECK_THAT(occasional_runs > 0 && occasional_runs < 0.2, "%g runs a frame", occasional_runs);
    CHECK(!activity_of(&steady, &table).sat_out_frames);
    CHECK(activity_of(&occasional, &table).sat_out_frames);
    gg_thread_table_finish(&table);
}

static void *spin_then_sleep(void *argument)
{
    struct worker *worker = argument;
    worker->tid = gettid();
    sem_post(&worker->done);
    while (!worker->ends)
        continue;
    sem_wait(&worker->posted);
    return NULL;
}

/* Scans after 300 ms, but claims that `window_ms` passed. A short window shows a spinning thread as
 * fully busy on any machine, and a long one shows it as if its CPU had been stolen. */
static void scan_with_window(struct gg_threads *threads, uint64_t window_ms)
{
    test_sleep_ms(300);
    gg_threads_update(threads, (uint32_t)getpid(),
                      gg_threads_table(threads)->scanned_ns + window_ms * GG_MILLISECOND);
}

static bool runs_freely_in_window(struct gg_threads *threads, const struct worker *worker,
                                  uint64_t window_ms)
{
    scan_with_window(threads, window_ms);
    return gg_thread_by_tid(gg_threads_table(threads), worker->tid)->runs_freely;
}

TIMED_TEST(a_spinning_thread_runs_freely_until_it_blocks)
{
    static struct worker spinner;
    start(&spinner, spin_then_sleep);
    struct gg_threads *threads = gg_threads_create(getpid());
    runs_freely_in_window(threads, &spinner, 100); /* counts the waits of its start */
    CHECK(runs_freely_in_window(threads, &spinner, 100));
    CHECK(runs_freely_in_window(threads, &spinner, 10000));
    spinner.ends = true;
    CHECK(!runs_freely_in_window(threads, &spinner, 10000));
    CHECK(!runs_freely_in_window(threads, &spinner, 10000));
    stop(&spinner);
    gg_threads_destroy(threads);
}

TIMED_TEST(the_rasterisers_load_outlives_its_threads)
{
    static struct worker spinner;
    start(&spinner, spin_then_sleep);
    pthread_setname_np(spinner.thread, "llvmpipe-0");
    struct gg_threads *threads = gg_threads_create(getpid());
    scan_with_window(threads, 100);
    CHECK(gg_threads_rasteriser(threads)->total_share > 0.5);
    stop(&spinner);
    scan_with_window(threads, 100);
    CHECK(gg_threads_rasteriser(threads)->total_share > 0.5);
    gg_threads_destroy(threads);
}

TIMED_TEST(a_background_thread_that_wakes_in_a_wait_may_have_held_the_lock)
{
    static struct worker loader;
    static struct gg_sleepers sleepers;
    start(&loader, work);
    pthread_setname_np(loader.thread, "sound-loader");
    struct gg_threads *threads = gg_threads_create(getpid());
    const struct gg_thread_table *table = gg_threads_table(threads);
    const struct gg_thread found = *gg_thread_by_tid(table, loader.tid);
    CHECK(found.in_background);
    gg_sleepers_note(&sleepers, threads);
    wake(&loader);
    usleep(1000); /* until it sleeps, when its time is booked */
    /* This thread has run too, and is no suspect. */
    for (size_t i = 0; i < sleepers.count; i++) {
        if (sleepers.items[i].id == gg_threads_main(threads)->id)
            sleepers.items[i] = sleepers.items[--sleepers.count];
    }
    const struct gg_frame frame = {.end_ns = gpugauge_now_ns() + GG_SECOND};
    CHECK_EQUAL(gg_sleepers_find_woken(&sleepers, threads, &frame), found.id);
    stop(&loader);
    gg_threads_destroy(threads);
}

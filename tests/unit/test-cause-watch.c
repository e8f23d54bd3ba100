/* How samples of a thread's counters are shared out among frames. */
#include "monitor/causes/watch.h"
#include "tests/support/test.h"

#include <math.h>

static void add_sample(struct gg_watch *watch, uint64_t time_ms, double faults)
{
    watch->samples[watch->count++ % GG_WATCH_SAMPLES] = (struct gg_watch_sample){
        .time_ns = time_ms * GG_MILLISECOND, .totals[GG_MAJOR_FAULTS] = faults};
}

static double faults_in(struct gg_watch *watch, uint64_t begin_ms, uint64_t end_ms, bool is_stutter)
{
    const struct gg_frame frame = {.begin_ns = begin_ms * GG_MILLISECOND,
                                   .end_ns = end_ms * GG_MILLISECOND,
                                   .frame_ms = (double)(end_ms - begin_ms)};
    struct gg_own_thread thread;
    return gg_watch_measure(watch, &frame, is_stutter, 1, &thread) ? thread.used[GG_MAJOR_FAULTS]
                                                                   : NAN;
}

TEST(a_stall_between_samples_gets_all_its_faults_and_its_neighbours_none)
{
    struct gg_watch *watch = test_allocate(sizeof *watch);
    /* 900 faults from 150 to 180 ms. */
    const double totals[] = {7, 7, 487, 907, 907};
    for (size_t i = 0; i < GG_COUNT(totals); i++)
        add_sample(watch, 100 + 33 * i, totals[i]);
    CHECK(isnan(faults_in(watch, 100, 110, false)));
    for (uint64_t ms = 110; ms < 150; ms += 10)
        CHECK_EQUAL(faults_in(watch, ms, ms + 10, false), 0);
    CHECK_EQUAL(faults_in(watch, 150, 180, true), 900);
    for (uint64_t ms = 180; ms < 230; ms += 10)
        CHECK_EQUAL(faults_in(watch, ms, ms + 10, false), 0);
    /* No sample follows this frame. */
    CHECK(isnan(faults_in(watch, 230, 240, false)));
}

TEST(a_loading_frame_is_not_taken_for_usual)
{
    struct gg_watch *watch = test_allocate(sizeof *watch);
    const uint64_t ends_ms[] = {10, 3010, 3026, 3042, 3058, 3074, 3090, 3190};
    struct gg_own_thread thread;
    add_sample(watch, 1, 0);
    for (size_t i = 0; i < GG_COUNT(ends_ms); i++) {
        const uint64_t begin_ms = i ? ends_ms[i - 1] : 2;
        const double ms = (double)(ends_ms[i] - begin_ms);
        const struct gg_frame frame = {.begin_ns = begin_ms * GG_MILLISECOND,
                                       .end_ns = ends_ms[i] * GG_MILLISECOND,
                                       .frame_ms = ms};
        add_sample(watch, ends_ms[i] + 1, 0);
        CHECK_EQUAL(gg_watch_measure(watch, &frame, ms == 100, ms > 16 ? ms : 3, &thread), i > 0);
    }
    CHECK_EQUAL(thread.usual[GG_RAN_MS], 3);
}

TEST(no_fault_is_lost_or_counted_twice)
{
    struct gg_watch *watch = test_allocate(sizeof *watch);
    double total = 0, shared = 0;
    add_sample(watch, 1, 0);
    add_sample(watch, 34, 0);
    faults_in(watch, 1, 2, false);
    for (uint64_t now_ms = 34, end_ms = 2; now_ms < 20000;) {
        total += now_ms < 19000 ? (double)(test_random() % 50) : 0;
        add_sample(watch, now_ms += 33, total);
        for (uint64_t ms; end_ms + (ms = 1 + test_random() % 40) < now_ms; end_ms += ms) {
            const double faults = faults_in(watch, end_ms, end_ms + ms, ms > 35);
            REQUIRE(faults >= 0 && faults == round(faults));
            shared += faults;
        }
    }
    CHECK_EQUAL(shared, total);
}

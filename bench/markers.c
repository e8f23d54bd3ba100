/* What one marker call costs, beside the reading of the clock that it includes. It pauses between
 * bursts for the monitor to read them, because a dropped marker is cheaper than a recorded one. */
#include "common/base/macros.h"
#include "tests/games/itt/stub.h"

#include <gpugauge-markers.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define BURSTS 61
#define ROUNDS 500u

static __itt_domain *domain;
static __itt_string_handle *name;
static __itt_counter counter;

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * GG_SECOND + (uint64_t)now.tv_nsec;
}

/* Each makes two calls a round. */
#define BURST(function, first, second)                                                             \
    static void function(void)                                                                     \
    {                                                                                              \
        for (uint64_t round = 0; round < ROUNDS; round++) {                                        \
            first;                                                                                 \
            second;                                                                                \
        }                                                                                          \
    }

BURST(read_clock, now_ns(), now_ns())
BURST(own_task, gpugauge_mark_begin("update particles"), gpugauge_mark_end())
BURST(own_instant, gpugauge_mark_instant("cache miss"), gpugauge_mark_instant("page fault"))
BURST(own_counter, gpugauge_mark_counter("entities", 1), gpugauge_mark_counter("bytes", 2))
BURST(itt_task, __itt_task_begin(domain, __itt_null, __itt_null, name), __itt_task_end(domain))
BURST(itt_overlapped,
      __itt_task_begin_overlapped(domain, __itt_id_make(name, round), __itt_null, name),
      __itt_task_end_overlapped(domain, __itt_id_make(name, round)))
BURST(itt_counter, __itt_counter_inc_delta(counter, 2), __itt_counter_set_value(counter, &round))

static int compare_doubles(const void *one, const void *other)
{
    const double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

int main(void)
{
    static struct {
        const char *name;
        void (*burst)(void);
        double call_ns[BURSTS];
    } cases[] = {
        {"clock_gettime", .burst = read_clock},
        {"gpugauge_mark_begin, _end", .burst = own_task},
        {"gpugauge_mark_instant", .burst = own_instant},
        {"gpugauge_mark_counter", .burst = own_counter},
        {"ITT task", .burst = itt_task},
        {"ITT overlapped task", .burst = itt_overlapped},
        {"ITT counter", .burst = itt_counter},
    };
    domain = __itt_domain_create("bench");
    name = __itt_string_handle_create("update particles");
    counter = __itt_counter_create("entities", "bench");
    const bool recorded = __itt_get_timestamp() != 0;

    for (size_t burst = 0; burst < BURSTS; burst++) {
        for (size_t i = 0; i < GG_COUNT(cases); i++) {
            const uint64_t begin_ns = now_ns();
            cases[i].burst();
            cases[i].call_ns[burst] = (double)(now_ns() - begin_ns) / (2 * ROUNDS);
        }
        /* With frames, gpugauge says at the end if it dropped any markers. */
        gpugauge_mark_frame();
        usleep(recorded ? 80000 : 0);
    }

    printf("ns a call %s gpugauge, the median of %d bursts\n", recorded ? "under" : "without",
           BURSTS);
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        qsort(cases[i].call_ns, BURSTS, sizeof(double), compare_doubles);
        const double cost = cases[i].call_ns[BURSTS / 2], clock = cases[0].call_ns[BURSTS / 2];
        printf("  %-26s %6.1f  %5.2f times the clock", cases[i].name, cost, cost / clock);
        if (recorded && i > 0)
            printf(", %5.1f beyond it", cost - clock);
        printf("\n");
    }
    return EXIT_SUCCESS;
}

/* Both ends of the event ring in one process and on one mapping, so ThreadSanitizer sees both. */
#include "hud/common/link.h"
#include "monitor/game/link.h"
#include "tests/support/stand-in.h"

#include <pthread.h>
#include <sched.h>

#define WRITERS 4
#define EVENTS (4 * GG_EVENT_CAPACITY)

static _Atomic unsigned writers_done;

static void *write_events(void *number)
{
    for (uint32_t i = 1; i <= EVENTS; i++) {
        gg_link_send(&(struct gg_event){
            .thread = (uint32_t)(uintptr_t)number, .frame = i, .batch.end_ns = ~(uint64_t)i});
        if (i % 4096 == 0) {
            gg_link_watch(gg_clock_ns());
            sched_yield();
        }
    }
    writers_done++;
    return NULL;
}

TEST(a_ring_that_is_read_while_it_is_written_loses_nothing_uncounted)
{
    stand_in_start();
    REQUIRE(gg_link_open(GG_API_VULKAN, ""));
    struct gg_link reader = {.shared = gg_link_shared()};
    pthread_t threads[WRITERS];
    for (uintptr_t i = 0; i < WRITERS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, write_events, (void *)i) == 0);

    size_t taken = 0, unsound = 0;
    uint32_t last[WRITERS] = {0};
    for (bool done = false; !done; sched_yield()) {
        done = writers_done == WRITERS;
        for (struct gg_event event; gg_link_take_event(&reader, &event); taken++) {
            uint32_t *previous = &last[event.thread % WRITERS];
            unsound += event.frame <= *previous || ~event.batch.end_ns != event.frame;
            *previous = event.frame;
        }
    }
    for (size_t i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);
    CHECK_EQUAL(unsound, 0);
    CHECK(taken >= GG_EVENT_CAPACITY);
    CHECK_EQUAL(taken + reader.shared->status.events_dropped, WRITERS * EVENTS);
}

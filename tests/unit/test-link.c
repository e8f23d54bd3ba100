/* The parts that every hooking library shares. A link is the process's, so each game is a child. */
#include "hud/common/frame.h"
#include "hud/common/panel.h"
#include "monitor/panel/publisher.h"
#include "tests/support/process.h"
#include "tests/support/stand-in.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* In a game: its exit status tells which expectation failed. */
#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s\n", #condition), _exit(1)))

enum {
    WRITERS = 4,
    EVENTS_EACH = 50000,
};

static pid_t start_game(void (*game)(void))
{
    pid_t pid = process_fork();
    if (pid == 0) {
        alarm(100);
        game();
        _exit(0);
    }
    return pid;
}

static int status_of(pid_t pid)
{
    int status = -1;
    waitpid(pid, &status, 0);
    return status;
}

static struct stand_in *play(void (*game)(void))
{
    struct stand_in *monitor = stand_in_start();
    pid_t pid = start_game(game);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_HUD);
    stand_in_wait_for_exit(monitor);
    CHECK_EQUAL(status_of(pid), 0);
    return monitor;
}

static void find_no_link(void)
{
    errno = EDOM;
    EXPECT(!gg_link_open(GG_API_VULKAN, "") && errno == EDOM);
    gg_frame_present(1, 0, 1, 1, 0, 0);
    EXPECT(!gg_link_shared() && !gg_link_wants(GG_FEATURE_HUD) && errno == EDOM);
}

static void limit_file_size(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20});
    find_no_link();
}

TEST(without_a_monitor_or_room_there_is_no_link)
{
    stand_in_start();
    CHECK_EQUAL(status_of(start_game(limit_file_size)), 0);
    test_setenv(GG_SOCKET_VARIABLE, test_format("%s-absent", getenv(GG_SOCKET_VARIABLE)));
    CHECK_EQUAL(status_of(start_game(find_no_link)), 0);
    test_setenv(GG_SOCKET_VARIABLE, test_format("%0200d", 0));
    CHECK_EQUAL(status_of(start_game(find_no_link)), 0);
}

static void limit_address_space(void)
{
    const rlim_t used = strtoul(test_read("/proc/self/statm"), NULL, 10) * (rlim_t)getpagesize();
    const rlim_t limit = used + sizeof(struct gg_shared) - sizeof(struct gg_capture) / 2;
    EXPECT(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);
    EXPECT(gg_link_open(GG_API_VULKAN, "") && gg_link_wants(GG_FEATURE_HUD) && !gg_link_capture());
    gg_link_send(&(struct gg_event){.frame = 7});
}

TEST(a_game_without_address_space_for_captures_keeps_its_link)
{
    const struct stand_in *monitor = play(limit_address_space);
    CHECK(monitor->event_count == 1 && monitor->events[0].frame == 7);
}

static void overfill(void)
{
    EXPECT(gg_link_open(GG_API_VULKAN, ""));
    for (uint32_t i = 0; i < GG_EVENT_CAPACITY + 7; i++)
        gg_link_send(&(struct gg_event){.frame = i});
}

TEST(a_stopped_monitor_costs_events_and_not_the_game)
{
    struct stand_in *monitor = stand_in_start();
    CHECK_EQUAL(status_of(start_game(overfill)), 0);
    stand_in_accept(monitor);
    stand_in_take(monitor);
    CHECK(monitor->hello.magic == GG_PROTOCOL_MAGIC && monitor->hello.api == GG_API_VULKAN);
    CHECK(monitor->seals & F_SEAL_SHRINK);
    CHECK_EQUAL(monitor->event_count, GG_EVENT_CAPACITY);
    CHECK_EQUAL(monitor->events[GG_EVENT_CAPACITY - 1].frame, GG_EVENT_CAPACITY - 1);
    CHECK_EQUAL(monitor->shared->status.events_dropped, 7);
}

static void *write_events(void *number)
{
    for (uint32_t i = 1; i <= EVENTS_EACH; i++)
        gg_link_send(&(struct gg_event){
            .thread = (uint32_t)(uintptr_t)number, .frame = i, .batch.end_ns = ~(uint64_t)i});
    return NULL;
}

static void write_from_threads(void)
{
    EXPECT(gg_link_open(GG_API_VULKAN, ""));
    pthread_t threads[WRITERS];
    for (uintptr_t i = 0; i < WRITERS; i++)
        pthread_create(&threads[i], NULL, write_events, (void *)i);
    for (size_t i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);
}

TEST(events_of_many_threads_arrive_whole_or_are_counted)
{
    const struct stand_in *monitor = play(write_from_threads);
    CHECK_EQUAL(monitor->event_count + monitor->shared->status.events_dropped,
                WRITERS * EVENTS_EACH);
    uint32_t last[WRITERS] = {0}, unsound = 0;
    for (size_t i = 0; i < monitor->event_count; i++) {
        const struct gg_event *event = &monitor->events[i];
        unsound += event->frame <= last[event->thread] || ~event->batch.end_ns != event->frame;
        last[event->thread] = event->frame;
    }
    CHECK_EQUAL(unsound, 0);
}

static int count_descriptors(int flags)
{
    int count = 0;
    for (int i = 0; i < 256; i++)
        count += fcntl(i, F_GETFD) == flags;
    return count;
}

static int descriptors_before;

static void be_the_child(void)
{
    EXPECT(!gg_link_shared() && count_descriptors(FD_CLOEXEC) == descriptors_before);
    EXPECT(gg_thread_id() == (uint32_t)getpid());
    gg_frame_present(1, 0, 1, 1, 0, 0);
}

static void have_a_child(void)
{
    close(STDIN_FILENO);
    const int inherited = count_descriptors(0);
    descriptors_before = count_descriptors(FD_CLOEXEC);
    EXPECT(gg_link_open(GG_API_VULKAN, "") && gg_thread_id() == (uint32_t)getpid());
    EXPECT(count_descriptors(0) == inherited && fcntl(STDIN_FILENO, F_GETFD) < 0);
    EXPECT(status_of(start_game(be_the_child)) == 0 && gg_link_shared());
    gg_frame_present(2, 0, 1, 1, 0, 0);
}

TEST(a_child_inherits_nothing)
{
    const struct stand_in *monitor = play(have_a_child);
    REQUIRE(monitor->event_count == 1);
    CHECK_EQUAL(monitor->events[0].present.time_ns, 2);
}

static void reuse_every_descriptor(void)
{
    EXPECT(gg_link_open(GG_API_VULKAN, ""));
    for (int i = 3; i < 256; i++)
        dup2(STDERR_FILENO, i);
    const struct gg_shared *shared = gg_link_shared();
    const uint64_t now_ns = gg_clock_ns();
    gg_link_watch(now_ns + GG_SECOND);
    EXPECT(gg_link_shared() && !shared->status.abandoned);
    /* Nothing is read for long, which is now the only sign of the monitor's death. */
    for (uint64_t seconds = 2; seconds < 20; seconds++)
        gg_link_watch(now_ns + seconds * GG_SECOND);
    EXPECT(!gg_link_shared() && shared->status.abandoned && count_descriptors(-1) == 0);
}

TEST(a_descriptor_that_the_game_took_over_is_left_alone)
{
    play(reuse_every_descriptor);
}

static void *present_here(void *unused)
{
    gg_frame_present(gg_clock_ns(), 0, 1, 1, 0, 0);
    return unused;
}

static void in_thread(void *(*function)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
    pthread_join(thread, NULL);
}

static void spin_ms(uint64_t ms)
{
    const clock_t start = clock();
    while ((uint64_t)(clock() - start) < ms * CLOCKS_PER_SEC / 1000)
        continue;
}

static void sleep_and_work(void)
{
    EXPECT(gg_link_open(GG_API_VULKAN, ""));
    present_here(NULL);
    EXPECT(gg_frame_add_batch() == 1 && gg_frame_add_batch() == 1);
    test_sleep_ms(30);
    present_here(NULL);
    spin_ms(10);
    gg_frame_exclude_own_work();
    gg_frame_add_untimed_work();
    gg_frame_add_flags(GG_PRESENT_CAPTURE);
    spin_ms(20);
    present_here(NULL);
    present_here(NULL);
}

TEST(a_present_carries_its_threads_cpu_clock_and_our_share_of_it)
{
    const struct stand_in *monitor = play(sleep_and_work);
    REQUIRE(monitor->event_count == 4);
    const struct gg_present *first = &monitor->events[0].present;
    const struct gg_present *slept = &monitor->events[1].present;
    const struct gg_present *worked = &monitor->events[2].present;
    const struct gg_present *last = &monitor->events[3].present;
    CHECK(slept->batch_count == 2 && !slept->flags && !slept->hud_cpu_ns);
    CHECK(slept->cpu_clock_ns - first->cpu_clock_ns < 10 * GG_MILLISECOND);
    CHECK_EQUAL(worked->flags, GG_PRESENT_UNTIMED_WORK | GG_PRESENT_CAPTURE);
    CHECK(worked->cpu_clock_ns - slept->cpu_clock_ns >= 29 * GG_MILLISECOND);
    CHECK(worked->hud_cpu_ns >= 9 * GG_MILLISECOND && worked->hud_cpu_ns < 20 * GG_MILLISECOND);
    CHECK(!last->flags && !last->hud_cpu_ns);
}

static void present_beside_nominees(void)
{
    EXPECT(gg_link_open(GG_API_VULKAN, ""));
    struct gg_control *control = &gg_link_shared()->control;
    control->threads[0] = 1u << 23; /* above any thread's id */
    control->threads[1] = gg_thread_id();
    control->threads[2] = (uint32_t)getppid() | GG_WHOLE_PROCESS;
    spin_ms(20);
    in_thread(present_here);
    errno = EDOM;
    present_here(NULL);
    EXPECT(errno == EDOM);
}

TEST(nominated_threads_and_processes_are_read_at_each_present)
{
    const struct stand_in *monitor = play(present_beside_nominees);
    REQUIRE(monitor->event_count == 4 && monitor->events[0].type == GG_EVENT_THREAD_CLOCKS);
    const struct gg_thread_clocks *clocks = &monitor->events[0].thread_clocks;
    CHECK_EQUAL(clocks->ids[0], monitor->events[3].thread);
    CHECK(clocks->ran_ns[0] >= 19 * GG_MILLISECOND);
    CHECK(monitor->events[1].present.cpu_clock_ns < 10 * GG_MILLISECOND);
    CHECK(clocks->ids[1] == ((uint32_t)getpid() | GG_WHOLE_PROCESS) && !clocks->ids[2]);
    /* The presenting thread's own clock is in the present. */
    CHECK_EQUAL(monitor->events[2].thread_clocks.ids[0], clocks->ids[1]);
}

TEST(reading_changed_bands_keeps_the_whole_picture)
{
    enum {
        WIDTH = 7,
        HEIGHT = 100,
        ROW = WIDTH * 4
    };
    struct gg_panel *panel = test_defer(free, aligned_alloc(64, sizeof *panel));
    panel->version = 0;
    const struct gg_panel_layout layout = {.width = WIDTH, .height = HEIGHT};
    uint8_t painted[HEIGHT * ROW] = {0}, read[HEIGHT * ROW];
    struct gg_publisher publisher = {0};
    struct gg_panel_copy copy = {0};
    CHECK(!gg_panel_is_newer(panel, &copy) && !gg_panel_read(panel, &layout, &copy, read));
    for (int round = 0; round < 200; round++) {
        const uint32_t versions = 1 + (uint32_t)(test_random() % 3);
        for (uint32_t i = 0; i < versions; i++) {
            const int row = (int)(test_random() % HEIGHT);
            painted[row * ROW]++;
            gg_publisher_mark_dirty(&publisher, row, row + 1);
            gg_publisher_publish(&publisher, &layout, painted, panel);
        }
        REQUIRE(gg_panel_is_newer(panel, &copy) && gg_panel_read(panel, &layout, &copy, read));
        REQUIRE(memcmp(read, painted, sizeof read) == 0);
        if (round && versions == 1)
            REQUIRE(copy.changed_bottom - copy.changed_top <= GG_PANEL_BAND_ROWS);
    }
    CHECK(!gg_panel_read(panel, &(struct gg_panel_layout){.width = 1, .height = 1}, &copy, read));
}

TEST(any_layout_is_placed_inside_the_window)
{
    struct gg_panel *panel = test_defer(free, aligned_alloc(64, sizeof *panel));
    panel->version = 2;
    for (int round = 0; round < 5000; round++) {
        uint32_t words[8];
        for (size_t i = 0; i < GG_COUNT(words); i++)
            words[i] = (uint32_t)test_random() >> test_random() % 32;
        struct gg_panel_layout layout;
        memcpy(&panel->pages[0].layout, words, sizeof layout);
        REQUIRE(gg_panel_read_layout(panel, &layout));
        REQUIRE(layout.width <= GG_PANEL_MAX_WIDTH && layout.height <= GG_PANEL_MAX_HEIGHT);
        const uint32_t width = words[6] % 20000, height = words[7] % 20000;
        const struct gg_rectangle place = gg_panel_place(&layout, width, height);
        REQUIRE(place.x >= 0 && (uint32_t)place.x + place.width <= width);
        REQUIRE(place.y >= 0 && (uint32_t)place.y + place.height <= height);
    }
}

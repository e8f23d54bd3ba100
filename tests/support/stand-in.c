#include "tests/support/stand-in.h"

#include "common/base/array.h"

#include <endian.h>
#include <fcntl.h>
#include <gpugauge.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    TIMEOUT_MS = 60000
};

void stand_in_hang_up(struct stand_in *monitor)
{
    if (monitor->peer >= 0)
        close(monitor->peer);
    monitor->peer = -1;
}

static void forget_game(struct stand_in *monitor)
{
    stand_in_hang_up(monitor);
    if (monitor->shared)
        munmap(monitor->shared, sizeof *monitor->shared);
    free(monitor->events);
    *monitor = (struct stand_in){.listener = monitor->listener, .peer = -1};
}

static void stop(void *object)
{
    struct stand_in *monitor = object;
    forget_game(monitor);
    close(monitor->listener);
}

struct stand_in *stand_in_start(void)
{
    struct stand_in *monitor = test_allocate(sizeof *monitor);
    *monitor = (struct stand_in){.listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0),
                                 .peer = -1};
    test_defer(stop, monitor);
    /* Autobind: the kernel picks an unused abstract name. */
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;
    REQUIRE(bind(monitor->listener, (struct sockaddr *)&address, sizeof(sa_family_t)) == 0 &&
            getsockname(monitor->listener, (struct sockaddr *)&address, &size) == 0 &&
            listen(monitor->listener, 16) == 0);
    test_setenv(GG_SOCKET_VARIABLE, address.sun_path + 1);
    test_setenv(GG_ENABLE_VARIABLE, "1");
    test_setenv("XDG_DATA_DIRS",
                test_format("%s:/usr/local/share:/usr/share", test_build_path("share/gpugauge")));
    return monitor;
}

static bool readable(int descriptor, int timeout_ms)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, timeout_ms) > 0;
}

void stand_in_accept(struct stand_in *monitor)
{
    forget_game(monitor);
    REQUIRE(readable(monitor->listener, TIMEOUT_MS));
    monitor->peer = accept4(monitor->listener, NULL, NULL, SOCK_CLOEXEC);
    int memory;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof memory)];
    struct msghdr message = {.msg_iov = &(struct iovec){&monitor->hello, sizeof monitor->hello},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    REQUIRE(recvmsg(monitor->peer, &message, 0) == sizeof monitor->hello);
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    REQUIRE(rights != NULL);
    memcpy(&memory, CMSG_DATA(rights), sizeof memory);
    monitor->seals = fcntl(memory, F_GET_SEALS);
    void *shared =
        mmap(NULL, sizeof *monitor->shared, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    close(memory);
    REQUIRE(shared != MAP_FAILED);
    monitor->shared = shared;
}

void stand_in_answer(struct stand_in *monitor, enum gg_link_state state, uint32_t features)
{
    monitor->shared->control.features = features;
    monitor->shared->control.state = state;
    send(monitor->peer, "", 1, MSG_NOSIGNAL);
}

void stand_in_take(struct stand_in *monitor)
{
    for (;;) {
        const struct gg_event *event =
            &monitor->shared->events[monitor->event_count % GG_EVENT_CAPACITY];
        if (event->sequence != (uint32_t)monitor->event_count + 1)
            return;
        monitor->events = gg_grow(monitor->events, monitor->event_count, sizeof *event);
        if (!monitor->events)
            test_abort(__FILE__, __LINE__, "out of memory");
        memcpy(&monitor->events[monitor->event_count++], event, sizeof *event);
        monitor->shared->control.events_read = (uint32_t)monitor->event_count;
    }
}

/* Waits up to 2 ms, then drains the ring. True if the game has hung up. */
static bool poll_game(struct stand_in *monitor, uint64_t since_ns)
{
    if (gpugauge_now_ns() - since_ns > TIMEOUT_MS * GG_MILLISECOND)
        test_abort(__FILE__, __LINE__, "the game is stuck");
    const bool gone = readable(monitor->peer, 2);
    stand_in_take(monitor);
    return gone;
}

void stand_in_wait_for_frames(struct stand_in *monitor, uint32_t more)
{
    const _Atomic uint32_t *presented = &monitor->shared->status.frames_presented;
    const uint32_t wanted = *presented + more;
    for (const uint64_t since_ns = gpugauge_now_ns(); *presented < wanted;) {
        if (poll_game(monitor, since_ns) && *presented < wanted)
            test_abort(__FILE__, __LINE__, "the game ended after %u frames", *presented);
    }
}

void stand_in_wait_for_exit(struct stand_in *monitor)
{
    for (const uint64_t since_ns = gpugauge_now_ns(); !poll_game(monitor, since_ns);)
        continue;
}

void stand_in_show(struct stand_in *monitor, struct gg_panel_layout layout, const uint32_t *stripes,
                   size_t count)
{
    struct gg_panel *panel = &monitor->shared->panel;
    const uint32_t version = panel->version + 1;
    struct gg_panel_page *page = &panel->pages[version & 1];
    page->layout = layout;
    for (size_t i = 0; i < GG_PANEL_BANDS; i++)
        page->band_versions[i] = version;
    for (size_t i = 0; i < (size_t)layout.width * layout.height; i++) {
        const uint32_t bytes = htobe32(stripes[i % layout.width * count / layout.width]);
        memcpy(page->pixels + 4 * i, &bytes, sizeof bytes);
    }
    panel->version = version;
}

#include "hud/gl/display/present-events.h"

#include "common/base/macros.h"
#include "hud/common/link.h"
#include "hud/gl/loader.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    NO_EVENT_MASK = 0,
    COMPLETE_NOTIFY_MASK = 2,
    COMPLETE_KIND_PIXMAP = 0,
    COMPLETE_MODE_SKIP = 2,
};

struct xcb_cookie {
    unsigned sequence;
};

/* The start of xcb_present_complete_notify_event_t. */
struct completion {
    uint8_t header[10];
    uint8_t kind, mode;
    uint32_t selection, window, serial;
    uint64_t time_us; /* on the server's CLOCK_MONOTONIC */
};

/* The start of xcb_query_extension_reply_t. */
struct extension_data {
    uint8_t header[8];
    uint8_t exists;
};

struct xcb_calls {
    void *present_extension;
    const struct extension_data *(*extension_data)(void *connection, void *extension);
    struct xcb_cookie (*select_checked)(void *connection, uint32_t selection, uint32_t window,
                                        uint32_t mask);
    uint32_t (*generate_id)(void *connection);
    void *(*register_queue)(void *connection, void *extension, uint32_t selection,
                            _Atomic uint32_t *counter);
    void (*unregister_queue)(void *connection, void *queue);
    struct completion *(*take_event)(void *connection, void *queue);
    void (*discard_reply)(void *connection, unsigned sequence);
    void *(*wait_for_error)(void *connection, struct xcb_cookie cookie);
    void *(*connection_of)(void *display);
};

struct gg_present_events {
    struct xcb_calls xcb;
    void *connection, *queue;
    uint32_t window, selection;
    _Atomic uint32_t queued; /* counted by xcb, in whichever thread reads the socket */
    uint32_t taken;
    struct gg_screen_times *times;
    uint32_t serial_base;     /* a swap's number is this plus its serial */
    uint32_t newest_answered; /* a swap's number */
    bool first_answered, mismatched;
};

static void *find(const char *name)
{
    return (void *)gg_loader_find_in("libxcb-present.so.0", name);
}

static bool find_calls(struct xcb_calls *xcb)
{
    return (xcb->present_extension = find("xcb_present_id")) &&
           (xcb->extension_data = find("xcb_get_extension_data")) &&
           (xcb->select_checked = find("xcb_present_select_input_checked")) &&
           (xcb->generate_id = find("xcb_generate_id")) &&
           (xcb->register_queue = find("xcb_register_for_special_xge")) &&
           (xcb->unregister_queue = find("xcb_unregister_for_special_event")) &&
           (xcb->take_event = find("xcb_poll_for_special_event")) &&
           (xcb->discard_reply = find("xcb_discard_reply")) &&
           (xcb->wait_for_error = find("xcb_request_check")) &&
           (xcb->connection_of = (void *)gg_loader_find_in("libX11-xcb.so.1", "XGetXCBConnection"));
}

/* On a server without the extension, a request would make xcb close the connection. The selection's
 * error, for a drawable that is no window, is discarded. */
static bool select_events(struct gg_present_events *events, void *display)
{
    const struct xcb_calls *xcb = &events->xcb;
    void *connection = events->connection = xcb->connection_of(display);
    const struct extension_data *present = xcb->extension_data(connection, xcb->present_extension);
    if (!present || !present->exists)
        return false;
    events->selection = xcb->generate_id(connection);
    events->queue =
        xcb->register_queue(connection, xcb->present_extension, events->selection, &events->queued);
    if (!events->queue)
        return false;
    const struct xcb_cookie cookie =
        xcb->select_checked(connection, events->selection, events->window, COMPLETE_NOTIFY_MASK);
    xcb->discard_reply(connection, cookie.sequence);
    return true;
}

struct gg_present_events *gg_present_events_create(void *display, uint32_t window,
                                                   struct gg_screen_times *times)
{
    struct gg_present_events *events = calloc(1, sizeof *events);
    if (!events)
        return NULL;
    events->window = window;
    events->times = times;
    if (find_calls(&events->xcb) && select_events(events, display))
        return events;
    free(events);
    return NULL;
}

/* The first swap's event shows that the driver uses Present, and that we have seen every swap. */
bool gg_present_events_expect(struct gg_present_events *events, uint64_t now_ns)
{
    return gg_screen_times_add(events->times, now_ns) && events->first_answered;
}

/* Mesa counts from 1 again after a plain GLX window was current nowhere. Each swap has one event,
 * so the new count starts after the newest answered swap. If older events were still to come, they
 * will not match, and that shows while the answers are in doubt. */
static void follow_restart(struct gg_present_events *events)
{
    events->serial_base = events->newest_answered;
    gg_screen_times_doubt(events->times);
}

static bool match(struct gg_present_events *events, const struct completion *event, uint64_t now_ns)
{
    if (event->serial == 1 && events->first_answered)
        follow_restart(events);
    events->first_answered |= event->serial == 1;
    const uint32_t number = events->serial_base + event->serial;
    /* A skipped swap can complete before an earlier one. */
    if ((int32_t)(number - events->newest_answered) > 0)
        events->newest_answered = number;
    /* A time of 0 is wrong, and must not read as a skip. */
    const uint64_t shown_ns =
        event->mode == COMPLETE_MODE_SKIP ? 0 : GG_MAX(event->time_us * GG_MICROSECOND, 1u);
    return gg_screen_times_answer(events->times, number, shown_ns, now_ns);
}

/* xcb would read the socket if we asked for more events than it has queued. That costs a system
 * call, and could hide the game's events from a thread that polls the socket. */
bool gg_present_events_collect(struct gg_present_events *events, uint64_t now_ns)
{
    for (; !events->mismatched && events->taken != events->queued; events->taken++) {
        struct completion *event = events->xcb.take_event(events->connection, events->queue);
        events->mismatched =
            !event || (event->kind == COMPLETE_KIND_PIXMAP && !match(events, event, now_ns));
        free(event);
    }
    if (events->mismatched)
        gg_screen_times_doubt(events->times);
    gg_screen_times_send(events->times, now_ns);
    return !events->mismatched &&
           events->times->added - events->newest_answered < GG_AWAITED_PRESENTS;
}

/* The queue must outlive the selection, or events on their way would reach the game. */
void gg_present_events_destroy(struct gg_present_events *events)
{
    if (!events)
        return;
    const struct xcb_calls *xcb = &events->xcb;
    const struct xcb_cookie cookie =
        xcb->select_checked(events->connection, events->selection, events->window, NO_EVENT_MASK);
    free(xcb->wait_for_error(events->connection, cookie));
    gg_present_events_collect(events, gg_clock_ns());
    gg_screen_times_flush(events->times);
    xcb->unregister_queue(events->connection, events->queue);
    free(events);
}

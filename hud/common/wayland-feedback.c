#include "hud/common/wayland-feedback.h"

#include "common/base/macros.h"
#include "hud/common/link.h"
#include "hud/common/wayland-client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* This bounds the compositor's objects for a hidden window, and its unread events. */
#define MAX_QUESTIONS 32
#define CLOCK_READINGS 3
#define QUICK_READING_NS 5000u

/* The opcodes of requests and events. */
enum {
    DISPLAY_SYNC = 0,
    DISPLAY_GET_REGISTRY = 1,
    REGISTRY_BIND = 0,
    REGISTRY_GLOBAL = 0,
    PRESENTATION_DESTROY = 0,
    PRESENTATION_FEEDBACK = 1,
    FEEDBACK_SYNC_OUTPUT = 0,
    FEEDBACK_PRESENTED = 1,
};

static const struct gg_wl_interface *const untyped[7];

static const struct gg_wl_message feedback_events[] = {
    {"sync_output", "o", untyped}, {"presented", "uuuuuuu", untyped}, {"discarded", "", untyped}};
static const struct gg_wl_interface feedback_interface = {
    "wp_presentation_feedback", 1, 0, NULL, GG_COUNT(feedback_events), feedback_events};

static const struct gg_wl_interface *const feedback_types[] = {NULL, &feedback_interface};
static const struct gg_wl_message presentation_requests[] = {{"destroy", "", untyped},
                                                             {"feedback", "on", feedback_types}};
static const struct gg_wl_message clock_event = {"clock_id", "u", untyped};
static const struct gg_wl_interface presentation_interface = {
    "wp_presentation", 1, GG_COUNT(presentation_requests), presentation_requests, 1, &clock_event};

static const struct gg_wl_message done_event = {"done", "u", untyped};
static const struct gg_wl_interface callback_interface = {"wl_callback", 1, 0,
                                                          NULL,          1, &done_event};

struct question {
    struct wl_proxy *proxy;  /* NULL if the slot is free */
    struct wl_proxy *marker; /* a callback, done just before the compositor gets to this present */
    uint32_t present;
};

struct gg_wayland_feedback {
    struct gg_wayland_client client;
    struct wl_display *display;
    struct wl_surface *surface;
    struct gg_screen_times *times;
    struct wl_event_queue *queue;
    struct wl_proxy *display_wrapper;
    struct wl_proxy *registry; /* until `presentation` is bound */
    struct wl_proxy *presentation;
    bool has_clock;
    clockid_t clock;
    /* Both clocks at one moment of this collection. 0 until an answer needs them. */
    uint64_t monotonic_ns, compositor_ns;
    uint32_t newest_marked; /* a present's number */
    struct question questions[MAX_QUESTIONS];
};

/* Tries again if the thread was preempted between the clocks. */
static void read_clocks(struct gg_wayland_feedback *feedback)
{
    uint64_t spread_ns = UINT64_MAX;
    for (int i = 0; i < CLOCK_READINGS && spread_ns > QUICK_READING_NS; i++) {
        struct timespec now = {0};
        const uint64_t before_ns = gg_clock_ns();
        clock_gettime(feedback->clock, &now);
        spread_ns = gg_clock_ns() - before_ns;
        feedback->monotonic_ns = before_ns + spread_ns / 2;
        feedback->compositor_ns = (uint64_t)now.tv_sec * GG_SECOND + (uint64_t)now.tv_nsec;
    }
    if (feedback->clock == CLOCK_MONOTONIC)
        feedback->compositor_ns = feedback->monotonic_ns;
}

static struct question *find_question(struct gg_wayland_feedback *feedback,
                                      const struct wl_proxy *proxy)
{
    for (size_t i = 0; i < MAX_QUESTIONS; i++) {
        if (feedback->questions[i].proxy == proxy)
            return &feedback->questions[i];
    }
    return NULL;
}

static int on_marker(void *context, struct wl_proxy *proxy, uint32_t event,
                     const struct gg_wl_message *message, union gg_wl_argument *arguments)
{
    (void)event, (void)message, (void)arguments;
    struct gg_wayland_feedback *feedback = context;
    for (size_t i = 0; i < MAX_QUESTIONS; i++) {
        if (feedback->questions[i].marker == proxy) {
            feedback->questions[i].marker = NULL;
            feedback->newest_marked = feedback->questions[i].present;
        }
    }
    feedback->client.destroy_proxy(proxy);
    return 0;
}

static int on_answer(void *context, struct wl_proxy *proxy, uint32_t event,
                     const struct gg_wl_message *message, union gg_wl_argument *arguments)
{
    (void)message;
    struct gg_wayland_feedback *feedback = context;
    struct question *question = find_question(feedback, proxy);
    if (event == FEEDBACK_SYNC_OUTPUT || !question)
        return 0;
    uint64_t shown_ns = 0;
    if (event == FEEDBACK_PRESENTED) {
        if (!feedback->monotonic_ns)
            read_clocks(feedback);
        const uint64_t seconds = (uint64_t)arguments[0].number << 32 | arguments[1].number;
        const uint64_t time_ns = seconds * GG_SECOND + arguments[2].number;
        /* A time of 0 is wrong, and must not read as a discarded image. */
        shown_ns = GG_MAX(time_ns - feedback->compositor_ns + feedback->monotonic_ns, 1u);
    } else if ((int32_t)(feedback->newest_marked - question->present) <= 0) {
        /* No later present discarded this one. Some compositors discard at any commit of the
         * game's, and still show the image. */
        gg_screen_times_doubt(feedback->times);
    }
    gg_screen_times_answer(feedback->times, question->present, shown_ns, feedback->monotonic_ns);
    feedback->client.destroy_proxy(proxy);
    question->proxy = NULL;
    return 0;
}

static int on_clock(void *context, struct wl_proxy *proxy, uint32_t event,
                    const struct gg_wl_message *message, union gg_wl_argument *arguments)
{
    (void)proxy, (void)event, (void)message;
    struct gg_wayland_feedback *feedback = context;
    feedback->clock = (clockid_t)arguments[0].number;
    feedback->has_clock = clock_gettime(feedback->clock, &(struct timespec){0}) == 0;
    return 0;
}

static int on_global(void *context, struct wl_proxy *registry, uint32_t event,
                     const struct gg_wl_message *message, union gg_wl_argument *arguments)
{
    (void)message;
    struct gg_wayland_feedback *feedback = context;
    const struct gg_wayland_client *client = &feedback->client;
    if (event != REGISTRY_GLOBAL || strcmp(arguments[1].text, presentation_interface.name) != 0)
        return 0;
    union gg_wl_argument bind[] = {arguments[0], arguments[1], {.number = 1}, {.object = NULL}};
    feedback->presentation =
        client->request(registry, REGISTRY_BIND, bind, &presentation_interface, 1);
    if (feedback->presentation)
        client->add_dispatcher(feedback->presentation, on_clock, feedback, NULL);
    client->destroy_proxy(registry);
    feedback->registry = NULL;
    return 0;
}

/* The wrapper puts the registry on our queue from the start, so that another thread cannot dispatch
 * its events. Every later object inherits the queue. */
static bool ask_for_globals(struct gg_wayland_feedback *feedback)
{
    const struct gg_wayland_client *client = &feedback->client;
    feedback->queue = client->create_queue(feedback->display);
    struct wl_proxy *wrapper = feedback->queue ? client->create_wrapper(feedback->display) : NULL;
    feedback->display_wrapper = wrapper;
    if (!wrapper)
        return false;
    client->set_queue(wrapper, feedback->queue);
    feedback->registry =
        client->request(wrapper, DISPLAY_GET_REGISTRY, &(union gg_wl_argument){.object = NULL},
                        client->registry_interface, 1);
    if (feedback->registry)
        client->add_dispatcher(feedback->registry, on_global, feedback, NULL);
    return feedback->registry;
}

struct gg_wayland_feedback *gg_wayland_feedback_create(struct wl_display *display,
                                                       struct wl_surface *surface,
                                                       struct gg_screen_times *times)
{
    const int saved_errno = errno;
    struct gg_wayland_feedback *feedback = malloc(sizeof *feedback);
    if (feedback) {
        *feedback =
            (struct gg_wayland_feedback){.display = display, .surface = surface, .times = times};
        if (!gg_wayland_client_find(&feedback->client) || !ask_for_globals(feedback)) {
            gg_wayland_feedback_destroy(feedback, true);
            feedback = NULL;
        }
    }
    errno = saved_errno;
    return feedback;
}

bool gg_wayland_feedback_request(struct gg_wayland_feedback *feedback, uint64_t now_ns)
{
    struct question *question = feedback->has_clock ? find_question(feedback, NULL) : NULL;
    if (!question)
        return false;
    const int saved_errno = errno;
    question->marker =
        feedback->client.request(feedback->display_wrapper, DISPLAY_SYNC,
                                 &(union gg_wl_argument){.object = NULL}, &callback_interface, 1);
    if (question->marker)
        feedback->client.add_dispatcher(question->marker, on_marker, feedback, NULL);
    union gg_wl_argument arguments[] = {{.object = feedback->surface}, {.object = NULL}};
    question->proxy = feedback->client.request(feedback->presentation, PRESENTATION_FEEDBACK,
                                               arguments, &feedback_interface, 1);
    errno = saved_errno;
    if (!question->proxy)
        return false;
    feedback->client.add_dispatcher(question->proxy, on_answer, feedback, NULL);
    const bool trusted = gg_screen_times_add(feedback->times, now_ns);
    question->present = feedback->times->added;
    return trusted;
}

void gg_wayland_feedback_collect(struct gg_wayland_feedback *feedback, uint64_t now_ns)
{
    const int saved_errno = errno;
    feedback->monotonic_ns = 0;
    feedback->client.dispatch_pending(feedback->display, feedback->queue);
    gg_screen_times_send(feedback->times, now_ns);
    errno = saved_errno;
}

static void destroy_objects(struct gg_wayland_feedback *feedback)
{
    const struct gg_wayland_client *client = &feedback->client;
    for (size_t i = 0; i < MAX_QUESTIONS; i++) {
        if (feedback->questions[i].proxy)
            client->destroy_proxy(feedback->questions[i].proxy);
        if (feedback->questions[i].marker)
            client->destroy_proxy(feedback->questions[i].marker);
    }
    if (feedback->presentation) {
        client->request(feedback->presentation, PRESENTATION_DESTROY, NULL, NULL, 0);
        client->destroy_proxy(feedback->presentation);
    }
    if (feedback->registry)
        client->destroy_proxy(feedback->registry);
    if (feedback->display_wrapper)
        client->destroy_wrapper(feedback->display_wrapper);
    client->destroy_queue(feedback->queue);
}

void gg_wayland_feedback_destroy(struct gg_wayland_feedback *feedback, bool display_exists)
{
    if (!feedback)
        return;
    const int saved_errno = errno;
    if (display_exists && feedback->queue) {
        gg_wayland_feedback_collect(feedback, gg_clock_ns());
        destroy_objects(feedback);
    }
    gg_screen_times_flush(feedback->times);
    free(feedback);
    errno = saved_errno;
}

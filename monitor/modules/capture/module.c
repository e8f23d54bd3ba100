/* Takes requests for captures and screenshots, and decides when the game gets each. */
#include "monitor/game/module.h"
#include "common/base/error.h"
#include "common/tool/message.h"
#include "monitor/modules/capture/exchange.h"
#include "monitor/modules/capture/options.h"
#include "monitor/modules/capture/pass-times.h"

#include <errno.h>

enum {
    /* The sampler gives up the hardware counters this many frames and ticks before a capture. */
    YIELD_FRAMES = 16,
    YIELD_TICKS = 10,
    /* Likewise, how early the game must hear of a request by number. */
    NOTICE_FRAMES = GG_PASS_TIMES_REACH + 2,
    NOTICE_TICKS = 3,
};

struct captures {
    struct gg_link *link;
    struct gg_pass_history history;
    struct gg_usual_times usual;
    uint32_t frame_offset;                 /* the game's frame number minus the link's */
    uint32_t presented, presented_in_tick; /* the link's presents at the last tick, and during it */
    struct gg_requests requests;
    struct gg_exchange exchange;
};

extern const struct gg_module gg_capture_module;

/* As gg_request_serve(). */
static void serve(struct captures *captures, struct gg_request *request,
                  struct gg_capture_file *file)
{
    gg_request_serve(request, file);
    if (request == captures->exchange.request)
        captures->exchange = (struct gg_exchange){0};
}

static int check_game(const struct gg_game *game, const struct captures *captures,
                      enum gg_capture_kind kind)
{
    if (game->presenter && game->presenter != captures->link)
        return gg_fail(ENOTSUP, "only Vulkan and OpenGL games can give a %s",
                       gg_capture_kind_name(kind));
    const struct gg_link *link = captures->link;
    if (link && link->answered && !(link->first_features & GG_FEATURE_CAPTURE) &&
        (kind == GG_CAPTURE_FRAME || link->hello.pointer_bits <= 32))
        return gg_fail(ENOTSUP, "a %s of this game needs --capture from its start",
                       gg_capture_kind_name(kind));
    return 0;
}

/* Whether the game will reach the request's number within this many frames and ticks. */
static bool is_due(const struct captures *captures, const struct gg_request *request,
                   int64_t frames, int64_t ticks)
{
    const int32_t frames_left =
        (int32_t)((uint32_t)request->frame - captures->frame_offset - captures->presented);
    return request->frame != GG_NEXT_FRAME &&
           frames_left <= frames + ticks * captures->presented_in_tick;
}

static bool needs_counters_soon(const struct gg_game *game, struct captures *captures)
{
    const struct gg_request *request = gg_requests_next(&captures->requests, NULL);
    return request && request->kind == GG_CAPTURE_FRAME && gg_capture_wants_counters(game) &&
           (request->frame == GG_NEXT_FRAME ||
            is_due(captures, request, YIELD_FRAMES, YIELD_TICKS));
}

/* On Intel, the game's driver needs the unit that our own OA stream holds. False while the sampler
 * has yet to close that stream. */
static bool yield_counters(const struct gg_game *game, struct captures *captures)
{
    if (!game->metrics || !captures->link)
        return true;
    const bool yields =
        captures->link->shared->status.profiling_locks || needs_counters_soon(game, captures);
    return gpugauge_sampler_set_yielding(game->metrics->sampler, yields) || !yields;
}

static void metrics_started(struct gg_game *game, void *state)
{
    yield_counters(game, state);
}

static bool uses_history(const struct gg_game *game, const struct gg_request *request)
{
    return request->kind == GG_CAPTURE_FRAME &&
           (gg_capture_features(&game->settings) & GG_FEATURE_PASS_TIMES);
}

static void send_next(struct gg_game *game, struct captures *captures)
{
    struct gg_request *request;
    while ((request = gg_requests_next(&captures->requests, NULL)) &&
           check_game(game, captures, request->kind) < 0)
        serve(captures, request, NULL);
    const bool has_yielded = yield_counters(game, captures);
    if (captures->exchange.request || !request || !captures->link ||
        (!has_yielded && request->frame == GG_NEXT_FRAME) ||
        (request->stall_ns && uses_history(game, request)))
        return;
    gg_exchange_start(&captures->exchange, request, captures->link, captures->frame_offset);
}

/* NULL after gg_fail(). */
static struct gg_request *add_request(const struct gg_game *game, struct captures *captures,
                                      enum gg_capture_kind kind, uint64_t frame)
{
    if (check_game(game, captures, kind) < 0)
        return NULL;
    if (frame >= game->next_frame)
        return gg_requests_add(&captures->requests, kind, frame);
    gg_fail(EINVAL, "the game is past that frame");
    return NULL;
}

int gg_capture_request(struct gg_game *game, enum gg_capture_kind kind, uint64_t frame)
{
    struct captures *captures = gg_module_state(game, &gg_capture_module);
    const struct gg_request *request = add_request(game, captures, kind, frame);
    if (!request)
        return -1;
    send_next(game, captures);
    return request->ticket;
}

/* Leaves the request to a later frame if the history lacks this one. */
static void serve_from_history(const struct gg_game *game, struct captures *captures,
                               struct gg_request *request, const struct gg_frame *frame,
                               const struct gpugauge_value *values)
{
    struct gg_nodes nodes;
    if (!uses_history(game, request) || game->presenter != captures->link ||
        !gg_pass_history_copy(&captures->history, frame->link_frame - frame->merged_before,
                              frame->merged_before + 1, &nodes))
        return;
    json_t *description = gg_capture_describe(game, frame, values, NULL, request->trigger);
    serve(captures, request, gg_capture_save_passes(game, description, nodes));
}

int gg_capture_request_for_trigger(struct gg_game *game, enum gg_capture_kind kind,
                                   const char *condition, const struct gg_frame *fired,
                                   const struct gpugauge_value *values)
{
    struct captures *captures = gg_module_state(game, &gg_capture_module);
    struct gg_request *request = add_request(game, captures, kind, GG_NEXT_FRAME);
    if (!request)
        return -1;
    request->trigger = gg_capture_describe_trigger(condition, fired);
    if (fired && (fired->flags & GG_FRAME_UNFINISHED))
        request->stall_ns = fired->begin_ns + (fired->end_ns - fired->begin_ns) / 2;
    else if (fired)
        serve_from_history(game, captures, request, fired, values);
    send_next(game, captures);
    return request->ticket;
}

/* A trigger fires during a stall, but only the stall's end gives its length and its passes. */
static void end_stall(const struct gg_game *game, struct captures *captures,
                      const struct gg_frame *frame, const struct gpugauge_value *values)
{
    for (struct gg_request *request = NULL;
         (request = gg_requests_next(&captures->requests, request));) {
        if (!request->stall_ns || request->stall_ns > frame->end_ns)
            continue;
        if (frame->begin_ns <= request->stall_ns) {
            gg_capture_set_fired_frame(request->trigger, frame);
            serve_from_history(game, captures, request, frame, values);
        }
        request->stall_ns = 0;
    }
}

enum gg_capture_state gg_capture_poll(struct gg_game *game, int ticket, const char **text)
{
    const struct captures *captures = gg_module_state(game, &gg_capture_module);
    return gg_requests_poll(&captures->requests, ticket, text);
}

bool gg_capture_wants_counters(const struct gg_game *game)
{
    return gg_capture_features(&game->settings) & GG_FEATURE_CAPTURE_COUNTERS;
}

/* The presenting link. Before the first present it is the newest, which on Zink is OpenGL's. */
static struct gg_link *graphics_link(const struct gg_game *game)
{
    struct gg_link *newest = NULL;
    for (struct gg_link *link = game->links; link; link = link->next) {
        if (link->hello.api == GG_API_MARKERS)
            continue;
        if (link == game->presenter)
            return link;
        newest = link;
    }
    return newest;
}

static void adopt_link(struct gg_game *game, struct captures *captures, struct gg_link *link)
{
    const char *number = gg_settings_text(&game->settings, "capture.frame", NULL);
    const bool first = !captures->link;
    if (!first)
        captures->link->shared->capture.request.serial = 0;
    captures->link = link;
    captures->frame_offset = (uint32_t)game->next_frame;
    captures->presented = 0;
    captures->exchange = (struct gg_exchange){0};
    gg_pass_history_clear(&captures->history);
    uint64_t frame;
    if (first && number &&
        (gg_parse_frame_number(number, &frame) < 0 ||
         gg_capture_request(game, GG_CAPTURE_FRAME, frame) < 0))
        gg_message("%s: no capture: %s", game->program, gpugauge_last_error());
    send_next(game, captures);
}

static uint32_t features(const struct gg_game *game, const void *state)
{
    struct gg_link *link = graphics_link(game);
    if (link != ((const struct captures *)state)->link)
        adopt_link(link->game, gg_module_state(game, &gg_capture_module), link);
    return gg_capture_features(&game->settings);
}

static void on_event(struct gg_game *game, void *state, struct gg_link *link,
                     const struct gg_event *event)
{
    (void)game;
    struct captures *captures = state;
    gg_exchange_note_event(&captures->exchange, link, event);
    if (link != captures->link || !(link->first_features & GG_FEATURE_CAPTURE))
        return;
    if (event->type == GG_EVENT_PRESENT)
        gg_pass_history_note_present(&captures->history, event->frame, &event->present);
    else if (event->type == GG_EVENT_BATCH)
        gg_pass_history_read(&captures->history, &link->shared->capture.passes);
}

static void on_frame(struct gg_game *game, void *state, const struct gg_frame *frame,
                     const struct gpugauge_value *values)
{
    struct captures *captures = state;
    if (game->presenter == captures->link)
        captures->frame_offset = (uint32_t)frame->number - frame->link_frame;
    end_stall(game, captures, frame, values);
    if (gg_exchange_note_frame(&captures->exchange, game, frame, values, &captures->usual))
        return;
    gg_usual_times_add(&captures->usual, frame);
    gg_pass_history_forget_before(&captures->history,
                                  frame->link_frame - frame->merged_before - GG_PASS_TIMES_REACH);
}

static void save(const struct gg_game *game, struct captures *captures)
{
    serve(captures, captures->exchange.request,
          gg_exchange_save(&captures->exchange, game, &captures->history));
}

static bool another_is_due(struct captures *captures)
{
    const struct gg_request *request = captures->exchange.request;
    while ((request = gg_requests_next(&captures->requests, request)) &&
           !is_due(captures, request, NOTICE_FRAMES, NOTICE_TICKS))
        continue;
    return request;
}

static void tick(struct gg_game *game, void *state, uint64_t now_ns)
{
    struct captures *captures = state;
    const uint32_t presented = captures->link ? captures->link->shared->status.frames_presented : 0;
    captures->presented_in_tick = presented - captures->presented;
    captures->presented = presented;
    if (captures->exchange.request &&
        gg_exchange_is_over(&captures->exchange, game, now_ns, another_is_due(captures)))
        save(game, captures);
    send_next(game, captures);
    gg_requests_report(&captures->requests, game, false);
}

static void detach(struct gg_game *game, void *state)
{
    struct captures *captures = state;
    if (captures->exchange.request)
        save(game, captures);
    for (struct gg_request *request; (request = gg_requests_next(&captures->requests, NULL));) {
        if (check_game(game, captures, request->kind) == 0)
            gg_fail(ENODATA, "the game ended before that frame");
        serve(captures, request, NULL);
    }
    gg_requests_report(&captures->requests, game, true);
    gg_pass_history_clear(&captures->history);
    if (game->presenter && !captures->link &&
        gg_settings_text(&game->settings, "capture.frame", NULL))
        gg_message("%s: no capture: only Vulkan and OpenGL games can give one", game->program);
}

static int request_action(struct gg_game *game, enum gg_capture_kind kind, const char *argument)
{
    uint64_t frame = GG_NEXT_FRAME;
    if ((*argument && gg_parse_frame_number(argument, &frame) < 0) ||
        gg_capture_request(game, kind, frame) < 0)
        return -1;
    gg_game_notify(game, "taking a %s", gg_capture_kind_name(kind));
    return 0;
}

static int capture_action(struct gg_game *game, void *state, const char *argument)
{
    (void)state;
    return request_action(game, GG_CAPTURE_FRAME, argument);
}

static int screenshot_action(struct gg_game *game, void *state, const char *argument)
{
    (void)state;
    return request_action(game, GG_CAPTURE_SCREENSHOT, argument);
}

static const struct gg_action actions[] = {
    {"capture", "[FRAME]", "save where a frame's GPU time went; needs --capture", capture_action},
    {"screenshot", "[FRAME]", "save the game's image, without the HUD", screenshot_action},
};

const struct gg_module gg_capture_module = {
    .options = gg_capture_options,
    .option_count = GG_CAPTURE_OPTION_COUNT,
    .actions = actions,
    .action_count = GG_COUNT(actions),
    .state_size = sizeof(struct captures),
    .features = features,
    .metrics_started = metrics_started,
    .event = on_event,
    .frame = on_frame,
    .tick = tick,
    .detach = detach,
};

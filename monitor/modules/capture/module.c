/* Serves requests for captures and screenshots, one at a time. */
#include "monitor/game/module.h"
#include "common/base/error.h"
#include "common/tool/message.h"
#include "monitor/modules/capture/capture.h"
#include "monitor/modules/capture/file.h"
#include "monitor/modules/queries/vulkan-link.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define IMAGE_TIMEOUT_NS (10 * GG_SECOND)

enum {
    MAX_WAITING = 8,
    MAX_STORED_REQUESTS = 2 * MAX_WAITING,
    /* The sampler gives up the hardware counters this many frames and ticks before a capture. */
    YIELD_FRAMES = 16,
    YIELD_TICKS = 10,
};

struct capture_request {
    enum gg_capture_kind kind;
    uint64_t frame;
    enum gg_capture_state state;
    char text[PATH_MAX + 200]; /* the cause while pending; then the path or the error */
};

struct captures {
    struct gg_link *link;          /* the link to the Vulkan layer */
    bool hooked, has_image_memory; /* fixed when the link connected */
    uint32_t frame_offset;         /* the game's frame number minus the link's */
    struct capture_request requests[MAX_STORED_REQUESTS];
    int issued, served; /* the next ticket to issue, and the ticket being served */

    uint32_t presented, presented_in_tick; /* the link's presents at the last tick, and during it */

    /* The state of the current request. Its serial number in shared memory is its ticket plus 1. */
    bool sent;
    struct gg_present present;
    uint64_t frame_ns; /* when the captured frame arrived, or 0 */
    bool wrong_frame;
    json_t *description;
};

extern const struct gg_module gg_capture_module;

static const char *const kind_names[] = {"capture", "screenshot"};

static struct capture_request *current_request(struct captures *captures)
{
    return &captures->requests[captures->served % MAX_STORED_REQUESTS];
}

static bool is_current(const struct captures *captures, uint32_t serial)
{
    return captures->sent && serial == (uint32_t)captures->served + 1;
}

/* `path` is NULL if the request failed, with the cause in gpugauge_last_error(). */
static void finish_request(struct gg_game *game, struct captures *captures, const char *path)
{
    struct capture_request *request = current_request(captures);
    snprintf(request->text, sizeof request->text, "%s", path ? path : gpugauge_last_error());
    request->state = path ? GG_CAPTURE_SAVED : GG_CAPTURE_FAILED;
    gg_game_notify(game, path ? "saved a %s: %s" : "no %s: %s", kind_names[request->kind],
                   request->text);
    gg_message("%s: %s", game->program, game->notice);
    json_decref(captures->description);
    captures->description = NULL;
    captures->frame_ns = 0;
    captures->wrong_frame = false;
    captures->sent = false;
    captures->served++;
}

static int check_game(const struct gg_game *game, const struct captures *captures,
                      enum gg_capture_kind kind)
{
    if (game->presenter && game->presenter != captures->link)
        return gg_fail(ENOTSUP, "only Vulkan games can give a %s", kind_names[kind]);
    if (captures->link &&
        !(kind == GG_CAPTURE_FRAME ? captures->hooked : captures->has_image_memory))
        return gg_fail(ENOTSUP, "a %s of this game needs --capture from its start",
                       kind_names[kind]);
    return 0;
}

static bool needs_counters_soon(const struct gg_game *game, struct captures *captures)
{
    const struct capture_request *request = current_request(captures);
    if (captures->served == captures->issued || request->kind != GG_CAPTURE_FRAME ||
        !gg_capture_wants_counters(game))
        return false;
    const int32_t frames_left =
        (int32_t)((uint32_t)request->frame - captures->frame_offset - captures->presented);
    return request->frame == GG_NEXT_FRAME ||
           frames_left <= YIELD_FRAMES + (int64_t)YIELD_TICKS * captures->presented_in_tick;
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

static void send_next(struct gg_game *game, struct captures *captures)
{
    while (captures->served < captures->issued &&
           check_game(game, captures, current_request(captures)->kind) < 0)
        finish_request(game, captures, NULL);
    const bool has_yielded = yield_counters(game, captures);
    if (captures->sent || captures->served == captures->issued || !captures->link)
        return;
    const struct capture_request *request = current_request(captures);
    if (!has_yielded && request->frame == GG_NEXT_FRAME)
        return;
    struct gg_capture_request *shared = &captures->link->shared->capture.request;
    shared->flags = (request->kind == GG_CAPTURE_FRAME ? GG_CAPTURE_NODES : 0) |
                    (request->frame == GG_NEXT_FRAME ? GG_CAPTURE_SOON : 0);
    shared->frame = (uint32_t)request->frame - captures->frame_offset;
    shared->serial = (uint32_t)captures->served + 1;
    captures->sent = true;
}

int gg_capture_request(struct gg_game *game, enum gg_capture_kind kind, uint64_t frame,
                       const char *cause)
{
    struct captures *captures = gg_module_state(game, &gg_capture_module);
    if (check_game(game, captures, kind) < 0)
        return -1;
    if (frame < game->next_frame)
        return gg_fail(EINVAL, "the game is past that frame");
    if (captures->issued - captures->served == MAX_WAITING || captures->issued == INT_MAX)
        return gg_fail(EBUSY, "%d captures and screenshots are waiting already", MAX_WAITING);
    const int ticket = captures->issued++;
    struct capture_request *request = &captures->requests[ticket % MAX_STORED_REQUESTS];
    *request = (struct capture_request){kind, frame, GG_CAPTURE_PENDING, ""};
    snprintf(request->text, sizeof request->text, "%s", cause ? cause : "");
    send_next(game, captures);
    return ticket;
}

enum gg_capture_state gg_capture_poll(struct gg_game *game, int ticket, const char **text)
{
    const struct captures *captures = gg_module_state(game, &gg_capture_module);
    *text = "its outcome is no longer known";
    if (ticket < 0 || ticket >= captures->issued || captures->issued - ticket > MAX_STORED_REQUESTS)
        return GG_CAPTURE_FAILED;
    const struct capture_request *request = &captures->requests[ticket % MAX_STORED_REQUESTS];
    *text = request->state != GG_CAPTURE_PENDING ? request->text : "";
    return request->state;
}

static int parse_frame(const char *text, uint64_t *frame)
{
    char *end;
    *frame = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || *frame > INT32_MAX)
        return gg_fail(EINVAL, "'%.40s' is not a frame's number", text);
    return 0;
}

static int check_frame(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return parse_frame(value, &(uint64_t){0});
}

static const struct gg_option options[] = {
    {"capture.enabled", "capture", NULL, "make the game ready for frame captures",
     .check = gg_check_switch},
    {"capture.counters", "capture-counters", NULL,
     "add hardware counters to each pass and draw of a capture", .check = gg_check_switch},
    {"capture.frame", "capture-frame", "N", "capture this frame", .check = check_frame},
};

bool gg_capture_wants_counters(const struct gg_game *game)
{
    return gg_settings_switch(&game->settings, "capture.counters", false);
}

static bool is_wanted(const struct gg_game *game)
{
    return gg_capture_wants_counters(game) ||
           gg_settings_switch(&game->settings, "capture.enabled", false) ||
           gg_settings_text(&game->settings, "capture.frame", NULL);
}

static bool is_wanted_by_others(const struct gg_game *game)
{
    for (size_t i = 0; i < game->session->modules->count; i++) {
        const struct gg_module *module = game->session->modules->items[i];
        if (module != &gg_capture_module && module->features &&
            (module->features(game, game->module_states[i]) & GG_FEATURE_CAPTURE))
            return true;
    }
    return false;
}

static void adopt_link(struct gg_game *game, struct captures *captures, struct gg_link *link)
{
    const char *number = gg_settings_text(&game->settings, "capture.frame", NULL);
    const bool first = !captures->link;
    captures->link = link;
    captures->hooked = is_wanted(game) || is_wanted_by_others(game);
    captures->has_image_memory = captures->hooked || link->hello.pointer_bits > 32;
    captures->frame_offset = (uint32_t)game->next_frame;
    captures->sent = false;
    captures->presented = 0;
    uint64_t frame;
    if (first && number &&
        (parse_frame(number, &frame) < 0 ||
         gg_capture_request(game, GG_CAPTURE_FRAME, frame, NULL) < 0))
        gg_message("%s: no capture: %s", game->program, gpugauge_last_error());
    send_next(game, captures);
}

static uint32_t features(const struct gg_game *game, const void *state)
{
    struct gg_link *link = gg_vulkan_link(game);
    if (link != ((const struct captures *)state)->link)
        adopt_link(link->game, gg_module_state(game, &gg_capture_module), link);
    return (is_wanted(game) ? GG_FEATURE_CAPTURE : 0u) |
           (gg_capture_wants_counters(game) ? GG_FEATURE_CAPTURE_COUNTERS : 0u);
}

/* How many frames `frame` is past the frame that the layer chose to capture. Negative for earlier
 * frames, or if the layer has not chosen yet. */
static int32_t frames_since_chosen(const struct captures *captures, const struct gg_link *link,
                                   uint32_t frame)
{
    if (link != captures->link || !captures->sent ||
        !is_current(captures, link->shared->capture.accepted))
        return -1;
    return (int32_t)(frame - link->shared->capture.frame);
}

static void on_event(struct gg_game *game, void *state, struct gg_link *link,
                     const struct gg_event *event)
{
    (void)game;
    struct captures *captures = state;
    if (event->type == GG_EVENT_PRESENT && frames_since_chosen(captures, link, event->frame) == 0)
        captures->present = event->present;
}

static void on_frame(struct gg_game *game, void *state, const struct gg_frame *frame,
                     const struct gpugauge_value *values)
{
    struct captures *captures = state;
    if (game->presenter == captures->link)
        captures->frame_offset = (uint32_t)frame->number - frame->link_frame;
    const int32_t since = frames_since_chosen(captures, game->presenter, frame->link_frame);
    if (since < 0 || captures->frame_ns)
        return;
    captures->frame_ns = gpugauge_now_ns();
    /* The layer counts presents to all windows, so with several windows it captures too early. */
    const uint64_t wanted = current_request(captures)->frame;
    captures->wrong_frame =
        game->several_windows && wanted != GG_NEXT_FRAME && wanted != frame->number;
    if ((uint32_t)since <= frame->merged_before &&
        current_request(captures)->kind == GG_CAPTURE_FRAME)
        captures->description =
            gg_capture_describe(game, frame, values, current_request(captures)->text);
}

static void save(struct gg_game *game, struct captures *captures, bool has_image)
{
    const struct gg_capture *sent = &captures->link->shared->capture;
    char path[PATH_MAX];
    int result;
    if (has_image && sent->image.problem == GG_IMAGE_MISSED)
        result = gg_fail(EINVAL, "the game was past that frame");
    else if (captures->wrong_frame)
        result = gg_fail(ENOTSUP, "a game with several windows cannot give a frame by its number");
    else if (captures->description)
        result =
            gg_capture_save(game, captures->description, sent, &captures->present, has_image, path);
    else if (has_image && current_request(captures)->kind == GG_CAPTURE_SCREENSHOT)
        result = gg_screenshot_save(game, sent, path);
    else
        result = gg_fail(ENODATA, captures->frame_ns ? "the frame did not reach the monitor whole"
                                                     : "the game ended before that frame");
    finish_request(game, captures, result == 0 ? path : NULL);
}

static bool image_is_ready(const struct captures *captures)
{
    return captures->sent && is_current(captures, captures->link->shared->capture.image_done);
}

static void tick(struct gg_game *game, void *state, uint64_t now_ns)
{
    struct captures *captures = state;
    const bool has_image = image_is_ready(captures);
    const bool overdue = captures->frame_ns && now_ns > captures->frame_ns + IMAGE_TIMEOUT_NS;
    if (overdue || (has_image && (captures->frame_ns ||
                                  (current_request(captures)->kind == GG_CAPTURE_SCREENSHOT &&
                                   !game->several_windows))))
        save(game, captures, has_image);
    const uint32_t presented = captures->link ? captures->link->shared->status.frames_presented : 0;
    captures->presented_in_tick = presented - captures->presented;
    captures->presented = presented;
    send_next(game, captures);
}

static void detach(struct gg_game *game, void *state)
{
    struct captures *captures = state;
    if (captures->sent)
        save(game, captures, image_is_ready(captures));
    while (captures->served < captures->issued) {
        gg_fail(ENODATA, "the game ended before that frame");
        finish_request(game, captures, NULL);
    }
    if (game->presenter && !captures->link &&
        gg_settings_text(&game->settings, "capture.frame", NULL))
        gg_message("%s: no capture: only Vulkan games can give one", game->program);
}

static int request_action(struct gg_game *game, enum gg_capture_kind kind, const char *argument)
{
    uint64_t frame = GG_NEXT_FRAME;
    if ((*argument && parse_frame(argument, &frame) < 0) ||
        gg_capture_request(game, kind, frame, NULL) < 0)
        return -1;
    gg_game_notify(game, "taking a %s", kind_names[kind]);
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
    .options = options,
    .option_count = GG_COUNT(options),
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

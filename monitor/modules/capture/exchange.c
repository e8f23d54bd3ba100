#include "monitor/modules/capture/exchange.h"

#include "common/base/error.h"
#include "monitor/modules/capture/pass-times.h"

#include <errno.h>

#define IMAGE_TIMEOUT_NS (10 * GG_SECOND)
/* How long to wait for the next of the frames that may give the passes' times. */
#define NEXT_FRAME_TIMEOUT_NS (2 * GG_SECOND)

static uint32_t serial_of(const struct gg_request *request)
{
    return (uint32_t)request->ticket + 1;
}

void gg_exchange_start(struct gg_exchange *exchange, struct gg_request *request,
                       const struct gg_link *link, uint32_t frame_offset)
{
    *exchange = (struct gg_exchange){.request = request, .link = link};
    struct gg_capture_request *shared = &link->shared->capture.request;
    shared->flags = (request->kind == GG_CAPTURE_FRAME ? GG_CAPTURE_NODES : 0) |
                    (request->frame == GG_NEXT_FRAME ? GG_CAPTURE_SOON : 0);
    shared->frame = (uint32_t)request->frame - frame_offset;
    shared->serial = serial_of(request);
}

/* How many frames `frame` is past the frame that the game chose to capture. Negative for earlier
 * frames, or if it has not chosen yet. */
static int32_t frames_since_chosen(const struct gg_exchange *exchange, const struct gg_link *link,
                                   uint32_t frame)
{
    if (!exchange->request || link != exchange->link ||
        link->shared->capture.accepted != serial_of(exchange->request))
        return -1;
    return (int32_t)(frame - link->shared->capture.frame);
}

void gg_exchange_note_event(struct gg_exchange *exchange, const struct gg_link *link,
                            const struct gg_event *event)
{
    if (event->type == GG_EVENT_PRESENT && frames_since_chosen(exchange, link, event->frame) == 0)
        exchange->present = event->present;
}

bool gg_exchange_note_frame(struct gg_exchange *exchange, const struct gg_game *game,
                            const struct gg_frame *frame, const struct gpugauge_value *values,
                            const struct gg_usual_times *usual)
{
    const int32_t since = frames_since_chosen(exchange, game->presenter, frame->link_frame);
    if (since < 0)
        return false;
    exchange->last_frame_ns = gpugauge_now_ns();
    exchange->later_frames = (uint32_t)since;
    if (exchange->frame_ns)
        return true;
    struct gg_request *request = exchange->request;
    exchange->frame_ns = exchange->last_frame_ns;
    exchange->frame_offset = (uint32_t)frame->number - frame->link_frame;
    exchange->other_presents = frame->merged_before;
    /* The layer counts presents to all windows, so with several windows it captures too early. */
    exchange->wrong_frame =
        game->several_windows && request->frame != GG_NEXT_FRAME && request->frame != frame->number;
    g_clear_pointer(&request->description, json_decref);
    if ((uint32_t)since <= frame->merged_before && request->kind == GG_CAPTURE_FRAME)
        request->description = gg_capture_describe(game, frame, values, usual, request->trigger);
    return true;
}

static bool has_image(const struct gg_exchange *exchange)
{
    return exchange->link->shared->capture.image_done == serial_of(exchange->request);
}

bool gg_exchange_is_over(const struct gg_exchange *exchange, const struct gg_game *game,
                         uint64_t now_ns, bool hurried)
{
    if (exchange->frame_ns && now_ns > exchange->frame_ns + IMAGE_TIMEOUT_NS)
        return true;
    if (!has_image(exchange))
        return false;
    if (exchange->request->kind == GG_CAPTURE_SCREENSHOT)
        return exchange->frame_ns || !game->several_windows;
    return exchange->frame_ns && (hurried || exchange->later_frames >= GG_PASS_TIMES_REACH ||
                                  now_ns > exchange->last_frame_ns + NEXT_FRAME_TIMEOUT_NS);
}

struct gg_capture_file *gg_exchange_save(const struct gg_exchange *exchange,
                                         const struct gg_game *game,
                                         const struct gg_pass_history *history)
{
    const struct gg_capture *sent = &exchange->link->shared->capture;
    struct gg_request *request = exchange->request;
    const struct gg_captured_frame captured = {.sent = sent,
                                               .history = history,
                                               .present = exchange->present,
                                               .link_frame = sent->frame,
                                               .frame_offset = exchange->frame_offset,
                                               .other_presents = exchange->other_presents,
                                               .has_image = has_image(exchange),
                                               .is_vulkan =
                                                   exchange->link->hello.api == GG_API_VULKAN};
    if (captured.has_image && sent->image.problem == GG_IMAGE_MISSED)
        gg_fail(EINVAL, "the game was past that frame");
    else if (exchange->wrong_frame)
        gg_fail(ENOTSUP, "a game with several windows cannot give a frame by its number");
    else if (request->description && exchange->frame_ns)
        return gg_capture_save(game, g_steal_pointer(&request->description), &captured);
    else if (captured.has_image && request->kind == GG_CAPTURE_SCREENSHOT)
        return gg_screenshot_save(game, sent);
    else
        gg_fail(ENODATA, exchange->frame_ns ? "the frame did not reach the monitor whole"
                                            : "the game ended before that frame");
    return NULL;
}

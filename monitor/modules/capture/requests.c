#include "monitor/modules/capture/requests.h"

#include "common/base/error.h"
#include "common/tool/message.h"

#include <errno.h>
#include <stdio.h>

const char *gg_capture_kind_name(enum gg_capture_kind kind)
{
    return kind == GG_CAPTURE_FRAME ? "capture" : "screenshot";
}

static struct gg_request *request_of(struct gg_requests *requests, int ticket)
{
    return &requests->items[ticket % GG_MAX_STORED_REQUESTS];
}

struct gg_request *gg_requests_add(struct gg_requests *requests, enum gg_capture_kind kind,
                                   uint64_t frame)
{
    if (requests->issued - requests->oldest == GG_MAX_WAITING_REQUESTS ||
        requests->issued == INT_MAX) {
        gg_fail(EBUSY, "%d captures and screenshots are waiting already", GG_MAX_WAITING_REQUESTS);
        return NULL;
    }
    struct gg_request *request = request_of(requests, requests->issued);
    *request = (struct gg_request){.ticket = requests->issued++, .kind = kind, .frame = frame};
    return request;
}

struct gg_request *gg_requests_next(struct gg_requests *requests, const struct gg_request *previous)
{
    for (int i = previous ? previous->ticket + 1 : requests->oldest; i < requests->issued; i++) {
        if (!request_of(requests, i)->is_served)
            return request_of(requests, i);
    }
    return NULL;
}

void gg_request_serve(struct gg_request *request, struct gg_capture_file *file)
{
    request->is_served = true;
    request->file = file;
    if (!file)
        snprintf(request->text, sizeof request->text, "%s", gpugauge_last_error());
    g_clear_pointer(&request->trigger, json_decref);
    g_clear_pointer(&request->description, json_decref);
}

static void report(struct gg_request *request, struct gg_game *game)
{
    const bool saved = request->file && gg_capture_file_finish(request->file, request->text) == 0;
    if (request->file && !saved)
        snprintf(request->text, sizeof request->text, "%s", gpugauge_last_error());
    request->file = NULL;
    request->state = saved ? GG_CAPTURE_SAVED : GG_CAPTURE_FAILED;
    gg_game_notify(game, saved ? "saved a %s: %s" : "no %s: %s",
                   gg_capture_kind_name(request->kind), request->text);
    gg_message("%s: %s", game->program, game->notice);
}

void gg_requests_report(struct gg_requests *requests, struct gg_game *game, bool waits)
{
    for (int i = requests->oldest; i < requests->issued; i++) {
        struct gg_request *request = request_of(requests, i);
        if (request->is_served && request->state == GG_CAPTURE_PENDING &&
            (waits || !request->file || gg_capture_file_is_done(request->file)))
            report(request, game);
        requests->oldest += i == requests->oldest && request->state != GG_CAPTURE_PENDING;
    }
}

enum gg_capture_state gg_requests_poll(const struct gg_requests *requests, int ticket,
                                       const char **text)
{
    *text = "its outcome is no longer known";
    if (ticket < 0 || ticket >= requests->issued ||
        requests->issued - ticket > GG_MAX_STORED_REQUESTS)
        return GG_CAPTURE_FAILED;
    const struct gg_request *request = &requests->items[ticket % GG_MAX_STORED_REQUESTS];
    *text = request->state != GG_CAPTURE_PENDING ? request->text : "";
    return request->state;
}

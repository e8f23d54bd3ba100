/* The requests for captures and screenshots, from their tickets to their outcomes. */
#pragma once

#include "monitor/modules/capture/capture.h"
#include "monitor/modules/capture/file.h"

enum {
    GG_MAX_WAITING_REQUESTS = 8,
    GG_MAX_STORED_REQUESTS = 2 * GG_MAX_WAITING_REQUESTS,
};

struct gg_request {
    int ticket;
    enum gg_capture_kind kind;
    uint64_t frame;
    json_t *trigger;     /* that asked, or NULL */
    uint64_t stall_ns;   /* a moment in the frame that fired, until that frame ends; or 0 */
    json_t *description; /* once the frame has arrived */

    bool is_served; /* it needs nothing more from the game */
    struct gg_capture_file *file;
    enum gg_capture_state state;
    char text[PATH_MAX + 200]; /* the path or the error */
};

/* Initialise with zeros. */
struct gg_requests {
    struct gg_request items[GG_MAX_STORED_REQUESTS];
    int oldest, issued; /* the first ticket that is pending, and the next to issue */
};

/* NULL, after gg_fail(), if too many are waiting. */
struct gg_request *gg_requests_add(struct gg_requests *requests, enum gg_capture_kind kind,
                                   uint64_t frame);
/* The first request after `previous`, which may be NULL, that is not yet served; or NULL. */
struct gg_request *gg_requests_next(struct gg_requests *requests,
                                    const struct gg_request *previous);
/* `file` is NULL if the request failed, with the cause in gpugauge_last_error(). */
void gg_request_serve(struct gg_request *request, struct gg_capture_file *file);
/* Tells the user of failures and of finished files. If `waits`, it waits for those files. */
void gg_requests_report(struct gg_requests *requests, struct gg_game *game, bool waits);
/* As gg_capture_poll(). */
enum gg_capture_state gg_requests_poll(const struct gg_requests *requests, int ticket,
                                       const char **text);

const char *gg_capture_kind_name(enum gg_capture_kind kind);
